"""A program that was written against a release keeps working."""

import runpy
from pathlib import Path

import pytest

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "pin_interface.py"))
PINNED = set(SCRIPT["PINNED"].read_text(encoding="utf-8").splitlines())


@pytest.fixture(scope="module")
def present():
    return SCRIPT["promises"]()


def test_nothing_that_was_released_has_gone_or_needs_more(present):
    assert sorted(line for line in PINNED if not SCRIPT["holds"](line, present)) == []


def test_what_is_new_is_pinned_too(present):
    assert sorted(present - PINNED) == [], "Run `make reference`."


def test_a_new_required_argument_would_be_a_break():
    holds = SCRIPT["holds"]
    assert holds("tool search needs only query", {"tool search needs only"})
    assert not holds("tool search needs only query", {"tool search needs only limit query"})
    assert not holds("tool search needs only query", set())
