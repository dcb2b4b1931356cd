"""A sample bank statement of the last half year, to go with the sample mailbox."""

from datetime import date, timedelta
from pathlib import Path

from subsentry.model import MONTH

MONTHS = 6
# The bank's text, the amount, and the days since it was last paid.
MONTHLY = [
    ("PAYPAL *INKWELL NOTES 4029357733", "-6.99", 12),
    ("BRIGHTSIDE PET INSURANCE PPD ID: 7710", "-24.50", 19),
    ("OAKS PROPERTY RENT", "-1450.00", 9),
    ("ONLINE TRANSFER TO SAVINGS", "-200.00", 8),
    ("NORTHWIND PAYROLL", "3900.00", 10),
]


def write_demo_statement(path: Path, today: date) -> None:
    lines = [
        (MONTH.after(today - timedelta(days), -months), text, amount)
        for text, amount, days in MONTHLY
        for months in range(MONTHS)
    ]
    lines += [(today - timedelta(7 * week + 1), "GREENFIELD FOODS", f"-{58 + week * 7 % 40}.35") for week in range(26)]
    rows = "".join(f"{day},{text},{amount},USD\n" for day, text, amount in sorted(lines, reverse=True))
    path.write_text(f"Date,Description,Amount,Currency\n{rows}", encoding="utf-8")
