"""`subsentry scan` of a statement of ten years, against one of a tenth as many lines."""

import json
import random
from datetime import date, timedelta

from tests.benchmarks.measure import SUBSENTRY, TODAY, Figure, environment, ratio, run
from tests.statements import monthly, statement


def lines(count):
    dice, today = random.Random(1), date.fromisoformat(TODAY)
    shops = ["".join(dice.choices("ABCDEFGHIKLMNOPRSTU", k=9)) for _ in range(count // 20)]
    plans = [line for shop in shops[:20] for line in monthly(f"{shop} PLUS", "9.99", "2016-12-03", 120)]
    return plans + [
        (today - timedelta(dice.randrange(3650)), f"{dice.choice(shops)} {n}", f"{dice.uniform(2, 90):.2f}")
        for n in range(count - len(plans))
    ]


def figures(folder, options):
    env = environment(folder)

    def scan(count, home):
        (folder / "export.csv").write_bytes(statement(lines(count)))
        return run([SUBSENTRY, "scan", "export.csv", "--home", folder / home], env, folder)

    scan(3_000, "warm-up")
    small, large = scan(3_000, "small"), scan(30_000, "home")
    rows = json.loads(run([SUBSENTRY, "list", "--json"], env, folder).output)
    assert sum(row["state"] == "active" for row in rows) == 20
    yield Figure("30,000 lines, wall clock", large.wall, unit="s")
    yield Figure("30,000 lines, peak memory", large.megabytes, unit="MB")
    yield ratio("ten times the lines, CPU", large.cpu, small.cpu)
