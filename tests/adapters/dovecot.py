"""A real Dovecot on loopback, with a certificate of its own."""

import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from imapclient import IMAPClient

PASSWORD = "sésame"
CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
listen = 127.0.0.1
protocols = imap
ssl = required
ssl_cert = <{folder}/cert.pem
ssl_key = <{folder}/key.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
first_valid_uid = 1
mail_location = maildir:{folder}/mail/%u
mail_fsync = never
{unprivileged}
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={folder}/mail/%u
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = 0
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
service anvil {{
  chroot =
}}
namespace inbox {{
  inbox = yes
  mailbox Brouillons {{
    special_use = \\Drafts
    auto = create
  }}
  mailbox Pourriel {{
    special_use = \\Junk
    auto = create
  }}
}}
"""


class Dovecot:
    def __init__(self, folder, port):
        self.certificate, self.port = folder / "cert.pem", port

    def url(self, user):
        return f"imaps://{user}@127.0.0.1:{self.port}"

    def client(self, user):
        client = IMAPClient("127.0.0.1", self.port, ssl_context=ssl.create_default_context(cafile=self.certificate))
        client.plain_login(user, PASSWORD)
        return client


@contextmanager
def running():
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
    version = subprocess.run([program, "--version"], capture_output=True, text=True).stdout if program else ""
    if not version.startswith("2.3") or not shutil.which("openssl"):
        pytest.skip("needs Dovecot 2.3 and openssl: apt-get install dovecot-imapd openssl")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        port = _configure(Path(name))
        with subprocess.Popen([program, "-F", "-c", f"{name}/dovecot.conf"]) as process:
            try:
                _wait_for(port)
                yield Dovecot(Path(name), port)
            finally:
                process.terminate()


def _configure(folder):
    folder.chmod(0o755)
    (folder / "mail").mkdir()
    # Dovecot will not keep mail as root.
    owner = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
    os.chown(folder / "mail", owner.pw_uid, owner.pw_gid)
    roles = ("default_login_user", "default_internal_user", "default_internal_group")
    unprivileged = "\n".join(f"{role} = {owner.pw_name}" for role in roles) if os.getuid() else ""
    key = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        ["openssl", *key.split(), "-keyout", "key.pem", "-out", "cert.pem"], cwd=folder, capture_output=True, check=True
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    values = {"uid": owner.pw_uid, "gid": owner.pw_gid, "password": PASSWORD, "unprivileged": unprivileged}
    (folder / "dovecot.conf").write_text(CONFIG.format(folder=folder, port=port, **values), "utf-8")
    return port


def _wait_for(port):
    for _ in range(200):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise TimeoutError("Dovecot did not start")
