"""Try each stated limit at a quarter of it, at it, and just past it, under a cap on memory and on processor time.

Usage: python benchmarks/limits.py [WORD]... [--large] [--megabytes N] [--seconds N]

WORD chooses the limits whose names have it. The large ones take minutes, so without --large they are tried only past
the limit. Growth is the time at the limit over that at a quarter, both less that of a tiny input: 4 is linear. It needs
a POSIX system, and only Linux enforces the cap on memory.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from limit_cases import LIMITS, Limit
from scratch import Scratch, print_table, progress, tenure_program

_WORST_GROWTH = 8
_NOTICEABLE = 1.0
"""Seconds. Below this, a ratio is noise."""
_CRASHES = ("Traceback", "MemoryError", "Tenure has a bug")


class Run(NamedTuple):
    status: int
    printed: str
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"

    @property
    def crashed(self) -> bool:
        return self.status not in (0, 1, 2) or any(sign in self.printed for sign in _CRASHES)


def attempt(limit: Limit, size: int, options: argparse.Namespace) -> Run:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (options.seconds,) * 2)
        resource.setrlimit(resource.RLIMIT_DATA, (options.megabytes * 1_000_000,) * 2)

    with tempfile.TemporaryDirectory(prefix="tenure-limits-") as name, tempfile.TemporaryFile() as output:
        scratch = Scratch(Path(name).resolve() / "project", Path(name).resolve() / "home")
        for folder in (scratch.root, scratch.home / "tenure"):
            folder.mkdir(parents=True)
        (scratch.root / "shop.py").write_text("def total(): ...\n")
        scratch.commit()
        arguments = limit.prepare(scratch, size)
        command = arguments if os.path.isabs(arguments[0]) else [tenure_program(), *arguments]
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        environment = scratch.environment | {"TENURE_JOBS": "1"}
        process = subprocess.Popen(command, cwd=scratch.root, env=environment, preexec_fn=cap, **streams)
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return Run(process.returncode, output.read().decode(errors="replace"), used.ru_utime + used.ru_stime, megabytes)


def row(limit: Limit, options: argparse.Namespace) -> list[str]:
    past, faults, under = attempt(limit, limit.size + limit.step, options), [], ["", "", ""]
    if past.crashed or limit.refusal not in past.printed:
        faults.append(f"past it, exit {past.status}: {past.printed[-200:]!r}")
    if options.large or not limit.is_large:
        tiny, quarter, full = (attempt(limit, max(limit.size // part, 1), options) for part in (200, 4, 1))
        if full.status or full.crashed or limit.refusal in full.printed:
            faults.append(f"at it, exit {full.status}: {full.printed[-200:]!r}")
        extra = full.seconds - tiny.seconds
        growth = extra / max(quarter.seconds - tiny.seconds, 0.01) if extra > _NOTICEABLE else 0
        faults += ["it grows too fast"] * (growth > _WORST_GROWTH)
        under = [str(quarter), str(full), f"{growth:.1f}" if growth else ""]
    found = [limit.name, f"{limit.size:,}", *under, str(past), "; ".join(faults)]
    progress(" | ".join(found))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", metavar="WORD")
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--megabytes", type=int, default=4_000)
    parser.add_argument("--seconds", type=int, default=300)
    options = parser.parse_args()
    chosen = [limit for limit in LIMITS if not options.words or any(word in limit.name for word in options.words)]
    rows = [row(limit, options) for limit in chosen]
    print_table(["Limit", "Size", "At a quarter", "At it", "Growth", "Past it", "Fault"], *rows)
    sys.exit(any(each[-1] for each in rows))


if __name__ == "__main__":
    main()
