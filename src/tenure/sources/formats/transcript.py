"""A coding agent's transcript: what the user and the agent said, without the tools' output."""

import re

from tenure.model.facts import Evidence
from tenure.model.resources import AGENT, Resource, Section
from tenure.model.secrets import redact
from tenure.sessions.transcripts import read_transcript
from tenure.sources.content import Content
from tenure.sources.formats.fields import time_of

_LONGEST_TITLE = 100


def read(content: Content) -> Resource | None:
    turns = [turn for turn in read_transcript(content.text) if turn.role in ("user", AGENT)]
    if not turns:
        return None
    session = re.search(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=\.\w+$)", content.name)
    sections = [Section(x.text, line=x.line, author=x.role, time=time_of(x.time), is_packed=True) for x in turns]
    return Resource(
        name=content.name,
        file=content.name,
        kind="transcript",
        # A secret that is cut in two would no longer be recognised.
        title=" ".join(redact(turns[0].text).split())[:_LONGEST_TITLE],
        time=sections[-1].time,
        cited_as=[Evidence("session", session[0])] if session else [],
        sections=sections,
    )
