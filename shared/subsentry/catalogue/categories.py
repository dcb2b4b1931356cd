"""Guesses what kind of thing a mail or a payment is for, from the words in `categories.toml`."""

import tomllib
from collections import Counter
from functools import cache
from importlib.resources import files

from subsentry.text.vocabulary import Vocabulary

BILLS = ("finance", "housing", "utilities")
MAX_LETTERS = 1000
TITLE_WEIGHT = 3


def guess_category(title: str, body: str = "") -> str | None:
    """Return the category that most words point to. One in the title counts for more."""
    votes: Counter[str] = Counter()
    for text, weight in ((body[:MAX_LETTERS], 1), (title, TITLE_WEIGHT)):
        for hit in _vocabulary().find(text):
            votes[hit.key] += weight
    return next((category for category, _votes in votes.most_common(1)), None)


@cache
def _vocabulary() -> Vocabulary[str]:
    table = tomllib.loads((files(__package__) / "categories.toml").read_text("utf-8"))
    return Vocabulary((f"category.{name}", word.strip()) for name, words in table.items() for word in words.split(","))
