"""Tables for the terminal."""

from collections.abc import Collection, Sequence

from subsentry.i18n.translator import writable

Cell = str | tuple[str, str]
"""Text, or text and its style."""


def print_table(header: Sequence[str], rows: Sequence[Sequence[Cell]], right: Collection[int] = ()) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for number, title in enumerate(header):
        table.add_column(Text(title), justify="right" if number in right else "left", overflow="fold")
    for row in rows:
        # As Text, so that brackets in a vendor's name are not taken for markup.
        styled = ((cell, "") if isinstance(cell, str) else cell for cell in row)
        table.add_row(*(Text(writable(text), style) for text, style in styled))
    console = Console()
    if not console.is_terminal:
        console.width = max(console.width, 200)  # A pipe has no width, and grep wants whole lines.
    console.print(table)
