"""The daily message: every due alert, most urgent first, each with the way to cancel."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import groupby

from subsentry.bot.intents import Command, Terms
from subsentry.bot.memory import Press, Question, Target
from subsentry.bot.messages.questions import ask_about
from subsentry.bot.reply import Reply
from subsentry.ledger.alerts import Alert
from subsentry.model import Block, Button, Phrase, Settings, Span, Subscription, Topic, _, _n
from subsentry.reports import wording
from subsentry.reports.cancelling import way_for
from subsentry.reports.drafts import Purpose, draft_for

RENEWAL_TOPICS = (Topic.RENEWAL, Topic.BILL, Topic.DEADLINE)
MAX_IN_FULL = 2
MAX_ROW_BUTTONS = 6
CANCELLED, KEEP, SNOOZE, HOW = _("Cancelled"), _("Keep"), _("Snooze"), _("How to cancel")


class Warnings:
    """Writes alerts into a reply, and remembers which block carries which, so that each is marked once it is sent."""

    def __init__(self, reply: Reply, settings: Settings, today: date) -> None:
        self.reply, self.settings, self.today = reply, settings, today
        self.carried: dict[Block, Alert] = {}
        self._several = self._is_long = False

    def write(self, alerts: Sequence[Alert]) -> None:
        self._several = len(alerts) > 1
        trials = [alert for alert in alerts if alert.topic is Topic.TRIAL]
        renewals = [alert for alert in alerts if alert.topic in RENEWAL_TOPICS]
        silent = [alert for alert in alerts if alert.topic in (Topic.LAPSED, Topic.QUIET)]
        self._is_long = len(trials + renewals) > MAX_IN_FULL or len(alerts) > len(trials + renewals) > 1
        routine = [alert for alert in renewals if alert.is_routine and self._is_long]
        self._section(_("Free Trial Alert"), "⚠️", trials, self._trial)
        self._section(_("Renewal Alert"), "🔔", [alert for alert in renewals if alert not in routine], self._renewal)
        for alert in alerts:
            if not (alert.unsure or alert in (*trials, *renewals, *silent)):
                self.carried[self._question(alert)] = alert
        self._routine(sorted(routine, key=lambda alert: alert.day))
        if silent:
            self.carried |= zip(self.ask_if_still_paying([a.row for a in silent if a.row]), silent, strict=True)
        self.carried |= {ask_about(self.reply, alert.unsure): alert for alert in alerts if alert.unsure}

    def _routine(self, alerts: Sequence[Alert]) -> None:
        """Write routine renewals a line each, under their total. Each has a button if there is room."""
        reply, tr, rows = self.reply, self.reply.tr, [(alert, alert.row) for alert in alerts if alert.row]
        if not rows:
            return
        has_room = sum(len(row) for block in reply.blocks for row in block.buttons) + len(rows) <= MAX_ROW_BUTTONS
        total = wording.total((row.price for _alert, row in rows if row.price), None, tr)
        reply.heading(_("Regular renewals: {total}", total=total or _("amount unknown")), "🔔")
        for alert, row in rows:
            link = reply.link(_("cancel"), way_for(row, self.settings, tr).url)
            line = [
                *self._about(row.name, tr([wording.cost(row, tr), wording.next_charge(row, tr)]), "• "),
                " · ",
                link,
            ]
            if has_room:
                buttons = [[reply.button(row.name, Press.OPEN, Target.of(row))]]
            else:
                until = Target(value=alerts[-1].day.isoformat())
                buttons = [[reply.button(_("Cancel or keep one…"), Press.PICK, until)]] * (alert is alerts[0])
            self.carried[reply.say(line, buttons=buttons, joined=True)] = alert

    def _section(self, title: Phrase, icon: str, alerts: Sequence[Alert], item: Callable[[Alert], Block]) -> None:
        if alerts:
            self.reply.heading(title, icon)
        ordered = sorted(alerts, key=lambda alert: (self._is_past(alert), alert.day, alert.topic))
        for (icon, urgency), group in groupby(ordered, key=self._urgency):
            self.reply.heading(urgency, icon)
            self.carried |= {item(alert): alert for alert in group}

    def _is_past(self, alert: Alert) -> bool:
        if alert.topic is Topic.TRIAL:
            return alert.day <= self.today
        return alert.topic is Topic.RENEWAL and alert.row is not None and alert.day != alert.row.renewal.next

    def _urgency(self, alert: Alert) -> tuple[str, Phrase]:
        days = (alert.day - self.today).days
        icon = "🔴" if days <= 2 else "🟡"
        if self._is_past(alert):
            return "⛔", _("JUST EXPIRED:") if alert.topic is Topic.TRIAL else _("DATE PASSED:")
        if alert.topic is Topic.TRIAL or (alert.row and alert.row.auto_renews is False):
            return icon, _n("EXPIRES IN {n} DAY:", "EXPIRES IN {n} DAYS:", days) if days else _("EXPIRES TODAY:")
        if alert.topic is Topic.DEADLINE:
            left = _n("{n} DAY TO GIVE NOTICE:", "{n} DAYS TO GIVE NOTICE:", days)
            return icon, left if days else _("GIVE NOTICE TODAY:")
        return icon, _n("RENEWS IN {n} DAY:", "RENEWS IN {n} DAYS:", days) if days else _("RENEWS TODAY:")

    def _trial(self, alert: Alert) -> Block:
        row, day, tr = alert.row, alert.day, self.reply.tr
        assert row and row.trial
        if row.trial.converted_on:
            text = _("trial ended {day}. A receipt shows that it is now a paid plan.", day=day)
        elif self._is_past(alert):
            text = _("trial ended {day}. Check if you were charged.", day=day)
        elif (day - self.today).days <= 2 and row.auto_renews is not False:
            text = _("ends {day}. Cancel now or you'll be charged.", day=day)
        else:
            text = _("ends {day}. Decide soon.", day=day)
        details = [row.price and _("Then {cost}.", cost=wording.cost(row, tr)), *self._deadline(row, day)]
        return self._item(row, text, *details)

    def _renewal(self, alert: Alert) -> Block:
        row, tr = alert.row, self.reply.tr
        assert row
        cost = wording.cost(row, tr)
        if self._is_past(alert):
            paid = row.last_charge is not None and abs((row.last_charge - alert.day).days) <= 7 and not row.in_term
            outcome = _("A receipt has come.") if paid else _("Check if you were charged.")
            return self._item(row, _("{cost}, was due {day}.", cost=cost, day=alert.day), outcome)
        if alert.topic is Topic.DEADLINE:
            return self._item(row, wording.notice_deadline(row), _("It costs {cost}.", cost=cost))
        if alert.topic is Topic.BILL:
            return self._item(row, _("{cost}, on {day}.", cost=cost, day=wording.next_charge(row, tr)), _change(row))
        text = _("{cost}, on {day}.", cost=cost, day=wording.next_renewal(row, tr))
        term = row.renews_for
        new_term = term not in (None, row.period) and _("That starts a new term of {length}.", length=term)
        return self._item(row, text, _change(row), new_term, *self._deadline(row, alert.day))

    def _deadline(self, row: Subscription, day: date) -> list[Phrase]:
        if row.notice is None or row.auto_renews is False or day != row.renewal.next:
            return []
        return wording.missed_notice(row) or [_("Cancel by {day}.", day=row.renewal.cancel_by)]

    def _item(self, row: Subscription, text: Phrase, *details: object) -> Block:
        reply, way = self.reply, way_for(row, self.settings, self.reply.tr)
        about, said = self._about(row.name, text, "• "), " ".join(reply.tr(detail) for detail in details if detail)
        if self._is_long:
            line = [*about, said and f" {said}", " ", reply.link(way.label, way.url)]
            buttons = [[reply.button(row.name, Press.OPEN, Target.of(row))]]
            return reply.say(line, buttons=buttons, joined=True, pinned=True)
        buttons = [
            [self._button("✅", CANCELLED, Command.CANCELLED, row), self._button("👍", KEEP, Command.KEEP, row)],
            [self._button("⏰", SNOOZE, Command.SNOOZE, row), self._button("❓", HOW, Command.CANCEL, row)],
        ]
        return reply.say(about, said, reply.link(way.label, way.url), buttons=buttons, joined=True, pinned=True)

    def _about(self, name: str, text: Phrase | str, bullet: str = "❔ ") -> list[Span | Phrase | str]:
        return [bullet, self.reply.bold(name), " — ", text]

    def _button(self, icon: str, label: Phrase, verb: Command | Press, row: Subscription) -> Button:
        """Make a button. Buttons gather under the whole message, so with several items each names its row."""
        name = row.name if len(row.name) <= 14 else f"{row.name[:8]}…{row.name[-5:]}"
        text = f"{icon} {self.reply.tr(label)}"
        return self.reply.button(f"{text}: {name}" if self._several else text, verb, Target.of(row))

    def _question(self, alert: Alert) -> Block:
        if alert.topic is Topic.SILENCE:
            text = _("No mail has reached me since {day}. Is forwarding still on? See /address.", day=alert.day)
            return self.reply.say(["📭 ", text])
        assert alert.row
        ask = {Topic.RECHARGE: self._recharge, Topic.CANCELLATION: self._confirm}
        return ask[alert.topic](alert.row) if alert.topic in ask else ask_for_plan(self.reply, alert.row)

    def ask_if_still_paying(self, rows: Sequence[Subscription]) -> list[Block]:
        """Ask about one row with its own buttons. Several get a line each, and one button that goes through them."""
        if len(rows) < 2:
            return list(map(self._still_paying, rows))
        reply = self.reply
        reply.heading(_("Still paying?"), "❔")
        button = [[reply.button(_("Review them"), Press.WALK)]]
        return [
            reply.say(self._about(row.name, _silence_of(row), "• "), buttons=button * (row is rows[0]), joined=True)
            for row in rows
        ]

    def _still_paying(self, row: Subscription) -> Block:
        text = _("no receipt since {day}. Still paying?", day=row.last_evidence)
        hint = _("If so, say “keep {service}”, and it will warn again.", service=row.service)
        hint = _("It never sent receipts, so I keep warning.") if row.running else hint
        yes = self._button("👍", _("Yes"), Press.PAYING, row)
        no = self._button("✅", CANCELLED, Command.CANCELLED, row)
        return self.reply.say(self._about(row.name, text), hint, buttons=[[yes, no]])

    def _recharge(self, row: Subscription) -> Block:
        assert row.recharge
        charged, cancelled = row.recharge.charge.day, row.recharge.cancelled_on
        text = _("Charged on {charged}, after it was cancelled on {cancelled}.", charged=charged, cancelled=cancelled)
        draft = draft_for(row, Purpose.REFUND, self.settings)
        yes = self._button("👍", _("Yes"), Press.RESUBSCRIBED, row)
        return self.reply.say(
            self._about(row.name, text, "🚨 "),
            _("Did you resubscribe? If not, here is a refund request to send:"),
            self.reply.code(draft.body.strip()),
            buttons=[[yes, self._button("❓", HOW, Command.CANCEL, row)]],
            pinned=True,
        )

    def _confirm(self, row: Subscription) -> Block:
        text = _("A mail of {day} says that it is cancelled; please confirm.", day=row.cancellation_to_confirm)
        yes = self._button("✅", CANCELLED, Command.CANCELLED, row)
        no = self._button("✖️", _("No"), Press.RESUBSCRIBED, row)
        return self.reply.say(self._about(row.name, text), _("Until you do, I keep warning."), buttons=[[yes, no]])


def _silence_of(row: Subscription) -> Phrase:
    if row.running:
        return _("no receipt since {day}. I keep warning.", day=row.last_evidence)
    return _("no receipt since {day}. To be warned, say “keep {service}”.", day=row.last_evidence, service=row.service)


def _change(row: Subscription) -> Phrase | None:
    """Say so if this renewal is the first at a higher price."""
    rise = row.rise
    if rise is None or not rise.announced or rise.new != row.price:
        return None
    return (
        _("The introductory price of {price} ends.", price=rise.old)
        if rise.introductory
        else _("It was {price}.", price=rise.old)
    )


def ask_for_plan(reply: Reply, row: Subscription) -> Block:
    """Ask for the price and period of a kept trial, which warns again only once its period is known."""
    assert row.trial
    reply.question = Question(Command.ADD, Terms(row.service, day=row.trial.ends, price=row.price, period=row.period))
    text = _("the trial that you kept is now a paid plan. What does it cost, and how often?")
    return reply.say(["❔ ", reply.bold(row.name), " — ", text], _("For example: 9.99 USD monthly"))
