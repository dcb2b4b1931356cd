"""Settings, as buttons that open in place and as typed commands."""

from dataclasses import replace

from subsentry.bot.intents import Command
from subsentry.bot.memory import Question, Target
from subsentry.bot.messages.views import BACK
from subsentry.bot.parsing.options import OPTIONS, changed, option_named
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.i18n.translator import LANGUAGES, translator_for
from subsentry.model import Button, Period, Phrase, Settings, _

LIKELY_ZONES = {
    "en": ("America/New_York", "America/Los_Angeles", "Europe/London"),
    "zh": ("Asia/Shanghai", "Asia/Taipei", "Asia/Singapore"),
    "ja": ("Asia/Tokyo",),
    "de": ("Europe/Berlin", "Europe/Vienna", "Europe/Zurich"),
    "fr": ("Europe/Paris", "Europe/Brussels", "America/Toronto"),
    "es": ("Europe/Madrid", "America/Mexico_City", "America/Bogota"),
}
USUAL = {
    "timezone": _("Time zone"),
    "hour": _("Daily check"),
    "language": _("Language"),
    "currency": _("Currency"),
    "notice": _("Early warning"),
}
CHOICES = {
    "hour": ("7", "8", "9", "12", "18", "20"),
    "language": tuple(LANGUAGES),
    "currency": ("USD", "EUR", "GBP", "CNY", "JPY", "CAD"),
    "notice": ("14", "30", "45", "60", "90"),
}
ALL = "all"


def settings(turn: Turn, reply: Reply, text: str) -> None:
    name, _space, value = text.partition(" ")
    reply.in_place = True
    if value:
        _change(turn, reply, name, value)
    elif name.lower() == "timezone":
        timezone(turn, reply, "")
    elif name == ALL:
        reply.heading(_("Settings"))
        for key, option in OPTIONS.items():
            reply.say(
                [reply.code(key), " ", reply.bold(option.shown(turn.settings, reply.tr)), " — ", option.meaning],
                joined=True,
            )
        reply.say([_("To change one:"), " ", reply.code("/settings currency EUR")], buttons=[[_back(reply)]])
    elif name:
        _offer(turn, reply, name.lower())
    else:
        _overview(turn, reply, turn.settings)


def _overview(turn: Turn, reply: Reply, now: Settings) -> None:
    buttons = [reply.button(label, Command.SETTINGS, Target(value=name)) for name, label in USUAL.items()]
    buttons.append(reply.button(_("All settings"), Command.SETTINGS, Target(value=ALL)))
    reply.heading(_("Settings"))
    lines = (
        [label, ": ", reply.bold(_shown(name, OPTIONS[name].shown(now, reply.tr), reply))]
        for name, label in USUAL.items()
    )
    reply.say(*lines, joined=True)
    reply.say(check_time(turn, reply), buttons=[buttons[:2], buttons[2:4], buttons[4:]], typed=["/settings all"])


def _shown(name: str, value: str, reply: Reply) -> str:
    if name == "notice":
        return reply.tr(Period(int(value), "D"))
    return f"{int(value):02}:00" if name == "hour" else LANGUAGES[value] if name == "language" else value


def _offer(turn: Turn, reply: Reply, name: str) -> None:
    option = option_named(name)
    values = CHOICES.get(name) or (() if callable(option.parse) else tuple(option.parse)[:2])
    choices = [reply.button(_shown(name, v, reply), Command.SETTINGS, Target(value=f"{name} {v}")) for v in values]
    now = option.shown(turn.settings, reply.tr)
    reply.say(
        [option.meaning, ": ", reply.bold(_shown(name, now, reply))],
        [_("To change one:"), " ", reply.code(f"/settings {name} {next(iter(values), '…')}")],
        buttons=[row for row in (choices[:3], choices[3:], [_back(reply)]) if row],
    )


def _back(reply: Reply) -> Button:
    return reply.button(BACK, Command.SETTINGS)


def timezone(turn: Turn, reply: Reply, text: str) -> None:
    if text:
        _change(turn, reply, "timezone", text)
        return
    zones = dict.fromkeys((turn.settings.timezone or "UTC", *LIKELY_ZONES[turn.settings.language]))
    choices = [reply.button(zone.replace("_", " "), Command.TIMEZONE, Target(value=zone)) for zone in zones]
    reply.question = Question(Command.TIMEZONE)
    buttons = [row for row in (choices[:2], choices[2:]) if row]
    reply.say(_("Which time zone are you in? Tap one, or type your city."), buttons=buttons)


def language(turn: Turn, reply: Reply, text: str) -> None:
    settings(turn, reply, f"language {text}".strip())


def _change(turn: Turn, reply: Reply, name: str, value: str) -> None:
    reply.settings = changed(turn.profile.settings, name, value)
    reply.tr = translator_for(reply.settings.language)
    option = option_named(name)
    if turn.keyboard and reply.in_place:
        _overview(turn, reply, replace(reply.settings, timezone=turn.settings.timezone))
        return
    shown = [option.meaning, ": ", reply.bold(option.shown(reply.settings, reply.tr))]
    reply.say(_("Saved."), check_time(turn, reply) if name.lower() in ("timezone", "hour") else shown)


def check_time(turn: Turn, reply: Reply) -> Phrase:
    """Say when the check really runs, which on a stack with one daily rule is not the user's own hour."""
    own = reply.settings if reply.settings and reply.settings.timezone else turn.settings
    hour = (reply.settings or own).check_hour
    time = f"{own.local(turn.daily_check_at):%H:%M}" if turn.daily_check_at else f"{hour:02}:00"
    return _(
        "I check every day at {time} ({zone}), and write only when something is due.", time=time, zone=own.timezone
    )
