"""What to use instead of a deprecated thing, when its replacement has been deprecated too."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from tenure.memory.projector import spoken
from tenure.memory.scopes import covers, scope_key
from tenure.model.facts import IN_FORCE, Fact


def with_live_replacement(
    fact: Fact, key: Callable[[str], str], in_force: Callable[[list[str]], Iterable[Fact]]
) -> Fact:
    """The fact, pointing to the end of its chain of replacements. `in_force` looks facts up by their keys."""

    def is_same(one: str, other: str) -> bool:
        return one == other if "::" in one and "::" in other else key(spoken(one)) == key(spoken(other))

    name = fact.replacement
    former: list[str] = []
    while name and fact.status in IN_FORCE:
        deprecations = [
            each
            for each in in_force([f"about:{key(name)}", f"about:{key(spoken(name))}", f"called:{spoken(name)}"])
            if each.kind == "deprecation"
            and any(is_same(name, about) for about in each.about)
            and covers(scope_key(each.scope), scope_key(fact.scope))
        ]
        if not deprecations:
            break
        former.append(name)
        name = max(deprecations, key=lambda each: (bool(each.replacement), each.valid_from, each.id)).replacement
        if name and any(is_same(name, passed) for passed in (*fact.about, *former)):
            return fact  # A circle has no end to point to.
    return replace(fact, replacement=name, former_replacements=former) if former else fact
