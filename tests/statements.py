"""Bank statements for tests, written from (day, text, amount) lines."""

from datetime import date, timedelta

from subsentry.model import MONTH


def monthly(text, amount, first, times):
    return [(MONTH.after(date.fromisoformat(first), n), text, amount) for n in range(times)]


def everyday(first="2025-09-01", days=180):
    """Coffee at one price, a weekly shop, salary, savings and a card repayment: regular, and none of it a plan."""
    start, months = date.fromisoformat(first), days // 30
    lines = [(start + timedelta(n), "SQ *KETTLE CORNER", "4.50") for n in range(days) if n % 7 < 4]
    lines += [(start + timedelta(n), "GREENFIELD FOODS 0412", f"{60 + n % 31}.17") for n in range(2, days, 7)]
    lines += monthly("NORTHWIND PAYROLL", "-2400.00", first, months)
    lines += monthly("TRANSFER TO SAVINGS", "200.00", first, months)
    return lines + monthly("CREDIT CARD EPAY", "350.00", first, months)


def statement(lines, delimiter=",", day_format="%Y-%m-%d"):
    """Return a CSV in which spending is negative."""
    rows = [("Date", "Description", "Amount", "Currency")]
    rows += [(f"{day:{day_format}}", text, f"{-float(amount):.2f}", "USD") for day, text, amount in sorted(lines)]
    return "".join(delimiter.join(row) + "\n" for row in rows).encode()
