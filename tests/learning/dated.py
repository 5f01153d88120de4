"""Commits on given days, and the facts that are learned from them."""

import os
from unittest.mock import patch

from tenure import Tenure


def on(day):
    """While it is open, commits are made at noon of that day."""
    return patch.dict(os.environ, dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00Z"))


def learned(root, *kinds):
    warnings = []
    facts = [fact for fact in Tenure(root, warn=warnings.append).export_facts() if fact["kind"] in kinds]
    assert warnings == []
    return sorted(facts, key=lambda fact: (fact["valid_from"], fact["text"]))


def cited(fact):
    return [f"{each['type']}:{each['ref']}" for each in fact["evidence"]]
