import os
import re
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(telegram, home, now):
    env = {"TELEGRAM_BOT_TOKEN": telegram.token, "TELEGRAM_API_URL": telegram.url, "SUBSENTRY_NOW": now, "TZ": "UTC"}
    command = [sys.executable, "-c", "from subsentry.cli.main import main; main()", "--home", home, "serve"]
    with subprocess.Popen(
        command, env=os.environ | env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()
            log = process.communicate()[1]
    assert process.returncode == 0 and telegram.token not in log


def test_serve_takes_its_owner_and_warns_after_a_restart_and_a_lost_network(telegram, tmp_path):
    with serving(telegram, tmp_path, "2026-03-01T12:00:00Z") as process:
        process.stdout.readline()
        secret = re.search(r"start=(\S+)", process.stdout.readline())[1]
        for text in (f"/start {secret}", "Tokyo", "trial: Netflix, 14 days"):
            telegram.say(7, text)
        telegram.wait_for(7, 3, 30)
    assert "zh" in telegram.menus

    telegram.fail_next("setMyCommands", "drop")
    telegram.fail_next("getUpdates", "500")
    with serving(telegram, tmp_path, "2026-03-13T00:00:00Z"):
        telegram.say(7, "/trials")
        telegram.wait_for(7, 5, 30)
    texts = [message.text for message in telegram.messages(7)]
    assert any("EXPIRES IN 2 DAYS" in text for text in texts)


def test_a_wrong_token_is_named(run, telegram, monkeypatch):
    monkeypatch.setenv("TELEGRAM_API_URL", telegram.url)
    assert "token" in run("serve", "--token", "1:wrong", status=1).stderr
    telegram.refusals.clear()
