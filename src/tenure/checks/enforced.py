"""The facts that `check` enforces, how hard it enforces each, and how a finding cites one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from tenure.learning.commits.trailers import is_outright
from tenure.memory.anchors import Code
from tenure.memory.base import Base
from tenure.memory.projector import PATTERNED
from tenure.memory.reader import Memory
from tenure.memory.records import Record
from tenure.memory.replacements import with_live_replacement
from tenure.memory.scopes import holds, scope_key
from tenure.model.facts import Fact, plain, printable, quoted
from tenure.model.findings import Finding, Level
from tenure.model.lessons import LEARNED
from tenure.model.times import day

BANS = ("kind:deprecation", "kind:rejected", PATTERNED)
"""The keys of the facts that can forbid something."""

_WIDTH = 200
_EVIDENCE_SHOWN = 3
_BARE = re.compile(
    r"\S+ (?:is deprecated|(?P<new>(?:is being|was) replaced by \S+?(?: as the [\w ]+)?"
    r"|is deprecated: [Uu]se \S+?(?: instead)?))\.?"
)


def in_force(base: Base, *keys: str) -> list[Record]:
    time = base.now()
    return sorted((each for each in base.keyed(keys, not_ended_at=time) if each.in_force(time)), key=lambda r: r.id)


class Enforced:
    """What counts in one memory now: nothing proposed, pending, scheduled or ended."""

    def __init__(self, memory: Memory, code: Code | None = None) -> None:
        """`code` is what is checked, if that is another tree's. The facts' subjects may have moved in it."""
        self.home = memory.code.project
        """The working tree that the facts are from."""
        self._memory = memory.instead(code=code) if code else memory
        self._bases: dict[str, Base] = {}
        self.bans = self.having(*BANS)

    def follow(self, later: Sequence[Fact]) -> None:
        """Give each learned fact the name that its subject has among the facts of a later tree."""
        graph = self._memory.code.graph()
        for at, fact in enumerate(self.bans):
            is_gone = fact.origin == LEARNED and not any(graph.symbol(name.partition("(")[0]) for name in fact.about)
            if is_gone and all(each.id != fact.id for each in later) and (heir := heir_of(fact, later)):
                self.bans[at] = replace(fact, about=heir.about)

    def having(self, *keys: str) -> list[Fact]:
        found = []
        for base in self._memory.bases:
            facts = self._memory.present(base, in_force(base, *keys), base.now())
            self._bases |= {fact.id: base for fact in facts}
            found += facts
        return found

    def finding(self, fact: Fact, rule: str, path: str, line: int, what: str, *, level: Level | None = None) -> Finding:
        """`what` is a sentence. The replacement, reason and evidence follow it. `level` overrules the fact's."""
        level = level or ("error" if is_firm(fact) else "warning")
        return Finding(
            path=path,
            line=line,
            level=level,
            rule=rule,
            fact=fact.id,
            message=f"{what} {self.instead(fact)}{cited(fact, is_said=rule == 'deprecated' and _only_names(fact))}",
        )

    def instead(self, fact: Fact) -> str:
        """A sentence that names the replacement which holds now, and a space. Empty if there is none."""
        base = self._bases[fact.id]
        live = with_live_replacement(fact, base.vocabulary.key, partial(_facts, base))
        return f"Use {plain(live.replacement, _WIDTH)} instead. " if live.replacement else ""


def _facts(base: Base, keys: list[str]) -> list[Fact]:
    return [record.fact for record in in_force(base, *keys)]


def heir_of(fact: Fact, others: Iterable[Fact]) -> Fact | None:
    """A learned deprecation gets another id when its code moves to another file."""
    names = [name.rpartition("::")[2] for name in fact.about]
    alike = (each for each in others if each.kind == fact.kind and each.scope == fact.scope)
    return next((each for each in alike if names and names == [name.rpartition("::")[2] for name in each.about]), None)


def is_firm(fact: Fact) -> bool:
    """Whether it may fail a build: the team has said so in as many words, and has not put it in doubt."""
    if fact.status not in ("current", "stale") or fact.origin == "personal":
        return False
    # A deprecation that cites no file was worked out from history, and is marked nowhere in the code.
    is_marked = fact.kind == "deprecation" and any(item.type == "file" for item in fact.evidence)
    return fact.origin != LEARNED or is_marked or is_outright(fact)


def _only_names(fact: Fact) -> bool:
    """Whether a learned deprecation's words give no more than the old thing and the new, as a finding does itself."""
    bare = _BARE.fullmatch(fact.text) if fact.origin == LEARNED else None
    return bare is not None and (not bare["new"] or bool(fact.replacement))


def cited(fact: Fact, *, is_said: bool = False) -> str:
    """The fact's words as quoted data, unless they have been said, its reason, and where it can be checked."""
    parts = [] if is_said else [quoted(fact.text, _WIDTH)]
    if fact.why and fact.why not in fact.text[:_WIDTH]:
        parts.append(f"Why: {quoted(fact.why, _WIDTH)}")
    source = [fact.id, f"since {day(fact.valid_from)}", *map(str, fact.evidence[:_EVIDENCE_SHOWN])]
    source += [each for each in (fact.status, fact.origin) if each not in ("current", "remembered")]
    source += [f"base {fact.base}"] if fact.base else []
    source += [fact.reason or ""] if fact.status == "overridden" else []
    return " ".join([*parts, f"[{printable(', '.join(source))}]"])


def applies(fact: Fact, path: str) -> bool:
    return holds(scope_key(fact.scope), path)


def as_old(finding: Finding) -> Finding:
    """A use that was there before the diff fails nothing."""
    return replace(finding, level="note", message=f"Not new: {finding.message}")
