"""Break a project's functions one by one, and see whether `tenure impact` names the test files that fail.

    python benchmarks/selection.py flask-3.1.0 --needs "pytest<9" asgiref

Functions are drawn at random from the modules that the suite loads, until 20 have made a test fail. A test that
already failed does not count. Tenure is asked about the unbroken project.

The failures do not depend on Tenure, so they are kept beside the project, in NAME.failures.json. Finding them
installs a copy of the project and runs its tests, so give this only a project that you trust.
"""

import argparse
import hashlib
import json
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean, median

import edits
import suite
from scratch import Scratch, copy_of, print_table, progress, tenure_program

TARGET = 0.95
CONFTEST_FAILED = "ImportError while loading conftest"  # pytest's words, whatever the exception


def run_tests(tests: suite.Suite, timeout: float | None = None) -> tuple[dict | None, str]:
    """What list_failures.py wrote, if pytest got that far, and what pytest printed."""
    file = tests.scratch.home / "outcome.json"
    file.unlink(missing_ok=True)
    done = tests.run("list_failures", {"TEST_OUTCOME": str(file)}, timeout=timeout)
    finished = done.returncode in (0, 1) and file.exists()
    return json.loads(file.read_text(encoding="utf-8")) if finished else None, done.stdout


def failing_files(tests: suite.Suite, symbol: str, unbroken: dict, timeout: float) -> list[str] | None:
    """The test files that fail once the function raises. None if the suite hangs or crashes."""
    file = tests.scratch.root / symbol.partition("::")[0]
    original = file.read_bytes()
    edits.start_body_with(tests.scratch.root, symbol, 'raise RuntimeError("broken on purpose")')
    try:
        outcome, printed = run_tests(tests, timeout)
    except subprocess.TimeoutExpired:
        return None
    finally:
        file.write_bytes(original)
    if outcome is None:
        return sorted(unbroken["tests"]) if CONFTEST_FAILED in printed else None
    # When a folder cannot be collected, pytest reports the folder and not its files.
    places = {test.partition("::")[0] for test in set(outcome["failed"]) - set(unbroken["failed"])}
    return sorted(path for path in unbroken["tests"] if any(Path(path).is_relative_to(place) for place in places))


def find_failures(tests: suite.Suite, count: int, seed: int) -> dict:
    started = time.monotonic()
    unbroken, printed = run_tests(tests)
    timeout = 30 + 5 * (time.monotonic() - started)
    if not unbroken or not unbroken["tests"]:
        sys.exit(f"The tests did not run. Name what they lack with --needs.\n{printed[-4000:]}")
    progress(f"Unbroken: {printed.splitlines()[-1]}")
    modules = [path for path in unbroken["modules"] if not path.startswith("tests/") and Path(path).stem != "conftest"]
    symbols = sorted(symbol for path in modules for symbol in edits.functions(tests.scratch.root, path))
    random.Random(seed).shuffle(symbols)
    found = {"tests": unbroken["tests"], "failing": {}, "unnoticed": [], "unfinished": []}
    for symbol in symbols:
        if files := failing_files(tests, symbol, unbroken, timeout):
            found["failing"][symbol] = files
        else:
            found["unfinished" if files is None else "unnoticed"].append(symbol)
        progress(f"{len(found['failing'])}/{count} {symbol}: {'unfinished' if files is None else len(files)}")
        if len(found["failing"]) == count:
            return found
    sys.exit(f"The tests notice only {len(found['failing'])} broken functions. Lower --count.")


def cached_failures(args: argparse.Namespace) -> dict:
    cache = args.cache or Path(f"{args.project.resolve()}.failures.json")
    with copy_of(args.project) as scratch:
        digest = hashlib.sha256()
        for file in sorted(scratch.root.rglob("*.py")):
            digest.update(file.relative_to(scratch.root).as_posix().encode() + b"\0" + file.read_bytes())
        key = {"source": digest.hexdigest(), "count": args.count, "seed": args.seed}
        if cache.exists():
            found = json.loads(cache.read_text(encoding="utf-8"))
            if found["key"] != key:
                sys.exit(f"{cache} is for another source, count or seed. Delete it, or name another with --cache.")
            return found
        found = {"key": key} | find_failures(suite.install(scratch, args.needs, args.venv), args.count, args.seed)
    cache.write_text(json.dumps(found, indent=1), encoding="utf-8")
    return found


def report(scratch: Scratch, found: dict, show: bool) -> None:
    tests, failing = found["tests"], found["failing"]
    named = {}
    for symbol in failing:
        answer = json.loads(scratch.run(tenure_program(), "impact", symbol, "--json"))
        named[symbol] = tests.keys() & answer["tests"]
    missed = {symbol: sorted(set(files) - named[symbol]) for symbol, files in failing.items()}
    print_table(
        ["Broken function", "Test files that fail", "Missed", "Selected"],
        *([symbol, *(str(len(files[symbol])) for files in (failing, missed, named))] for symbol in failing),
    )
    if show:
        print(*(f"missed {symbol}: {' '.join(files)}" for symbol, files in missed.items() if files), sep="\n")
    failures, misses = sum(map(len, failing.values())), sum(map(len, missed.values()))
    file_shares = [len(files) / len(tests) for files in named.values()]
    test_shares = [sum(tests[file] for file in files) / sum(tests.values()) for files in named.values()]
    print(f"\nFailing test files named: {failures - misses} of {failures}, {1 - misses / failures:.1%}", end=" ")
    print(f"(target {TARGET:.0%})")
    print(f"Functions with none missed: {sum(not files for files in missed.values())} of {len(failing)}")
    print(f"Selected, of {len(tests)} test files: mean {mean(file_shares):.1%}, median {median(file_shares):.1%}")
    print(f"Selected, of {sum(tests.values())} tests: mean {mean(test_shares):.1%}")
    print(f"A perfect choice would select {failures / len(failing) / len(tests):.1%} of the files")
    print(f"Set aside: {len(found['unnoticed'])} that fail no test, {len(found['unfinished'])} that hang or crash")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    suite.add_arguments(parser)
    parser.add_argument("--count", type=int, default=20, help="how many functions must make a test fail")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", type=Path, help="keep the failures here")
    parser.add_argument("--prepare", action="store_true", help="only find the failures; do not run Tenure")
    parser.add_argument("--show", action="store_true", help="list the failing files that were not named")
    args = parser.parse_args()
    if args.count < 1:
        parser.error("--count must be at least 1")
    found = cached_failures(args)
    if not args.prepare:
        with copy_of(args.project) as scratch:
            scratch.commit()
            report(scratch, found, args.show)


if __name__ == "__main__":
    main()
