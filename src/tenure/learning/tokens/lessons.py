"""One convention for each file of tokens, which a brief may give, and one for each token, which `check` enforces."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from tenure.languages.decoding import decoded
from tenure.learning.source import Study
from tenure.learning.tokens.definitions import Token, TokenFile, custom_properties
from tenure.memory.scopes import enclosing
from tenure.model.errors import ProjectError
from tenure.model.facts import Evidence, Fact, plain
from tenure.model.history import Commit
from tenure.model.lessons import LEARNED, Lesson
from tenure.repo import files, refs
from tenure.repo.project import Project

MOST_TOKENS = 2_000
_EXAMPLES = 3
_MOST_VERSIONS = 100
_RELEASED = re.compile(rb"/\*![^/]{0,200}\bv?\d+\.\d+\.\d+")
"""The banner of a library's release: the style sheet is a copy, and its properties are not the project's choice."""
_BANNER = 1_000
_STATED = re.compile(r"The design token (.+) stands for (.+)\.")


def stated_token(fact: Fact) -> tuple[str, str] | None:
    """The name and the value, if the fact is that of one token."""
    found = _STATED.fullmatch(fact.text) if fact.origin == LEARNED and fact.kind == "convention" else None
    return (found[1], found[2]) if found else None


def lessons(study: Study, paths: Sequence[str]) -> Iterator[Lesson]:
    defined = defined_in(study.project, paths, study.warn)
    listed = set(study.graph.listing.paths)
    packages = {
        path: next(filter(lambda at: not at or f"{at}/package.json" in listed, enclosing(path))) for path in defined
    }
    room, taken = MOST_TOKENS, set[str]()
    for path, (blob, tokens) in defined.items():
        commit = study.history.last_commit(path) if study.history.blob_at_head(path) == blob else None
        cited = [Evidence("commit", commit.hash)] if commit else []
        # One package's tokens are usually there for all; where several have their own, they are not.
        scope = [packages[path]] if packages[path] and len(set(packages.values())) > 1 else []
        live = [token for token in tokens if token.deprecation is None]
        examples = ", ".join(token.name for token in sorted(live, key=lambda token: "var(" in token.value)[:_EXAMPLES])
        whole = Lesson(
            kind="convention",
            subject=f"design tokens in {path}",
            text=f"Styles take their values from the design tokens in {path}, and do not hard-code them. "
            f"It has {len(live):,}, such as {examples}.",
            scope=scope,
            evidence=[*cited, Evidence("file", path)],
            recorded_at=commit.time if commit else refs.modified_at(study.project, path),
        )
        if live:
            yield whole
        if len(tokens) > room:
            study.warn(f"Only the first {MOST_TOKENS:,} design tokens are checked: not all of those in {path}.")
        since = _unchanged_since(study, path) if commit else {}
        for token in tokens[:room]:
            subject = " ".join(["design token", token.name, *scope])
            if subject not in taken:
                taken.add(subject)
                own = replace(whole, subject=subject, background=True)
                if first := since.get(token.line):
                    own = replace(own, recorded_at=first.time)
                origin = [Evidence("commit", first.hash)] if first else cited
                yield _of_token(token, replace(own, evidence=[*origin, Evidence("file", f"{path}:{token.line}")]))
        room = max(room - len(tokens), 0)


def _unchanged_since(study: Study, path: str) -> dict[int, Commit]:
    """For each line of a committed file, the commit since which the file has had it, however it was indented."""
    found: dict[int, Commit] = {}
    waiting = dict(enumerate(_lines(study.history.blob(study.history.blob_at_head(path))), 1))
    for version in reversed(study.history.versions(path)[-_MOST_VERSIONS:]):
        had = set(_lines(study.history.blob(version.blob))) if version.blob and waiting else set()
        waiting = {number: line for number, line in waiting.items() if line in had}
        found |= dict.fromkeys(waiting, version.commit)
    return found


def _lines(content: bytes | None) -> list[bytes]:
    return [line.strip().rstrip(b",") for line in (content or b"").splitlines()]


def _of_token(token: Token, lesson: Lesson) -> Lesson:
    if token.deprecation is None:
        text = f"The design token {token.name} stands for {token.value}."
        return replace(lesson, text=text, why=token.description[:300] or None)
    text = f"The design token {token.name} is deprecated. {token.deprecation[:300]}".strip()
    return replace(lesson, kind="deprecation", text=text, about=[token.name], background=False)


def defined_in(
    project: Project, paths: Sequence[str], warn: Callable[[str], None]
) -> dict[str, tuple[str, list[Token]]]:
    """The blob id and the tokens of each file that has any."""
    found: dict[str, tuple[str, list[Token]]] = {}
    token_files: dict[str, tuple[str, TokenFile]] = {}
    for path in paths:
        content = files.readable(project, path) or b""
        if path.lower().endswith((".json", ".tokens")):
            try:
                token_files[path] = files.blob_id(content), TokenFile(content)
            except ProjectError as error:
                warn(f"The design tokens in {path} were not read: {error.problem}.")
        elif b"--" in content and not _RELEASED.search(content[:_BANNER]):
            found[path] = files.blob_id(content), custom_properties(decoded(content))
    known = {name: node for _, file in token_files.values() for name, node in file.nodes.items()}
    found |= {path: (blob, list(file.tokens(known))) for path, (blob, file) in token_files.items()}
    for path, (_, file) in token_files.items():
        if file.unread:
            warn(
                f"The design token {plain(file.unread[0], 80)} in {path} is not a number with a unit, and was left out."
            )
    return {path: each for path, each in found.items() if each[1]}
