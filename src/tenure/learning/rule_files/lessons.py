"""A lesson for each rule, dated by the commit that brought in its words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tenure.learning.rule_files.files import RuleFile, decoded
from tenure.learning.rule_files.headings import Headings, with_condition
from tenure.learning.rule_files.rules import rules_in
from tenure.learning.source import History, Study
from tenure.memory.scopes import scope_key
from tenure.model.facts import Evidence
from tenure.model.history import Commit
from tenure.model.lessons import Lesson, cited
from tenure.repo.refs import modified_at

_MOST_VERSIONS = 200


def lessons(study: Study, files: Sequence[RuleFile]) -> Iterable[Lesson]:
    found: dict[str, Lesson] = {}
    headings = Headings(study.graph.listing.paths)
    for file in files:
        rules = list(rules_in(file.text))
        commits = introductions(study.history, file.path, [rule.quote for rule in rules])
        for rule in rules:
            commit, words = commits.get(rule.quote), _words(rule.text) + "".join(re.findall(r"[=<>!&|]", rule.text))
            subject = f"rule{words}{' '.join(scope_key(file.scope))}"
            evidence = [Evidence("file", f"{file.path}:{rule.line}")]
            # A file's own globs say more than a heading can. Neither that nor a condition changes a rule's id.
            is_by_folder = scope_key(file.scope) in ((), (file.folder,))
            scope = (headings.scope(rule, file.folder) if is_by_folder else ()) or file.scope
            text = with_condition(rule)
            if same := found.get(subject) or found.get(f"rule{words}"):
                both = tuple(dict.fromkeys([*same.scope, *scope])) if same.scope and scope else ()
                text = same.text if _words(same.text) in (_words(text), _words(rule.text)) else rule.text
                found[same.subject] = replace(same, text=text, scope=both, evidence=[*same.evidence, *evidence])
                continue
            found[subject] = Lesson(
                kind="convention",
                subject=subject,
                text=text,
                scope=scope,
                evidence=[*evidence, *cited(commit)],
                recorded_at=commit.time if commit else modified_at(study.project, file.path),
                # An agent starts with its unscoped rules loaded, and gets a scoped one late if at all.
                background=not (file.scope and rule.is_firm),
            )
    return found.values()


def introductions(history: History, path: str, quotes: Iterable[str]) -> dict[str, Commit]:
    """For each quote, the commit since which the file has had its words. None for one that is not committed."""
    versions = [(each.commit, each.blob) for each in history.versions(path)[-_MOST_VERSIONS:] if each.blob]
    if (not versions or versions[-1][1] != history.blob_at_head(path)) and (last := history.last_commit(path)):
        versions.append((last, history.blob_at_head(path)))
    waiting = {quote: _words(quote) for quote in quotes}
    found: dict[str, Commit] = {}
    for commit, blob in reversed(versions):
        text = _words(decoded(history.blob(blob) or b"")) if waiting else ""
        # The versions of two branches lie between each other, so one that lacks the words does not end the search.
        found |= {quote: commit for quote, words in waiting.items() if words in text}
        waiting = {quote: words for quote, words in waiting.items() if quote in found}
    return found


def _words(text: str) -> str:
    return " {} ".format(" ".join(re.findall(r"\w+", text.casefold())))
