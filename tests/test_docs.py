"""What the README and the docs tell people to type must work."""

import mailbox
import os
import re
import shlex
import subprocess
import sys
from datetime import date
from pathlib import Path

import click
import pytest

from subsentry.adapters.demo.mailbox import write_demo_mailbox
from subsentry.cli.main import subsentry

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# This suite is the one, and `.ci/installed` does the other in an environment of its own.
RUN_ELSEWHERE = ("make test", "pip install .")


def commands_in(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    return [re.sub(r"\s+#.*", "", line) for block in blocks for line in block.splitlines()]


@pytest.fixture
def shell(tmp_path, telegram):
    """A new user's shell, with a mailbox in their downloads."""
    write_demo_mailbox(tmp_path / "mail", date(2026, 3, 1))
    (tmp_path / "Downloads").mkdir()
    box = mailbox.mbox(tmp_path / "Downloads" / "mail.mbox")
    for file in (tmp_path / "mail").iterdir():
        box.add(file.read_bytes())
    box.close()
    env = os.environ | {
        "HOME": str(tmp_path),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "SUBSENTRY_HOME": str(tmp_path / "data"),
        "SUBSENTRY_NOW": "2026-03-01T12:00:00Z",
        "TELEGRAM_API_URL": telegram.url,
    }

    def start(command):
        typed = re.sub(r"(?<=TELEGRAM_BOT_TOKEN=)\S+", telegram.token, command)
        return subprocess.Popen(
            ["sh", "-c", f"exec env {typed}"], env=env, cwd=tmp_path, stdout=subprocess.PIPE, text=True
        )

    return start


def test_the_readmes_commands_do_what_it_says(shell):
    # The Makefile's own recipe, with this environment in place of the one that it would make.
    make = f"make --file {shlex.quote(str(ROOT / 'Makefile'))} --old-file .venv/installed"
    printed = []
    for command in commands_in(ROOT / "README.md"):
        if command in RUN_ELSEWHERE:
            continue
        with shell(command.replace("make", f"{make} BIN={shlex.quote(str(Path(sys.executable).parent))}")) as process:
            if command.endswith("serve"):
                printed.append(process.stdout.readline() + process.stdout.readline())
                process.terminate()
            else:
                printed.append(process.stdout.read())
        assert process.returncode == 0, command

    demo, scan, say, check, serve = printed
    assert all(Path(re.search("Workbook: (.*)", output)[1]).is_file() for output in (demo, scan))
    assert say.startswith("Saved. I'll warn you on Fri 13 Mar 2026.")
    assert "RENEWS IN" in check
    assert "?start=" in serve


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_and_flags_exist(page):
    spans = re.findall(r"`(subsentry [a-z][^`]*)`", page.read_text("utf-8"))
    for line in spans + commands_in(page):
        if match := re.search(r"^(?:\w+=\S+ )*subsentry (\w+)(.*)", line):
            command = subsentry.get_command(click.Context(subsentry), match[1])
            assert command, line
            known = {flag for parameter in command.params for flag in parameter.opts}
            assert set(re.findall(r"--[a-z-]+", match[2])) <= known | {"--help"}, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
