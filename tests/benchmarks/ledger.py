"""CPU time to work findings into subscriptions, whatever their shape."""

import gc
import random
import time
from datetime import date, timedelta
from statistics import median

from subsentry.model import MONTH, Kind
from tests.benchmarks.measure import TODAY, Figure, paired_ratio
from tests.evidence import charges, ledger, notice

FINDINGS = 5000
MONTHS = 25
ROUNDS = 3


def monthly(number, months=MONTHS, **values):
    """One subscription's receipts, up to the month before today."""
    days = [MONTH.after(date(2026, 11, 1 + number % 28), -back) for back in range(months)]
    return charges(days, str(5 + number % 40), **values)


def any_day(chance):
    return date(2016, 1, 1) + timedelta(chance.randrange(3900))


def many_vendors(count, chance):
    return [source for n in range(count // MONTHS) for source in monthly(n, service=f"Vendor{n}x")]


def many_accounts(count, chance):
    return [source for n in range(count // MONTHS) for source in monthly(n, account=f"A{n}")]


def any_price(count, chance):
    return [
        notice("charge", any_day(chance), price=f"{chance.uniform(1, 1000):.2f}", recurring=True, invoice=str(n))
        for n in range(count)
    ]


def one_price(count, chance):
    return [
        notice("charge", any_day(chance), price="5", recurring=True, invoice=str(n), period="P1M") for n in range(count)
    ]


def every_kind(count, chance):
    kinds = [kind for kind in Kind if kind is not Kind.ENTRY] + [Kind.CHARGE] * 5
    return [
        notice(
            chance.choice(kinds),
            any_day(chance),
            price=str(chance.randrange(5, 9)),
            invoice=str(n),
            plan=chance.choice([None, "Mail", "Storage"]),
            next_date=any_day(chance),
        )
        for n in range(count)
    ]


SHAPES = {
    "many vendors": many_vendors,
    "one vendor, many accounts": many_accounts,
    "one vendor, any price": any_price,
    "one vendor, one price": one_price,
    "one vendor, every kind": every_kind,
}


def seconds(shape, count, times=1):
    """The sources are made afresh, so that the collector walks only those of the size being measured."""
    sources = shape(count, random.Random(1))
    gc.collect()
    started = time.process_time()
    for _ in range(times):
        assert ledger(sources, TODAY).rows
    return (time.process_time() - started) / times


def figures(folder, options):
    for name, shape in SHAPES.items():
        rounds = [
            (seconds(shape, FINDINGS, times=3), seconds(shape, 10 * FINDINGS)) for _ in range(options.rounds or ROUNDS)
        ]
        small, large = zip(*rounds, strict=True)
        yield Figure(f"{name}: {FINDINGS:,} findings", median(small), unit="s")
        yield paired_ratio(f"{name}: ten times as many", large, small)
