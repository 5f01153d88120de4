"""Turn what a caller said into an event, tied to the code and the manifests. This may be slow, so it holds no lock."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from tenure.memory import codec
from tenure.memory.anchors import looks_like_code
from tenure.memory.base import Base
from tenure.memory.dates import parse_time
from tenure.memory.evidence import citations, citations_in, distinct
from tenure.memory.projector import spoken
from tenure.memory.reader import Memory
from tenure.memory.scopes import fixed_folder
from tenure.memory.sentences import Migration, migration_in
from tenure.memory.vocabulary import tidy_topic
from tenure.model.errors import InvalidInputError, NameLookupError
from tenure.model.events import PACKAGE, Anchor, Citation, Event, StoredRule, new_id
from tenure.model.facts import plain
from tenure.model.secrets import REDACTED, redact
from tenure.model.times import clock
from tenure.repo import refs

_MOST_CITED_IN_TEXT = 20


@dataclass(frozen=True)
class Proposal:
    """Makes a statement one that was extracted: it counts, and leaves this clone, only once it is confirmed."""

    id: str
    quote: str


@dataclass(frozen=True, kw_only=True)
class Statement:
    """What a caller wants remembered, as they put it."""

    text: str
    kind: str | None = None
    topic: str | None = None
    value: str | None = None
    why: str | None = None
    about: Sequence[str] = ()
    scope: Sequence[str] = ()
    evidence: Sequence[str] = ()
    since: str | None = None
    supersedes: Sequence[str] = ()
    replacement: str | None = None
    pattern: str | None = None
    depends_on: Sequence[str] = ()
    then: str | None = None
    when: str | None = None
    personal: bool = False
    base: str | None = None
    """The followed base that it is meant for."""
    proposal: Proposal | None = None


class Draft:
    def __init__(self, memory: Memory, statement: Statement) -> None:
        self.memory = memory
        self.statement = statement
        self.base: Base = memory.personal if statement.personal else memory.project
        if statement.base:
            self.base = memory.followed_as(statement.base)
        self.notices: list[str] = []
        _refuse_incomplete(statement)
        self.event = codec.checked(self._as_stated())
        if REDACTED in self.event.packed() and REDACTED not in repr(statement):
            self.notices.append("A secret was redacted before anything was stored.")
        self.migration = self._migration()
        """The replacement that the statement announces, by its fields or its words."""
        self._tie_to_code()
        self._tie_to_packages()

    def _as_stated(self) -> Event:
        said = self.statement
        rule = StoredRule(then=said.then or "")
        if said.when:
            rule["when"] = said.when
        has_value = bool(said.value or said.then)
        event = Event(
            id=new_id(),
            type="remember",
            recorded_at=clock(),
            kind=said.kind or ("deprecation" if said.replacement else "decision" if has_value else "note"),
            text=said.text,
            why=said.why,
            topic=said.topic,
            value=said.value,
            about=said.about,
            replacement=said.replacement,
            pattern=said.pattern,
            scope=list(dict.fromkeys(self._relative(glob.strip()) for glob in said.scope)),
            depends_on=said.depends_on,
            rules=[rule] if said.then else [],
            valid_from=parse_time(said.since, "since") if said.since else None,
            evidence=cited(self.memory, said.evidence),
        )
        if said.proposal:
            event = replace(event, id=said.proposal.id, quote=said.proposal.quote, proposed=True, origin="extracted")
        # Redaction comes first: a secret in lower case would no longer be recognised.
        event = codec.checked(event)
        mentioned = citations_in(f"{event.text}\n{event.why or ''}")[:_MOST_CITED_IN_TEXT]
        in_text = [each for citation in mentioned if (each := _completed(self.memory, citation))]
        return replace(
            event,
            topic=topic_name(self.base, event.topic) if event.topic else None,
            evidence=distinct([*event.evidence, *in_text])[: codec.MOST_ITEMS],
        )

    def _relative(self, glob: str) -> str:
        code = self.memory.code
        glob = "**" if glob == str(code.project.root) else glob.removeprefix(f"{code.project.root}{os.sep}")
        glob = glob.replace("\\", "/").removeprefix("./")
        # A leading slash may mean the project's root, as it does in .gitignore.
        folder = fixed_folder(glob).strip("/")
        is_missing = folder not in ("", ".") and not code.path(folder)
        if ".." in glob.split("/") or re.match(r"!|~|[A-Za-z]:/", glob) or (is_missing and glob.startswith("/")):
            raise InvalidInputError(
                f"The scope {glob!r} does not name a part of the project.", "Give a glob from its root, such as api/**."
            )
        if is_missing and self.base.project:
            self.notices.append(f"The scope names {plain(redact(folder))}, which the project does not have yet.")
        return glob

    def _migration(self) -> Migration | None:
        event, said = self.event, self.statement
        if event.kind == "deprecation" and event.about and event.replacement:
            return Migration(event.about[0], event.replacement, None, None, "")
        found = None if event.kind in ("rejected", "fix") else migration_in(event.text or "")
        if found and found.when and not said.since:
            event.valid_from = parse_time(found.when, "text")
        if found:
            event.why = event.why or found.why
        return found

    def as_deprecation(self) -> Event:
        """The event, with the fields that its sentence implies where the caller left them open."""
        event, migration = self.event, self.migration
        if not migration or self.statement.kind not in (None, "deprecation"):
            return event
        replacement = event.replacement or migration.new or None
        if self.statement.about:
            key = self.base.vocabulary.key
            is_about_old = {key(spoken(name)) for name in event.about} == {key(migration.old)}
            return replace(event, kind="deprecation", replacement=replacement) if is_about_old else event
        old, anchor = self._old
        return replace(
            event, kind="deprecation", about=[old], anchors=[anchor] if anchor else [], replacement=replacement
        )

    def _tie_to_code(self) -> None:
        event, code = self.event, self.memory.code
        self._old: tuple[str, Anchor | None] = (self.migration.old if self.migration else "", None)
        if not self.base.project and not (self.base.host and code.is_known):
            return  # Such memory is read in many projects.
        must_exist = event.kind not in ("deprecation", "rejected")
        resolved = [self._resolve(name, must_exist) for name in event.about]
        event.about = list(dict.fromkeys(name for name, _ in resolved))
        event.anchors = list({anchor["name"]: anchor for _, anchor in resolved if anchor}.values())
        for name, anchor in resolved:
            if anchor or " " in name or self._package(name) or name in code.graph().packages():
                continue
            # What is deprecated or rejected may well be gone, so only a likely slip is worth a word.
            if (offer := code.offer(name)) or (must_exist and not self.migration):
                self.notices.append(f"{plain(name)} is not in the code, so the fact is not tied to it.{offer}")
        # A name in a sentence is only a guess at a symbol, so it is never refused.
        with suppress(NameLookupError):
            old = self._old[0]
            if not event.about and (looks_like_code(old) or f"{old}()" in (event.text or "")):
                self._old = self._resolve(old, False)
        with suppress(NameLookupError):
            if event.replacement and "::" in event.replacement:
                event.replacement = code.resolve(event.replacement, must_exist=False)[0]

    def _resolve(self, name: str, must_exist: bool) -> tuple[str, Anchor | None]:
        package = None if "::" in name else self._package(name)
        return (package, None) if package else self.memory.code.resolve(name, must_exist=must_exist)

    def _package(self, name: str) -> str | None:
        could_be = self.base.project and re.fullmatch(r"@?[A-Za-z][\w./-]*", name)
        return self.base.packages().named(self.base.vocabulary.spellings(name)) if could_be else None

    def _tie_to_packages(self) -> None:
        event = self.event
        event.depends_on = list(dict.fromkeys(map(self._dependency, event.depends_on)))
        names = [topic.removeprefix(PACKAGE) for topic in event.depends_on if topic.startswith(PACKAGE)]
        if event.value and event.kind not in ("deprecation", "rejected"):
            own = self._package(event.value)
            names += [own] if own else [name for name in event.about if self._package(name) == name]
        event.packages = {name: self.base.packages().versions.get(name) for name in names}

    def _dependency(self, written: str) -> str:
        if written.lower().startswith(PACKAGE):
            if not self.base.project:
                if self.base.is_personal:
                    raise InvalidInputError(
                        "A personal fact cannot depend on one project's package.", "Leave out `personal`."
                    )
                raise InvalidInputError("A fact on a server cannot depend on a package.", "Name a topic instead.")
            name = written[len(PACKAGE) :].strip()
            if not (package := self._package(name)):
                raise InvalidInputError(f"No manifest declares {name}.", "Name one of the project's dependencies.")
            return PACKAGE + package
        topic = topic_name(self.base, written)
        if not self.base.keyed((f"gives:{key}" for key in self.base.topics().members(topic)), limit=1):
            if package := self._package(written):
                return PACKAGE + package
            self.notices.append(f"The topic {topic} has no value yet; this fact follows it once it has one.")
        return topic


def _refuse_incomplete(said: Statement) -> None:
    if said.base and said.personal:
        raise InvalidInputError("A fact is either personal or a followed base's.", "Leave out `personal` or `base`.")
    if said.when and not said.then:
        raise InvalidInputError("`when` needs `then`.", "Give the value that the fact takes in that case.")
    if said.then and not (said.depends_on and said.topic):
        raise InvalidInputError(
            "`then` needs `topic` and `depends_on`.", "It is this topic's value once that one changes."
        )


def topic_name(base: Base, written: str) -> str:
    """A topic in the spelling that is already in use, if there is one."""
    topics = base.topics()
    topic = topics.name(tidy_topic(written))
    if not re.search(r"\w", topic) or topic.startswith(PACKAGE):
        raise InvalidInputError(f"{written!r} cannot be a topic.", "Name it in words, such as http.client.")
    known = base.keyed([f"topic:{topics.key(topic)}"], limit=1)
    return known[0].fact.topic or topic if known else topic


def cited(memory: Memory, references: Sequence[str]) -> list[Citation]:
    """The evidence that a caller gave, each commit by its full hash."""
    if len(references) > codec.MOST_ITEMS or any(len(each) > 2 * codec.LONGEST_NAME for each in references):
        raise InvalidInputError(
            f"`evidence` is limited to {codec.MOST_ITEMS} references of {2 * codec.LONGEST_NAME:,} characters."
        )
    found = []
    for written in filter(str.strip, references):
        path = memory.code.path(written.strip())
        for citation in [Citation(type="file", ref=path)] if path else citations(written):
            complete = _completed(memory, citation)
            if not complete:
                where = "This repository" if memory.code.project.has_tree else "A server"
                raise InvalidInputError(f"{where} has no commit {citation['ref']}.", "Check it, or give the full hash.")
            found.append(complete)
    return distinct(found)


def _completed(memory: Memory, citation: Citation) -> Citation | None:
    ref = citation["ref"]
    if citation["type"] == "file":
        path, line = re.fullmatch(r"(?s)(.*?)(:\d+(?:-\d+)?)?", ref).groups("")  # type: ignore[union-attr]
        return Citation(type="file", ref=(memory.code.path(path) or path.replace("\\", "/")) + line)
    if citation["type"] != "commit":
        return citation
    if re.fullmatch(r"[0-9a-fA-F]{40}|[0-9a-fA-F]{64}", ref):
        return Citation(type="commit", ref=ref.lower())
    commit = refs.find_commit(memory.code.project, ref)
    return Citation(type="commit", ref=commit[0]) if commit else None
