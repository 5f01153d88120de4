"""Of all that memory holds, what an agent most needs to be told.

What people wrote is never crowded out by what was learned. Of the learned, a brief has the few patterns to follow and
the few things to avoid: those that bear on the work if there is any, and else those that are likeliest to be met.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from tenure.briefing import tasks
from tenure.briefing.budget import Section
from tenure.graph import Graph
from tenure.languages import LANGUAGES
from tenure.learning.deprecations.names import deprecated_names
from tenure.memory.foreign import defined_here
from tenure.memory.reader import Memory
from tenure.memory.recall import Question, answer
from tenure.memory.scopes import covers, holds, scope_key
from tenure.model.deprecations import split_usage
from tenure.model.facts import IN_FORCE, Fact, quoted
from tenure.model.lessons import LEARNED
from tenure.model.manifest import package_key
from tenure.model.nouns import counted
from tenure.model.times import day

HEADING = "## Facts in force"
_AVOIDED = ("deprecation", "rejected")
_PATTERNS = ("auth", "errors", "http.client", "orm", "logging", "tests.location", "naming.files")
"""The topics that are volunteered, the one that is most often got wrong first."""
_ALWAYS_FOR_A_TASK = ("errors",)
_WIDTH, _PATTERN_WIDTH, _LEARNED_WIDTH = 200, 360, 140
_TOKENS_IN_SHORTEST_FACT = 12
_TOKENS_FOR_EACH_LEARNED = 250
"""A section of learned facts may have one line for this much budget: a longer list is not read."""
_MOST_TERSE = 3
_MOST_WEIGHED = 400
_OPENING = 48


class Knowledge:
    def __init__(self, memory: Memory, graph: Graph, task: str, budget: int, *, is_short: bool) -> None:
        self._memory, self._graph, self._task, self._is_short = memory, graph, task, is_short
        self._limit = budget // _TOKENS_IN_SHORTEST_FACT
        self._most_learned = max(budget // _TOKENS_FOR_EACH_LEARNED, 2)
        self.deprecated = deprecated_names(memory)

    def guides(self) -> list[str]:
        """For a task that adds a handler: the symbols around the example to follow, and what it authenticates with."""
        facts = [fact for fact in self._patterns if fact.topic == "auth" and tasks.adds_a_handler(self._task)]
        # A folder's own way is the guide only for a task that names the folder.
        facts = [fact for fact in facts if self._names_its_folder(fact)] or [
            fact for fact in facts if not any(_is_within(fact, other) for other in facts)
        ]
        return [id for fact in facts for id in (self._around(_example(fact)), *fact.about) if self._graph.symbol(id)]

    def sections(self, paths: Sequence[str], weight: float) -> list[Section]:
        """`paths` are the files of the work in hand."""
        is_focused = bool(self._task or paths)
        bearing = self._bearing(paths)
        follow = self._to_follow(paths) if is_focused else self._patterns
        avoid = self._to_avoid(bearing, follow, paths) if is_focused else self._likeliest
        listed = self._memory.in_force(self._limit)
        # A decision record is worth a line if it bears on the work. Otherwise the newest few stand for the rest.
        recorded = [fact for fact in (bearing if is_focused else listed) if _is_other_lesson(fact)]
        if not is_focused:  # of those that open alike, such as one for each style sheet, the first
            recorded = list({fact.text[:_OPENING]: fact for fact in reversed(recorded)}.values())[::-1]
        met = self._met_here()[: self._most_learned]
        written = {fact.id: fact for fact in (*bearing, *met, *listed) if fact.origin != LEARNED}
        lines = [f"- {fact.line(_WIDTH)}" for fact in written.values()]
        is_terse = self._is_short and not is_focused
        most = min(self._most_learned, _MOST_TERSE) if is_terse else self._most_learned
        lines += [_short(fact, is_terse=is_terse) for fact in recorded[: most - 1]]
        follow, avoid = follow[:most], avoid[: most + is_focused]
        beyond = max(self._memory.count_in_force() - len(lines) - len(follow) - len(avoid), 0)
        if not (lines or beyond or follow or avoid):
            lines = ["None yet. Record decisions and conventions with `remember`."]
        # A hook shows no warnings, and cannot refresh a copy.
        lines[:0] = (f"{age} See `tenure exchange`." for base in self._memory.followed if (age := base.staleness()))
        more = "+{} not shown: see `recall`"
        patterns = [_pattern_line(fact, is_terse=is_terse) for fact in follow]
        warnings = [_short(self._as_warning(fact), is_terse=is_terse) for fact in avoid]
        learned = [
            Section("## Follow", patterns, weight * (1 + is_focused), more),
            Section("## Avoid", warnings, weight * (0.7 + is_focused), more),
        ]
        if not lines:
            return [*learned, Section("", [], weight, "+{} other facts: see `recall`", beyond, always=True)]
        return [Section(HEADING, lines, weight, more, beyond, always=bool(beyond or written)), *learned]

    def _met_here(self) -> list[Fact]:
        """Of the many things that followed bases deprecate, those that this project has, the newest first."""
        found = []
        for base in self._memory.followed:
            now, graph = base.now(), self._graph
            packages = {package_key(name) for name in graph.packages()}
            ids = [
                each.id
                for each in base.view.subjects("kind:deprecation", now)
                if packages.intersection(map(package_key, each.about))
                or defined_here(graph, each.about, each.replacement)
            ]
            found += self._memory.present(base, base.records(ids), now)
        return sorted(found, key=lambda fact: (fact.valid_from, fact.id), reverse=True)

    def _bearing(self, paths: Sequence[str]) -> list[Fact]:
        questions = [Question(query=self._task, lenient=True)] if self._task else []
        questions += [Question(about=paths)] if paths else []
        questions += [Question(topic=topic) for topic in tasks.topics_of(self._task)]
        answers = (answer(self._memory, replace(each, limit=self._limit, volunteered=True)) for each in questions)
        return list({fact.id: fact for each in answers for fact in each.facts if fact.status in IN_FORCE}.values())

    @cached_property
    def _patterns(self) -> list[Fact]:
        """Those that hold, and that nothing written has overtaken."""
        base = self._memory.project
        keys = [f"gives:{base.vocabulary.topic_key(topic)}" for topic in _PATTERNS]
        facts = self._in_force(keys)
        decided = [(fact.topic, scope_key(fact.scope)) for fact in facts if fact.origin != LEARNED]
        for followed in self._memory.followed:
            now = followed.now()
            records = (each for each in followed.keyed(keys, not_ended_at=now) if each.in_force(now))
            decided += [(each.fact.topic, scope_key(each.fact.scope)) for each in records]
        patterns = [
            fact
            for fact in facts
            if _is_pattern(fact)
            and not any(topic == fact.topic and covers(scope, scope_key(fact.scope)) for topic, scope in decided)
            and not any(name in self.deprecated for name in (*fact.about, fact.value or ""))
        ]
        patterns.sort(key=lambda fact: (_PATTERNS.index(fact.topic or ""), fact.scope, fact.id))
        return list(map(self._with_live_example, patterns))

    def _to_follow(self, paths: Sequence[str]) -> list[Fact]:
        asked = tasks.topics_of(self._task)
        handles = any(self._serves_a_route(path) for path in paths)
        topics = {*asked, *_ALWAYS_FOR_A_TASK, *(["auth"] if handles else [])}

        def is_here(fact: Fact) -> bool:
            inner = [scope_key(other.scope) for other in self._patterns if _is_within(other, fact)]
            own = (path for path in paths if not any(holds(scope, path) for scope in inner))
            return not paths or any(holds(scope_key(fact.scope), path) for path in own) or self._names_its_folder(fact)

        def is_used_here(fact: Fact) -> bool:
            return any(end.path in paths for end in self._graph.importers_of(fact.value or ""))

        found = [fact for fact in self._patterns if is_here(fact) and (fact.topic in topics or is_used_here(fact))]
        return sorted(found, key=lambda fact: (fact.topic not in asked, not self._names_its_folder(fact)))

    def _names_its_folder(self, fact: Fact) -> bool:
        words = set(re.findall(r"\w+", self._task.lower()))
        return any(glob.rpartition("/")[2].lower() in words for glob in scope_key(fact.scope))

    def _to_avoid(self, bearing: Sequence[Fact], follow: Sequence[Fact], paths: Sequence[str]) -> list[Fact]:
        """What a pattern took over from, what the work's words or files lead to, and what those files still use."""
        successors = {name for fact in follow for name in (*fact.about, fact.value)}
        named = {name for fact in follow for name in fact.text.split("`")[1::2]}
        ousted = [
            fact
            for fact in self._warnings
            if fact.replacement in successors or any(name.rpartition("::")[2] in named for name in fact.about)
        ]
        used = {edge.target for path in paths for edge in self._graph.edges_from_file(path)}
        used |= {end.name for path in paths for end in self._graph.loose_in("package", path)}
        in_use = [fact for fact in self._warnings if used.intersection(fact.about)]
        # Sharing a word or a large file with the work is the weakest tie, and one notice often stands on many methods.
        wordings: dict[str, Fact] = {}
        for fact in bearing:
            if fact.origin == LEARNED and fact.kind in _AVOIDED:
                wordings.setdefault(fact.text, fact)
        near = list(wordings.values())[: self._most_learned - 1]
        return list({fact.id: fact for fact in (*ousted, *in_use, *near)}.values())

    @cached_property
    def _warnings(self) -> list[Fact]:
        """The learned deprecations and rejections, newest first."""
        facts = [fact for fact in self._in_force(f"kind:{kind}" for kind in _AVOIDED) if fact.origin == LEARNED]
        return sorted(facts, key=lambda fact: (fact.valid_from, fact.id), reverse=True)

    @property
    def _likeliest(self) -> list[Fact]:
        """What is still in use gets copied. After that, an agent reaches for a library that the project has left."""
        imported = self._graph.packages().keys()
        present = {file.language for file in self._graph.files()}
        readers = [language.usage for language in LANGUAGES if language.usage and language.name in present]

        def danger(fact: Fact) -> tuple[int, bool, bool]:
            is_package = fact.kind == "deprecation" and not any("::" in name for name in fact.about)
            successor = fact.replacement if is_package else None
            is_library = successor and any(imported & set(usage().import_names(successor)) for usage in readers)
            return -self._files_using(fact), not is_library, not successor

        return sorted(self._warnings[:_MOST_WEIGHED], key=danger)

    def _in_force(self, keys: Iterable[str]) -> list[Fact]:
        base = self._memory.project
        now = base.now()
        records = [each for each in base.keyed(keys, not_ended_at=now) if each.in_force(now) and not each.background]
        return self._memory.present(base, records, now)

    def _files_using(self, fact: Fact) -> int:
        """Other than its own, and tests. A way of calling something is not counted."""
        graph, paths = self._graph, set[str]()
        for name in fact.about if fact.kind == "deprecation" else ():
            if not split_usage(name)[1]:
                uses = graph.edges_into(name) if "::" in name else graph.importers_of(name)
                paths |= {use.path for use in uses} - {name.partition("::")[0]}
        return sum(not graph.is_test(path) for path in paths)

    def _serves_a_route(self, path: str) -> bool:
        return any(edge.kind == "handles" for edge in self._graph.edges_into_file(path))

    def _around(self, place: str) -> str:
        """The innermost definition at `path:line`, or else the file."""
        path, _, line = place.rpartition(":")
        if not line.isdigit():
            return place
        inside = [each.id for each in self._graph.symbols_in(path) if each.first_line <= int(line) <= each.last_line]
        return inside[-1] if inside else path

    def _with_live_example(self, fact: Fact) -> Fact:
        """Learning knows of markers, but not of what people have written down as deprecated."""
        example = _example(fact)
        if not example or self._around(example) not in self.deprecated:
            return fact
        uses = [edge for name in fact.about for edge in self._graph.edges_into(name) if "::" in edge.source]
        live = (edge for edge in uses if edge.source not in self.deprecated and not self._graph.is_test(edge.path))
        other = next((f"{edge.path}:{edge.line}" for edge in live if not fact.about[0].startswith(edge.path)), "")
        text = fact.text.replace(f"; see {example}", f"; see {other}" if other else "")
        return replace(fact, text=text, evidence=[replace(fact.evidence[0], ref=other)] if other else [])

    def _as_warning(self, fact: Fact) -> Fact:
        files = self._files_using(fact)
        live = fact.replacement and fact.replacement not in self.deprecated
        is_said = f"`{fact.replacement}`" in fact.text[:_LEARNED_WIDTH]
        return replace(
            fact,
            why=fact.why if fact.kind == "rejected" else None,
            about=[name for name in fact.about[:2] if f"`{name}`" not in fact.text[:_LEARNED_WIDTH]],
            replacement=_beside(fact.replacement or "", fact.about) if live and not is_said else None,
            reason=f"still used in {counted(files, 'file')}: do not copy" if files else fact.reason,
        )


