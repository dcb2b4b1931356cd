"""`subsentry scan` of an mbox, against only parsing each mail and decoding its body with the standard library."""

import json
import sys

from tests.benchmarks.mailboxes import write_mailbox
from tests.benchmarks.measure import SUBSENTRY, Figure, environment, ratio, run

BASELINE = """
import email, email.policy, mailbox, sys
box = mailbox.mbox(sys.argv[1], create=False)
for key in box.iterkeys():
    body = email.message_from_bytes(box.get_bytes(key), policy=email.policy.default).get_body(("html", "plain"))
    if body is not None:
        body.get_content()
"""


def figures(folder, options):
    env, messages, rounds = environment(folder), options.messages, range(options.rounds or 1)
    small, large = (write_mailbox(folder / f"{count}.mbox", count) for count in (messages, 10 * messages))

    def parse(mailbox):
        return run([sys.executable, "-c", BASELINE, mailbox], env, folder)

    def scan(mailbox, home):
        return run([SUBSENTRY, "scan", mailbox, "--home", folder / home], env, folder)

    def one_round(n):
        return parse(small), scan(small, f"small{n}"), scan(small, f"small{n}"), scan(large, f"large{n}")

    warm_up = write_mailbox(folder / "warm-up.mbox", 200)
    parse(warm_up)
    scan(warm_up, "home")
    assert json.loads(run([SUBSENTRY, "list", "--all", "--json"], env, folder).output), "the scan found nothing"

    costs = zip(*map(one_round, rounds), strict=True)
    baseline, first, second, tenfold = (min(each, key=lambda cost: cost.cpu) for each in costs)
    yield Figure(f"a mailbox of {messages:,} messages", small.stat().st_size / 1e6, unit="MB")
    yield ratio("first scan against the baseline, CPU", first.cpu, baseline.cpu)
    yield ratio("first scan against the baseline, wall clock", first.wall, baseline.wall)
    yield ratio("second scan against the first, CPU", second.cpu, first.cpu)
    yield ratio("ten times the messages, CPU", tenfold.cpu, first.cpu)
    yield ratio("ten times the messages, peak memory", tenfold.megabytes, first.megabytes, "MB")
