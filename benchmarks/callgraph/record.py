"""Record the calls that really happen while a Python project's tests run.

    python benchmarks/callgraph/record.py flask-3.1.0 --needs "pytest<9" asgiref

This installs a copy of the project and runs its tests, so give it only a project that you trust.
The recording is written beside the project, as flask-3.1.0.json, where accuracy.py looks for it.
"""

import argparse
import json
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

import suite
from scratch import copy_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    suite.add_arguments(parser)
    parser.add_argument("--output", type=Path, help="write the recording here")
    parser.add_argument("--if-missing", action="store_true", help="do nothing if the recording is there")
    args = parser.parse_args()
    output = args.output or Path(f"{args.project.resolve()}.json")
    if args.if_missing and output.exists():
        return
    with copy_of(args.project) as scratch:
        recording = scratch.home / "recording.json"
        done = suite.install(scratch, args.needs, args.venv).run("trace_calls", {"CALL_TRUTH": str(recording)})
        # A test that fails has still made real calls.
        if done.returncode not in (0, 1) or not recording.exists():
            sys.exit(f"The tests did not run. Name what they lack with --needs.\n{done.stdout[-4000:]}")
        text = recording.read_text(encoding="utf-8")
    callers = [site["caller"] for site in json.loads(text)["sites"] if site["targets"]]
    if not callers:
        sys.exit(f"No test called the project. Name what the tests lack with --needs.\n{done.stdout[-4000:]}")
    output.write_text(text, encoding="utf-8")
    in_tests = sum(caller.startswith("tests/") for caller in callers)
    print(*done.stdout.splitlines()[-6:], sep="\n")
    print(f"{output}: {len(callers) - in_tests} sites in source, {in_tests} in tests")


if __name__ == "__main__":
    main()
