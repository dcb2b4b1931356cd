"""Expands a model-written household into its mail and its bank statement."""

import random
import re
import tomllib
from datetime import timedelta
from pathlib import Path

from subsentry.model import MONTH
from tests.builders import mail


class Household:
    def __init__(self, name):
        self.facts = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))
        self.start = self.facts["start"]
        self._dice = random.Random(0)

    def mail(self):
        """Yield each mail with its day."""
        for series in self.facts["mail"]:
            for day, fill in self._expanded(series):
                headers = {"sender": series["from"], "to": self.facts["address"], **series.get("headers", {})}
                headers |= {"subject": fill(series["subject"]), "date": f"{day:%d %b %Y} 08:00 +0000"}
                body = {"html": fill(series["html"])} if "html" in series else {}
                yield day, mail(fill(series.get("body", "")), **body, **headers)

    def statement(self):
        layout = self.facts["statement"]
        lines = [
            (day, fill(series.get("row", layout["row"])))
            for series in self.facts["payment"]
            for day, fill in self._expanded(series)
        ]
        rows = [row for day, row in sorted(lines) if day < self.start]
        return "\n".join([layout["header"].strip(), *rows]).encode(layout.get("encoding", "utf-8"))

    def _expanded(self, series):
        """Yield each day of a series, with a function that fills a template for it."""
        for n, day in enumerate(self._days(series)):
            values = {"date": day, "next": MONTH.after(day), "prev": MONTH.after(day, -1), "text": series.get("text")}
            values |= {"number": self._dice.randrange(10**6, 10**7), "amount": self._amount(series, n)}
            yield day, lambda text, values=values: re.sub(r"\{\w+(?::%[^}]+)?\}", lambda m: m[0].format(**values), text)

    def _days(self, series):
        if "monthly" in series:
            first, last = series["monthly"]
            return [day for n in range(36) if (day := MONTH.after(first, n)) <= last]
        if "between" in series:
            first, last = series["between"]
            return [first + timedelta(self._dice.randint(0, (last - first).days)) for _ in range(series["times"])]
        return series["on"]

    def _amount(self, series, n):
        if "range" in series:
            return f"{self._dice.uniform(*series['range']):.{series.get('decimals', 2)}f}"
        return series.get("amounts", [""])[: n + 1][-1]
