"""A pytest plugin that writes the suite's test files, its failures and the modules it loaded to $TEST_OUTCOME."""

import json
import os
import sys
from collections import Counter
from pathlib import Path

ROOT = Path.cwd()
failed = set()


def pytest_runtest_logreport(report):
    if report.failed:
        failed.add(report.nodeid)


pytest_collectreport = pytest_runtest_logreport


def pytest_sessionfinish(session):
    # Some modules compute their attributes, and would run the broken code here.
    files = [object.__getattribute__(m, "__dict__").get("__file__") for m in sys.modules.values() if m is not None]
    paths = [Path(file) for file in files if isinstance(file, str) and file.endswith(".py")]
    outcome = {
        "tests": Counter(item.nodeid.partition("::")[0] for item in session.items),
        "failed": sorted(failed),
        "modules": sorted({path.relative_to(ROOT).as_posix() for path in paths if path.is_relative_to(ROOT)}),
    }
    Path(os.environ["TEST_OUTCOME"]).write_text(json.dumps(outcome), encoding="utf-8")
