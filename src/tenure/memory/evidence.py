"""Read references to commits, pull requests, tickets, files and pages, as people write them."""

import re
from collections.abc import Iterable

from tenure.model.errors import InvalidInputError
from tenure.model.events import Citation
from tenure.model.facts import EVIDENCE_TYPES
from tenure.model.regex import regex

_URL = r"https?://[^\s<>\"'`]*[^\s<>\"'`.,;:!?)\]]"
_PR = r"(?i:\b(?:PR|MR|pull request|merge request)[ -]?[#!]?)(\d+)\b"
_TICKET = r"[A-Z][A-Z0-9]{1,9}-\d+"
_ISSUE = r"(?i:\b(?:issue|ticket|bug) ?)(#\d+)"
# These look like tickets, and are not.
_STANDARDS = (
    r"(?:UTF|SHA|ISO|RFC|PEP|AES|RSA|CRC|MD|HTTP|TLS|SSL|ECMA|ES|IEEE|UCS|GPT|BSD|GPL|AGPL|LGPL|UTC|GMT|PR|MR|X86)-"
)
IN_TEXT = regex(
    rf"({_URL})|{_PR}|{_ISSUE}|(?:(?<=\()|(?<=[Ss]ee ))#(\d+)\b|(?<![\w/-])(?!{_STANDARDS})({_TICKET})(?![\w-]|\.\d)"
    r"|(?i:\bcommit )([0-9a-f]{7,64})\b"
)
_TYPES_IN_TEXT = ("url", "pr", "ticket", "pr", "ticket", "commit")
_WHOLE = (
    ("url", r"([a-z][a-z0-9+.-]*://\S+)"),
    ("pr", _PR),
    ("pr", r"[#!]?(\d{1,6})"),
    ("pr", r"([\w.-]+/[\w.-]+#\d+)"),
    ("ticket", _ISSUE),
    ("ticket", rf"(?i:(?:issue|ticket) )?({_TICKET})"),
    ("commit", r"(?i:commit )?([0-9a-fA-F]{7,64}|HEAD(?:[~^]\d*)*)"),
    ("file", r"(\S*[./\\]\S+|[^\s:]+:\d+|[A-Z]\w*file)"),
)


def citations_in(text: str) -> list[Citation]:
    """The references that a sentence makes."""
    found = ((match, match.lastindex or 1) for match in IN_TEXT.finditer(text))
    return distinct(Citation(type=_TYPES_IN_TEXT[group - 1], ref=match[group]) for match, group in found)


def citations(written: str) -> list[Citation]:
    """What one `evidence` argument names: usually one thing, but `PR #412, ENG-318` is two."""
    kind, _, ref = written.strip().partition(":")
    if kind.lower() in EVIDENCE_TYPES and ref.strip():
        return [Citation(type=kind.lower(), ref=ref.strip().lstrip("#!") if kind.lower() == "pr" else ref.strip())]
    for kind, shape in _WHOLE:
        if match := re.fullmatch(shape, written.strip()):
            return [Citation(type=kind, ref=match[1])]
    if found := citations_in(written):
        return found
    raise InvalidInputError(
        f"Cannot tell what kind of evidence {written!r} is.",
        f"Give a commit, #412, ENG-318, a path or a URL, or write TYPE:REF with one of {', '.join(EVIDENCE_TYPES)}.",
    )


def distinct(cited: Iterable[Citation]) -> list[Citation]:
    return list({(each["type"], each["ref"]): each for each in cited}.values())
