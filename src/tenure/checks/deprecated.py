"""Uses of what is deprecated, and of packages that were rejected."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from tenure.checks.boundaries import closed_parts
from tenure.checks.diff import Diff
from tenure.checks.enforced import applies
from tenure.checks.inspection import Hit, Inspection
from tenure.checks.own_uses import OwnUses
from tenure.graph import Graph
from tenure.languages.manifests import manifest_language
from tenure.learning.deprecations.uses import Use, Uses
from tenure.model.facts import Fact, plain
from tenure.model.findings import Finding, Level
from tenure.model.lessons import LEARNED
from tenure.model.manifest import package_key


def deprecated_uses(inspection: Inspection) -> Iterator[Hit]:
    diff = inspection.diff
    facts = _facts(inspection)
    paths = inspection.paths(diff.graph.is_source) if facts else []
    if not paths:
        return
    uses, own = Uses(diff.graph, diff.project), OwnUses(diff, facts)
    for fact in facts:
        found = (use for use in uses.of(fact, paths) if _is_likely(diff.graph, use))
        by_file = (list(group) for _, group in groupby(found, lambda use: use.path))
        hits = [hit for group in by_file for hit in _in_file(inspection, fact, group, own)]
        # "We tried X" about a package that is in use says where the attempt was made, not what it brought in.
        if fact.kind == "deprecation" or fact.scope or (hits and _is_coming_back(inspection, uses, fact, hits)):
            yield from hits


def _facts(inspection: Inspection) -> list[Fact]:
    """Written ones first: where a learned one says the same, the finding is theirs."""
    graph, found = inspection.diff.graph, []
    for fact in inspection.enforced.bans:
        closed = closed_parts(fact, graph)
        names = [name for name in fact.about if name not in closed]
        if fact.kind == "rejected":
            names = [name for name in names if fact.origin != LEARNED and not fact.pattern and graph.importers_of(name)]
        if names and fact.kind in ("deprecation", "rejected"):
            found.append(replace(fact, about=names))
    return sorted(found, key=lambda fact: fact.origin == LEARNED)


def _is_coming_back(inspection: Inspection, uses: Uses, fact: Fact, hits: list[Hit]) -> bool:
    reported = {hit.finding.path for hit in hits}
    return all(hit.is_new for hit in hits) and all(use.path in reported for use in uses.of(fact))


def _in_file(inspection: Inspection, fact: Fact, uses: Sequence[Use], own: OwnUses) -> Iterator[Hit]:
    """An import is a finding only if it does not merely serve uses that are old, or allowed, or already reported."""
    path, diff = uses[0].path, inspection.diff
    hits = {
        use: Hit(_finding(inspection, fact, use), _is_new(inspection, fact, use))
        for use in uses
        if not own.has(fact, use)
    }
    import_lines = {use.line for use in uses if use.kind == "imports"}
    served = [use for use in uses if use.line not in import_lines]
    fresh = [hits[use].finding for use in served if use in hits and hits[use].is_new]
    # If the uses have not changed, a new import has made them mean something else.
    is_rebound = not fresh and any(
        f"\n{diff.line(path, use.line)}\n" in f"\n{diff.before(path)}\n" for use in served if use in hits
    )
    for use, hit in hits.items():
        if use.line not in import_lines or not served or (hit.is_new and is_rebound):
            yield hit
        elif "::" not in use.name:
            yield hit._replace(is_new=hit.is_new and not all(map(inspection.is_allowed, fresh)))


def _is_new(inspection: Inspection, fact: Fact, use: Use) -> bool:
    words = re.findall(r"[\w$]+", inspection.diff.line(use.path, use.line))
    word = next((each for each in (use.word, *reversed(re.findall(r"[\w$]+", use.name))) if each in words), None)
    word = word or max(words, key=len, default="")
    former = _former_names(inspection.diff, use.name) if word not in inspection.diff.before(use.path) else []
    # A package's member has namesakes that the graph does not hold: `httpx.get` is not `requests.get`.
    return inspection.is_new_word(fact, use.path, use.line, word, *former, has_namesake="::" not in use.name)


def _former_names(diff: Diff, id: str) -> list[str]:
    """What the diff may have renamed a symbol from, as `load` becomes `_load` or `old_load` when it is deprecated."""
    path, _, name = id.partition("::")
    symbol = diff.graph.symbol(id) if name and diff.differs(path) else None
    old = diff.symbols(path, diff.before(path)) if symbol else []
    if not symbol or any(each.id == name for each in old):
        return []
    leaves = [(each.id.rpartition(".")[2], each.fingerprint) for each in old if each.id and each.kind == symbol.kind]
    return [
        leaf for leaf, body in leaves if body == symbol.fingerprint or leaf.lower() in name.rpartition(".")[2].lower()
    ]


def _finding(inspection: Inspection, fact: Fact, use: Use) -> Finding:
    name, level = plain(use.name), _level(inspection.diff.graph, fact, use)
    if fact.kind == "deprecation":
        rule = "deprecated"
        what = f"{name} is deprecated." if use.certain else f"This may be {name}, which is deprecated."
    elif fact.scope:
        rule, what = "forbidden-import", f"{', '.join(map(plain, fact.scope))} must not use {name}."
    else:
        rule, what, level = "rejected", f"{name} was tried and rejected.", "warning"
    return inspection.enforced.finding(fact, rule, use.path, use.line, what, level=level)


def _level(graph: Graph, fact: Fact, use: Use) -> Level | None:
    """Where the use says more than the fact does."""
    if not use.certain:
        return "warning"
    if fact.origin != LEARNED:
        return None
    if graph.is_test(use.path):
        return "warning"  # it may be meant to show that the old thing still works, and not say so
    return "error" if "::" in use.name and not graph.symbol(use.name.partition("(")[0]) else None


def _is_likely(graph: Graph, use: Use) -> bool:
    """With the receiver's type unknown, the name must be of several words, and belong to nothing else here."""
    if use.certain:
        return True
    is_compound = re.search(r"[a-z\d](?:_[a-z]|[A-Z])", use.word)
    return bool(is_compound) and all(each.id == use.name.partition("(")[0] for each in graph.named(use.word))


