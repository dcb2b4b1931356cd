"""The terminal as a messenger: printing is delivery."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click

from subsentry.adapters.folder import Folder
from subsentry.jobs.ports import Rejected
from subsentry.model.message import Block, Span, Table
from subsentry.model.phrase import Refusal, _

OUT = Path("subsentry-report")


class Terminal:
    def __init__(self, start_link: Callable[[str], str] | None = None) -> None:
        self._start_link = start_link

    def send(self, chat: int, blocks: Sequence[Block], sent: Callable[[Sequence[Block]], None] | None = None) -> None:
        for position, block in enumerate(blocks):
            if position and (block.table or not block.joined):
                click.echo()
            for line in _markdown(block.table) if block.table else ("".join(map(_text, line)) for line in block.lines):
                click.echo(line)
        if sent:
            sent(blocks)

    def send_file(self, chat: int, name: str, data: bytes) -> None:
        Folder(OUT).put(name, data)
        click.echo(f"📎 {(OUT / name).resolve()}")

    def acknowledge(self, press: str) -> None:
        """A terminal has no buttons."""

    def download(self, file_id: str) -> bytes:
        raise Rejected("a terminal has no uploads")

    def start_link(self, payload: str) -> str:
        if self._start_link is None:
            raise Refusal(_("An invitation needs a bot. Set TELEGRAM_BOT_TOKEN."))
        return self._start_link(payload)


def _text(span: Span) -> str:
    text = click.style(span.text, bold=True) if span.bold else span.text
    return f"{text}: {span.url}" if span.url else text


def _markdown(table: Table) -> Iterator[str]:
    for row in (table.header, ["---"] * len(table.header), *table.rows):
        yield "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) + " |"
