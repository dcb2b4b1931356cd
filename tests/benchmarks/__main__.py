"""Run the benchmarks, and print each figure."""

import argparse
import tempfile
from pathlib import Path

from tests.benchmarks import cold_start, commands, ledger, scan, statements
from tests.benchmarks.measure import Skipped

BENCHMARKS = {"ledger": ledger, "commands": commands, "cold-start": cold_start, "scan": scan, "statements": statements}


def positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def parse_options():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; by default all")
    parser.add_argument("--messages", type=positive, default=2000, help="in the smaller mailbox (%(default)s)")
    parser.add_argument("--rounds", type=positive, help="runs of each thing measured; by default each has its own")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"no benchmark is called {unknown[0]}; choose from {', '.join(BENCHMARKS)}")
    return options


def main():
    options = parse_options()
    for name in options.names or BENCHMARKS:
        print(f"{name}: {BENCHMARKS[name].__doc__.splitlines()[0]}", flush=True)
        try:
            with tempfile.TemporaryDirectory() as folder:
                for figure in BENCHMARKS[name].figures(Path(folder), options):
                    print(f"  {figure}", flush=True)
        except Skipped as reason:
            print(f"  Skipped: {reason}")


if __name__ == "__main__":
    main()
