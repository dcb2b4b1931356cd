"""Everything that the bot may know while it answers one message."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property

from subsentry.bot.intents import Terms
from subsentry.bot.memory import Question, Target
from subsentry.bot.parsing.parser import Context
from subsentry.bot.parsing.parts import read_terms
from subsentry.bot.reply import Reply
from subsentry.ledger.build import Ledger
from subsentry.model import Button, Decision, Fix, Profile, Reference, Settings, Source, Statement, Subscription, Verb
from subsentry.text.locale import Locale, locale_of
from subsentry.text.zones import country_of, local_currency

Stored = tuple[Sequence[Source], Sequence[Decision], Sequence[Statement]]


@dataclass(frozen=True)
class Turn:
    id: str
    now: datetime
    profile: Profile
    settings: Settings
    question: Question | None
    load: Callable[[], Stored]
    """Called at most once, and not at all for `/help`."""
    quotes_of: Callable[[Source], Sequence[Mapping[str, str]]]
    daily_check_at: datetime | None = None
    """Set where everyone is checked at one time, whatever their own hour."""
    subject: Reference | None = None
    keyboard: tuple[tuple[Button, ...], ...] = ()
    has_llm: bool = False

    @property
    def today(self) -> date:
        return self.settings.local(self.now).date()

    @cached_property
    def _stored(self) -> Stored:
        sources, decisions, statements = self.load()
        # A message that is delivered again must find things as they were the first time.
        return sources, [decision for decision in decisions if decision.turn != self.id], statements

    @cached_property
    def instant(self) -> datetime:
        """Return now, moved after every earlier decision if the clock stood still or was set back."""
        return max([self.now, *(decision.at + timedelta(microseconds=1) for decision in self._stored[1])])

    @cached_property
    def ledger(self) -> Ledger:
        sources, decisions, statements = self._stored
        return Ledger(sources, decisions, self.settings, self.today, statements)

    def ledger_after(self, reply: Reply) -> Ledger:
        sources, decisions, statements = self._stored
        typed = [source for source, _raw in reply.typed]
        return Ledger([*typed, *sources], [*decisions, *reply.decisions], self.settings, self.today, statements)

    def decide(self, reply: Reply, verb: Verb, target: Target, fix: Fix | None = None) -> None:
        """Add a decision to the reply. The target's text is a cancellation's day, or the turn that an undo names."""
        decision = Decision(
            turn=self.id,
            verb=verb,
            at=self.instant,
            day=self.today,
            number=len(reply.decisions),
            row=target.row,
            other=target.other,
            fix=fix,
            cancelled_on=date.fromisoformat(target.value) if verb is Verb.CANCELLED and target.value else None,
            undoes=target.value if verb is Verb.UNDO else None,
            price=target.price,
            deadline=target.deadline,
        )
        reply.decisions.append(decision)

    @property
    def subject_row(self) -> Subscription | None:
        return self.ledger.find(self.subject) if self.subject else None

    def context(self, text: str) -> Context:
        return Context(self.locale(text), lambda: [*self.ledger.rows, *self.ledger.ignored])

    def terms_in(self, text: str) -> Terms:
        return read_terms(text, self.locale(text))

    def locale(self, text: str) -> Locale:
        """Return a typed text's locale. A time zone settles 03/04 only if the user chose it: a wrong day is costly."""
        country, currency = country_of(self.profile.settings.timezone), local_currency(self.settings)
        # Today is not given as the text's own date: that a reading falls near it says nothing of the order.
        return replace(locale_of(text, self.settings.language, country, None, currency), today=self.today)
