"""Findings as text, as GitHub annotations, and as SARIF."""

import json
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from tenure.checks.allowance import RULES
from tenure.model.facts import printable
from tenure.model.findings import Finding
from tenure.model.version import __version__

_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_IN_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_DATA | str.maketrans({":": "%3A", ",": "%2C"})


def text_line(finding: Finding) -> str:
    place = _place(finding)
    return printable(f"{place}: " * bool(place) + f"{finding.level} {finding.rule}: {finding.message}")


def text_lines(findings: Sequence[Finding]) -> Iterator[str]:
    """Findings that say the same are one line, with their other places after it."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.level, finding.rule, finding.message), []).append(finding)
    for first, *others in groups.values():
        yield text_line(first)
        if others:
            yield printable(f"  also at {', '.join(map(_place, others))}")


def _place(finding: Finding) -> str:
    return ":".join(str(part) for part in (finding.path, finding.line) if part)


def annotation(finding: Finding) -> str:
    """A workflow command, which GitHub Actions shows on the line that it names."""
    properties = {"file": finding.path, "line": finding.line, "title": f"Tenure: {finding.rule}"}
    listed = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items() if value)
    return f"::{'notice' if finding.level == 'note' else finding.level} {listed}::{finding.message.translate(_IN_DATA)}"


def sarif(findings: Sequence[Finding]) -> str:
    rules = [
        {"id": id, "shortDescription": {"text": text}, "fullDescription": {"text": text}, "help": {"text": text}}
        for id, text in RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "Tenure", "version": __version__, "rules": rules}},
        "results": list(map(_result, findings)),
    }
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _result(finding: Finding) -> dict[str, Any]:
    # In a message, `[a](b)` would be a link and `{0}` a placeholder.
    text = finding.message.replace("](", "] (").replace("{", "{{").replace("}", "}}")
    place = {"artifactLocation": {"uri": quote(finding.path or ".")}, "region": {"startLine": finding.line or 1}}
    return {
        "ruleId": finding.rule,
        "level": finding.level,
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
        "properties": {"fact": finding.fact},
    }
