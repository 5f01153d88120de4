"""Make a resource safe to store: no secret, and nothing that is not text."""

import re
from dataclasses import replace
from itertools import islice

from tenure.model.facts import Evidence
from tenure.model.resources import Resource
from tenure.model.secrets import redact
from tenure.sources.formats.fields import time_of

_NOT_TEXT = re.compile("[\0\ud800-\udfff]|\x1b\\[[\\d;]{0,30}m")
"""With the codes that colour a terminal's text, which could hide a secret from redaction."""
_LONGEST_LABEL = 1_000


def clean_text(text: str) -> str:
    return redact(_NOT_TEXT.sub("", text), keep_lines=True)


def clean(resource: Resource) -> Resource:
    """The resource with the same id, and without its empty sections."""
    sections = [each._replace(text=each.text.replace("\r\n", "\n")) for each in resource.sections]
    written = {label for each in sections for label in (each.heading, each.url, each.author)}
    written |= {resource.name, resource.title, resource.url, resource.file, resource.state}
    written |= {each.ref for each in (*resource.cited_as, *resource.links)}
    labels = {label: label and clean_text(label)[:_LONGEST_LABEL] for label in written}
    # The sections are redacted as one text, since a key may run from one page or paragraph into the next.
    lines = iter(clean_text("\n".join(each.text for each in sections)).split("\n"))
    sections = [
        each._replace(
            text="\n".join(islice(lines, each.text.count("\n") + 1)),
            heading=labels[each.heading] or "",
            url=labels[each.url],
            author=labels[each.author],
            time=time_of(each.time),
        )
        for each in sections
    ]
    cited_as, links = (
        [Evidence(each.type, labels[each.ref] or "") for each in listed]
        for listed in (resource.cited_as, resource.links)
    )
    return replace(
        resource,
        key=resource.id,
        name=labels[resource.name] or "",
        title=labels[resource.title] or "",
        url=labels[resource.url],
        file=labels[resource.file],
        state=labels[resource.state],
        time=time_of(resource.time),
        closed_at=time_of(resource.closed_at),
        cited_as=cited_as,
        links=links,
        sections=[each for each in sections if each.text.strip()],
    )
