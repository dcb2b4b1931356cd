"""What a process costs, and a figure made of it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

ROOT = Path(__file__).parents[2]
SUBSENTRY = Path(sys.executable).with_name("subsentry")
TODAY = "2026-12-01"
MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024
# A child's peak memory starts at its parent's size, so a small process stands between us and the one measured.
METER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"\\n{used.ru_utime + used.ru_stime} {used.ru_maxrss}", end="")
sys.exit(status)
"""


class Skipped(Exception):
    pass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    detail: str = ""
    unit: str = "x"

    def __str__(self):
        return f"{self.name:<52}{self.value:7.2f} {self.unit:<3} {self.detail}".rstrip()


def ratio(name, measured, baseline, unit="s"):
    return Figure(name, measured / baseline, f"{measured:.2f} {unit} against {baseline:.2f} {unit}")


def paired_ratio(name, measured, baseline):
    """The median of each round's own ratio, since a machine's speed drifts from round to round."""
    value = median(ours / theirs for ours, theirs in zip(measured, baseline, strict=True))
    return Figure(name, value, f"{median(measured):.2f} s against {median(baseline):.2f} s")


@dataclass(frozen=True)
class Cost:
    cpu: float
    """User and system seconds, worker processes included."""
    wall: float
    megabytes: float
    """The peak of the largest process."""
    output: str


def run(command, env, cwd):
    metered = [sys.executable, "-I", "-S", "-c", METER, *map(str, command)]
    started = time.perf_counter()
    done = subprocess.run(metered, env=env, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    wall = time.perf_counter() - started
    if done.returncode:
        raise RuntimeError(f"{command} ended with status {done.returncode}:\n{done.stderr}")
    output, _, usage = done.stdout.rpartition("\n")
    cpu, peak = map(float, usage.split())
    return Cost(cpu, wall, peak * MAXRSS_UNIT / 1e6, output)


def in_turn(commands, env, cwd, rounds):
    """Each command's CPU seconds in every round. They take turns, so other load falls on all alike."""
    return list(zip(*([run(command, env, cwd).cpu for command in commands] for _ in range(rounds)), strict=True))


def environment(folder):
    """None of the user's data or credentials, and bytecode that is kept, as it is in an installed package."""
    return {
        "PATH": os.environ.get("PATH", ""),
        "HOME": str(folder),
        "TZ": "UTC",
        "PYTHONUTF8": "1",
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
        "SUBSENTRY_HOME": str(folder / "home"),
        "SUBSENTRY_NOW": f"{TODAY}T12:00:00Z",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
