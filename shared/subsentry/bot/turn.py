"""Everything that the bot may know while it answers one message."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property

from subsentry.bot.intents import Terms
from subsentry.bot.memory import Question, Target
from subsentry.bot.reply import Reply
from subsentry.bot.terms import read_terms
from subsentry.language.currencies import currencies
from subsentry.language.locale import Locale, locale_of
from subsentry.language.zones import country_of
from subsentry.ledger.book import Ledger
from subsentry.model.decision import Decision, Verb
from subsentry.model.profile import Profile
from subsentry.model.settings import Settings
from subsentry.model.source import Source


@dataclass(frozen=True)
class Turn:
    id: str
    now: datetime
    profile: Profile
    settings: Settings
    question: Question | None
    load: Callable[[], tuple[Sequence[Source], Sequence[Decision]]]
    """Called at most once, and not at all for `/help`."""
    quotes_of: Callable[[Source], Sequence[Mapping[str, str]]]
    daily_check_at: datetime | None = None
    """Set where everyone is checked at one time, whatever their own hour."""

    @property
    def today(self) -> date:
        return self.settings.local(self.now).date()

    @cached_property
    def _stored(self) -> tuple[Sequence[Source], Sequence[Decision]]:
        sources, decisions = self.load()
        # A message that is delivered again must find things as they were the first time.
        return sources, [decision for decision in decisions if decision.turn != self.id]

    @cached_property
    def instant(self) -> datetime:
        """Now, but after every earlier decision, even where the clock stood still or was set back."""
        return max([self.now, *(decision.at + timedelta(microseconds=1) for decision in self._stored[1])])

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(*self._stored, self.settings, self.today)

    def ledger_after(self, reply: Reply) -> Ledger:
        sources, decisions = self._stored
        typed = [source for source, _raw in reply.typed]
        return Ledger([*typed, *sources], [*decisions, *reply.decisions], self.settings, self.today)

    def decide(self, reply: Reply, verb: Verb, target: Target) -> None:
        decision = Decision(
            turn=self.id,
            verb=verb,
            at=self.instant,
            day=self.today,
            number=len(reply.decisions),
            row=target.row,
            other=target.other,
            field=target.field,
            value=target.value or None,
            price=target.price,
            deadline=target.deadline,
        )
        reply.decisions.append(decision)

    def terms_in(self, text: str) -> Terms:
        return read_terms(text, self.locale(text))

    def locale(self, text: str) -> Locale:
        """Where the user lives settles 03/04 for them, as a sender's country does for a mail."""
        country = country_of(self.profile.settings.timezone)
        currency = self.settings.home_currency or currencies().of_country.get(country or "")
        # Today is not given as the text's own date: that a reading falls near it says nothing of the order.
        return replace(locale_of(text, self.settings.language, country, None, currency), today=self.today)
