"""Design tokens, from W3C token files and CSS custom properties, as conventions."""

import os
import re
from collections.abc import Iterable
from hashlib import blake2b
from typing import TYPE_CHECKING

from tenure.graph import Graph
from tenure.graph.parts import ASIDE
from tenure.learning.source import Source, Study
from tenure.model.facts import Fact
from tenure.model.lessons import Lesson
from tenure.repo import files
from tenure.repo.project import Project

if TYPE_CHECKING:
    from tenure.learning.tokens.literals import HardCoded

STYLE_SHEETS = (".css", ".scss", ".less", ".pcss")
_MAY_DEFINE = (*STYLE_SHEETS, ".json", ".tokens")
_MAY_USE = (*STYLE_SHEETS, ".sass", ".vue", ".svelte", ".astro", ".html", ".jsx", ".tsx", ".js", ".ts", ".mjs")
_OF_DESIGN = ("token", "design", "theme", "style", "color", "colour", "brand")
_NOT_WRITTEN_BY_HAND = r"\.min\.|(?:^|/)(?:tests?|__tests__|dist|build|coverage)/"
_HOLDS_TOKENS = r"(?i)(?:^|/)[^/]*(?:tokens?|theme|palette|tailwind\.config)[^/]*\.m?[jt]s$"


def _is_own(path: str) -> bool:
    return not (ASIDE.search(path) or re.search(_NOT_WRITTEN_BY_HAND, path))


def _candidates(graph: Graph) -> list[str]:
    paths = [path for path in graph.listing.paths if path.lower().endswith(_MAY_DEFINE)]
    paths = [path for path in paths if path[-5:].lower() != ".json" or any(word in path.lower() for word in _OF_DESIGN)]
    return sorted(filter(_is_own, paths))


def _stamp(study: Study) -> str:
    stamps = files.stamps(study.project, _candidates(study.graph))
    head = study.history.head if stamps else None
    # A file that is too new to have a stamp is read each time.
    parts = [f"{head.hash} {len(study.history.gaps)}" if head else ""]
    parts += [f"{path} {stamp or os.urandom(4).hex()}" for path, stamp in stamps.items()]
    return blake2b("\n".join(parts).encode(errors="replace"), digest_size=8).hexdigest()


def _learn(study: Study) -> Iterable[Lesson]:
    if not (paths := _candidates(study.graph)):
        return ()
    from tenure.learning.tokens.lessons import lessons

    return lessons(study, paths)


SOURCE = Source(_stamp, _learn)


def token_files(project: Project, graph: Graph) -> list[str]:
    """Those that define tokens, the fullest first."""
    from tenure.learning.tokens.lessons import defined_in

    found = defined_in(project, _candidates(graph), lambda message: None)
    return sorted(found, key=lambda path: -len(found[path][1]))


def bears_on(path: str) -> bool:
    """Whether a file may hold a value that ought to be a token."""
    return path.endswith(_MAY_USE) and _is_own(path) and not Graph.is_test(path) and not re.search(_HOLDS_TOKENS, path)


def hard_coded(facts: Iterable[Fact], path: str, text: str) -> list["HardCoded"]:
    """The values in a file's text for which one of these facts gives a token."""
    from tenure.learning.tokens.literals import hard_coded

    return hard_coded(facts, path, text, is_style_sheet=path.endswith((*STYLE_SHEETS, ".sass")))
