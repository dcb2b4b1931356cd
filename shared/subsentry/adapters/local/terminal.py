"""The terminal as a messenger: printing is delivery."""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from subsentry.adapters.local.folder import Folder
from subsentry.jobs.ports import Rejected
from subsentry.model import Block, Refusal, Span, Table, _
from subsentry.reports.file_names import CHART_NAME


class Terminal:
    is_a_phone = False

    def __init__(self, folder: Path, start_link: Callable[[str], str] | None = None) -> None:
        self._folder, self._start_link = folder, start_link

    def send(self, chat: int, blocks: Sequence[Block], sent: Callable[[Sequence[Block]], None] | None = None) -> None:
        for position, block in enumerate(blocks):
            if position and (block.table or not block.joined) and (block.lines or block.typed):
                print()
            lines = ("".join(map(_text, line)) for line in (*block.lines, *block.typed))
            for line in _markdown(block.table) if block.table else lines:
                print(line)
        sys.stdout.flush()  # A closed pipe must fail before anything is marked as sent.
        if sent:
            sent(blocks)

    def edit(self, chat: int, message: int, blocks: Sequence[Block]) -> bool:
        return False

    def send_picture(self, chat: int, png: bytes) -> None:
        self.send_file(chat, CHART_NAME, png)

    def send_file(self, chat: int, name: str, data: bytes) -> None:
        Folder(self._folder).put(name, data)
        print(f"📎 {(self._folder / name).resolve()}")

    def acknowledge(self, press: str) -> None:
        """Do nothing: a terminal has no buttons."""

    def download(self, file_id: str) -> bytes:
        raise Rejected("a terminal has no uploads")

    def start_link(self, payload: str) -> str:
        if self._start_link is None:
            raise Refusal(_("An invitation needs a bot. Set TELEGRAM_BOT_TOKEN."))
        return self._start_link(payload)


def _text(span: Span) -> str:
    text = f"\x1b[1m{span.text}\x1b[0m" if span.bold and sys.stdout.isatty() else span.text
    return f"{text}: {span.url}" if span.url else text


def _markdown(table: Table) -> Iterator[str]:
    for row in (table.header, ["---"] * len(table.header), *table.rows):
        yield "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) + " |"
