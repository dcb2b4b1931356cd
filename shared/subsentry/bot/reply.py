"""A reply as it is put together: its words, and the records that go with them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from subsentry.bot.intents import Command
from subsentry.bot.memory import Press, Question, Target
from subsentry.i18n.translator import Translator
from subsentry.model import Action, Block, Button, Decision, Line, Reference, Settings, Source, Span, Table


@dataclass(slots=True)
class Reply:
    tr: Translator
    blocks: list[Block] = field(default_factory=list)
    targets: dict[str, Target] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)
    typed: list[tuple[Source, bytes]] = field(default_factory=list)
    settings: Settings | None = None
    question: Question | None = None
    action: Action | None = None
    argument: str | None = None
    subject: Reference | None = None
    in_place: bool = False
    """It replaces the message whose button was pressed; with no text, only that message's buttons."""

    def say(
        self,
        *lines: object,
        buttons: Sequence[Sequence[Button]] = (),
        joined: bool = False,
        table: Table | None = None,
        typed: Sequence[object] = (),
        pinned: bool = False,
    ) -> Block:
        """Add a block. A line is a phrase, a span, or a list of them. Lines that are None or False are left out."""
        shown, to_type = ([self._line(line) for line in some if line] for some in (lines, typed))
        self.blocks.append(block := Block(shown, buttons, joined, table=table, typed=to_type, pinned=pinned))
        return block

    def heading(self, text: object, icon: str = "") -> None:
        self.blocks.append(Block([[Span(f"{icon} {self.tr(text)}".strip(), bold=True)]], heading=True))

    def _line(self, line: object) -> Line:
        parts = line if isinstance(line, list) else [line]
        return [part if isinstance(part, Span) else Span(self.tr(part)) for part in parts if part]

    def bold(self, text: object) -> Span:
        return Span(self.tr(text), bold=True)

    def code(self, text: object) -> Span:
        return Span(self.tr(text), code=True)

    def link(self, text: object, url: str) -> Span:
        return Span(self.tr(text), url=url)

    def button(self, label: object, verb: Command | Press, target: Target | None = None) -> Button:
        target = target or Target()
        self.targets[target.id] = target
        return Button(self.tr(label), f"{verb}:{target.id}")