def deprecated_dependencies(inspection: Inspection) -> Iterator[Hit]:
    """A manifest that asks again for what the project has left. A tool is used in no other way."""
    diff = inspection.diff
    wanted = [
        (package_key(name), fact)
        for fact in inspection.enforced.bans
        if fact.kind == "deprecation"
        for name in fact.about
        if "::" not in name
    ]
    paths = inspection.paths(_is_manifest)
    if not any(key in package_key(diff.after(path)) for path in paths for key, _ in wanted):
        return
    from tenure.graph.manifests import project_manifests

    manifests = project_manifests(diff.project, diff.graph.listing)
    for path, name in sorted(
        {(each.path, each.name) for one in manifests for each in one.dependencies if each.path in paths}
    ):
        spelled = re.compile(r"(?im)(?:^|['\"]|^require )[ \t]*" + re.sub(r"\W|_", ".", name) + r"(?![\w./-])")
        for fact in (fact for key, fact in wanted if key == package_key(name) and applies(fact, path)):
            if found := spelled.search(diff.after(path)):
                before = map(diff.before, (path, *diff.changed_among(_is_manifest)))
                line = diff.after(path).count("\n", 0, found.end()) + 1
                finding = inspection.enforced.finding(fact, "deprecated", path, line, f"{plain(name)} is deprecated.")
                yield Hit(finding, is_new=not any(map(spelled.search, before)))


def _is_manifest(path: str) -> bool:
    """A quick first test."""
    return path.endswith((".toml", ".txt", ".in", ".cfg", "setup.py", "Pipfile")) or bool(manifest_language(path))
