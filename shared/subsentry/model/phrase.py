"""Text for a person, kept apart from its language until someone reads it.

`_` and `_n` mark a sentence for gettext and hold its values. `i18n.translator.Translator` translates it
and writes dates, money and periods the reader's way, so pure code needs no translator passed in.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    values: Mapping[str, object] = field(default_factory=dict, hash=False)
    plural: str | None = None

    def __str__(self) -> str:
        """Return plain English, for logs and tracebacks."""
        text = self.plural if self.plural and self.values["n"] != 1 else self.text
        return text.format_map(self.values)


def _(text: str, /, **values: object) -> Phrase:
    return Phrase(text, values)


def _n(singular: str, plural: str, n: int, /, **values: object) -> Phrase:
    return Phrase(singular, {"n": n, **values}, plural)
