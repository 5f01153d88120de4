"""What `git log` and `git show` print."""

import re
from collections.abc import Iterator

from tenure.model.facts import Evidence
from tenure.model.resources import Resource, Section
from tenure.sources.content import Content

_COMMIT = re.compile(r"(?m)^commit ([0-9a-f]{40,64})\b.*\n(?:\w+: .*\n)*\n((?:(?: {4}.*)?(?:\n|\Z))+)")


def read(content: Content) -> Iterator[Resource]:
    for match in _COMMIT.finditer(content.text):
        subject, _, body = re.sub(r"(?m)^ {4}", "", match[2]).partition("\n\n")
        yield Resource(
            name=f"commit:{match[1]}",
            kind="commit",
            title=" ".join(subject.split()),
            cited_as=[Evidence("commit", match[1])],
            sections=[Section(body.strip("\n") or subject)],
        )
