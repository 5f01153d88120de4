"""`Decision:` and `Deprecates:` lines in a commit's message, which record a fact outright."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tenure.learning.source import ReadBlob, Source, Study
from tenure.model.facts import Fact
from tenure.model.history import Commit, FileChange
from tenure.model.lessons import Lesson

_NAME = "commits.trailers"
_MOST_FILES = 3
_MOST_NAMES = 10

# Compiled on first use: every read imports this module.
_TRAILER = r"(?im)^(decision|deprecates)[ \t]?:[ \t]*(\S.*(?:\n[ \t]+\S.*)*)"
_CODE = r"`[^`]{1,200}`|[\w@$./-][\w@$./:#-]{0,200}(?:\(\w*\))?"
_LEADS_TO = (
    r"(?:[-=]>|→|(?:use|prefer|in favou?r of|(?:replaced|superseded) (?:by|with)|replace with|with|for|by|to)[ :])"
)
_DASHES = "\u2013\u2014-"
_DEPRECATES = (
    rf"(?i)(?P<old>(?:{_CODE})(?:(?:, | and |, and )(?!{_LEADS_TO}|because|since)(?:{_CODE})"
    rf"(?=$|[,.;:]| (?:and |{_LEADS_TO}|because|since|[({_DASHES}])))*)"
    rf"(?:[ ,;.({_DASHES}]{{0,4}}(?<![^ (]){_LEADS_TO} ?(?P<new>{_CODE})(?: instead)?\)?"
    rf"|(?:[-=]>|→) ?(?P<to>{_CODE}))?"
    rf"(?P<rest>$|[.;:,](?: .*)?$| [({_DASHES}].*| (?:because|since|as) .*)"
)


class Deprecated(NamedTuple):
    names: Sequence[str]
    """Empty if it is prose that names nothing."""
    replacement: str | None = None
    why: str | None = None


def parse_deprecates(text: str) -> Deprecated:
    """`old`, `old -> new`, `old, use new`, `old in favour of new` and the like, perhaps with a reason."""
    found = re.match(_DEPRECATES, text[:1000])
    if not found:
        return Deprecated(())
    names = [_bare(name) for name in re.split(r",? and |, ", found["old"])][:_MOST_NAMES]
    new, why = found["new"] or found["to"], found["rest"].strip(f" .;:,(){_DASHES}")
    return Deprecated([name for name in names if name], _bare(new) or None if new else None, why or None)


def _bare(name: str) -> str:
    return name.strip("`").rstrip(".:").removesuffix("()").strip()


def _note(commit: Commit, changes: Sequence[FileChange], read: ReadBlob) -> object:
    said = re.findall(_TRAILER, commit.body) if ":" in commit.body else []
    if not said:
        return None
    paths = [change.path for change in changes if change.path][:100]
    return {"said": [[key.lower(), " ".join(text.split())] for key, text in said], "paths": paths}


def _stamp(study: Study) -> str:
    noted = study.history.stamp(_NAME)
    return noted and f"{noted} {study.history.head_hash} {study.graph.stamp}"


def _learn(study: Study) -> Iterator[Lesson]:
    if not (notes := study.history.notes(_NAME)):
        return
    from dataclasses import replace

    from tenure.learning.commits import messages
    from tenure.learning.commits.code import is_product
    from tenure.learning.reverts.standing import undone

    reverted, lessons = undone(study.history), dict[str, Lesson]()
    for commit, noted in notes:
        paths = [study.history.path_now(path, commit.hash) for path in noted["paths"]]
        own = [path for path in paths if is_product(path) and study.history.blob_at_head(path)]
        ending = reverted.get(commit.hash)
        for key, text in noted["said"]:
            lesson = Lesson(
                kind="decision",
                subject=f"trailer {text}",
                text=text,
                why=messages.reason(commit.body).text or messages.title(commit.subject),
                about=own if len(own) <= _MOST_FILES else (),
                evidence=messages.evidence(commit),
                recorded_at=commit.time,
                valid_to=ending and ending.time,
            )
            if key == "deprecates":
                lesson = replace(lesson, kind="deprecation", text=f"Deprecated: {text}", about=())
            for each in _deprecations(study, lesson, text, paths) if key == "deprecates" else [lesson]:
                # A repeat, as a cherry-pick makes, does not move the date.
                if (
                    each.id not in lessons
                    or lessons[each.id].valid_to
                    or each.replacement != lessons[each.id].replacement
                ):
                    lessons[each.id] = each
    yield from lessons.values()


def _deprecations(study: Study, lesson: Lesson, text: str, paths: Sequence[str]) -> Iterator[Lesson]:
    from dataclasses import replace

    names, new, why = parse_deprecates(text)
    if not names:
        yield lesson
    for name in names:
        old, is_clear = _resolved(study, name, paths)
        yield replace(
            lesson,
            subject=old,
            text=f"{name} is deprecated" + (f"; use {new}" if new else ""),
            why=why or lesson.why,
            about=[old],
            replacement=new and _resolved(study, new, paths)[0],
            proposed=not is_clear,
        )


def is_outright(fact: Fact) -> bool:
    """Whether a learned fact has the words that `_deprecations` gives. No inferred one has."""
    return fact.kind == "deprecation" and re.fullmatch(r"\S+ is deprecated(?:; use .+)?", fact.text) is not None


def _resolved(study: Study, name: str, paths: Sequence[str]) -> tuple[str, bool]:
    """A symbol's id, or else the name as written; and whether it is clear what the name means."""
    bare, bracket, parameter = name.partition("(")
    found = [] if bare in study.graph.packages() else study.graph.find(bare)
    for some in (found, [each for each in found if not each.is_test], [each for each in found if each.path in paths]):
        if len(some) == 1:
            return some[0].id + bracket + parameter, True
    return name, not found


SOURCE = Source(_stamp, _learn, _note)
