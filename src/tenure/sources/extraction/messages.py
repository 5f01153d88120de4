"""The messages of a discussion, and the claims that the rules find in them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tenure.model.facts import Evidence
from tenure.model.resources import AGENT, Resource, Section
from tenure.repo.outside import without_home
from tenure.sources.extraction.rules import Claim, Voice, claims_in

_SUBJECT = re.compile(r"[^\n]{10,100}(?<![.?!:])\n\n")
_ERROR = re.compile(r"\b(?:[A-Z]\w{0,60}(?:Error|Exception)|Error|E[A-Z]{4,15}|error TS\d+): [^\n`]{5,200}")


class Message(NamedTuple):
    resource: Resource
    section: Section

    @property
    def voice(self) -> Voice:
        resource, section = self
        if resource.kind == "transcript":
            return "agent" if section.author == AGENT else "user"
        # A commit message that is piped in shows itself by its subject line.
        is_commit = len(resource.sections) == 1 and not section.heading and _SUBJECT.match(section.text)
        is_change = resource.kind in ("pull_request", "commit") or is_commit
        return "author" if is_change and section is resource.sections[0] else "person"

    def evidence(self, claim: Claim) -> list[Evidence]:
        """The discussion, and the place in it."""
        resource, section = self
        cited = [each for each in resource.cited_as[:1] if each.type != "url"]
        if url := section.url or resource.url:
            return [*cited, Evidence("url", url)]
        line = f":{section.line + (0 if section.is_packed else claim.line)}" if section.line else ""
        return [*cited, Evidence("file", without_home(resource.file) + line)] if resource.file else cited

    def pieces(self, longest: int) -> Iterator["Message"]:
        """The message in parts of at most this many characters, cut at a line's or a sentence's end if there is one."""
        text, line, start = self.section.text, self.section.line, 0
        while start < len(text):
            end = start + longest
            breaks = (text.rfind(mark, start + longest // 2, end) + 1 for mark in ("\n\n", "\n", ". ", " "))
            end = next(filter(None, breaks), end) if end < len(text) else end
            yield Message(self.resource, self.section._replace(text=text[start:end], line=line))
            line = line if self.section.is_packed or not line else line + text.count("\n", start, end)
            start = end


def by_rules(messages: Iterable[Message]) -> Iterator[tuple[Message, Claim]]:
    """A fix is told with the error that was pasted before it, by which `recall` will find it; or with its subject."""
    error, resource = "", None
    for message in messages:
        error, resource = error if message.resource is resource else "", message.resource
        text = message.section.text
        errors = [(found.start(), found[0].strip()) for found in _ERROR.finditer(text)]
        line = at = 0
        for claim in claims_in(text, message.voice):
            for _ in range(claim.line - line):
                at = text.index("\n", at) + 1
            line = claim.line
            while errors and errors[0][0] < at:
                error = errors.pop(0)[1]
            subject = resource.title if resource.kind in ("pull_request", "ticket", "commit") else ""
            if claim.kind == "fix" and error and not _ERROR.search(claim.quote):
                subject, error = error, ""
            is_told_with = subject and claim.kind in ("fix", "rejected") and subject not in claim.quote
            yield message, claim._replace(text=f"{subject} \u2014 {claim.quote}") if is_told_with else claim
        error = errors[-1][1] if errors else error