def _beside(name: str, others: Sequence[str]) -> str:
    """Without its path, if the line has that already."""
    path, _, bare = name.partition("::")
    return bare if bare and others and others[0].startswith(f"{path}::") else name


def _pattern_line(fact: Fact, *, is_terse: bool) -> str:
    """The text has the value, the place and the example already."""
    if is_terse and fact.status == "current":
        return f"- {quoted(fact.text, _PATTERN_WIDTH)}"
    return f"- {replace(fact, value=None, scope=[], evidence=[]).line(_PATTERN_WIDTH)}"


def _short(fact: Fact, *, is_terse: bool) -> str:
    """Terse, a learned fact has its date for a source: `recall` gives the id and the evidence."""
    line = replace(fact, about=fact.about[:2], evidence=fact.evidence[:1]).line(_LEARNED_WIDTH)
    if is_terse:
        line = f"{line.rpartition(f' [{fact.id}, ')[0]} [since {day(fact.valid_from)}]"
    return f"- {line}"


def _is_pattern(fact: Fact) -> bool:
    return fact.origin == LEARNED and fact.kind == "convention" and fact.topic in _PATTERNS and bool(fact.value)


def _is_within(fact: Fact, other: Fact) -> bool:
    """Whether it speaks on the other's topic for a part of the other's scope."""
    inner, outer = scope_key(fact.scope), scope_key(other.scope)
    return fact.topic == other.topic and inner != outer and covers(outer, inner)


def _is_other_lesson(fact: Fact) -> bool:
    return fact.origin == LEARNED and fact.kind not in _AVOIDED and not _is_pattern(fact)


def _example(fact: Fact) -> str:
    return next((item.ref for item in fact.evidence if f"; see {item.ref}" in fact.text), "")
