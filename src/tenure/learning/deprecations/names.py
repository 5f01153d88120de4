"""Which names are deprecated as a whole, for those who must not offer such code."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from tenure.memory.foreign import defined_here

if TYPE_CHECKING:
    from tenure.memory.reader import Memory


class Deprecated:
    """`id in deprecated` also holds for what is inside a deprecated class, file or folder."""

    def __init__(self, replacements: Mapping[str, str | None]) -> None:
        self.replacements = replacements
        self.names = frozenset(replacements)

    def __contains__(self, id: str) -> bool:
        return self.holder(id) is not None

    def holder(self, id: str) -> str | None:
        """The deprecated name that this is, or is inside."""
        return next((name for name in enclosing(id) if name in self.names), None) if self.names else None


def enclosing(id: str) -> Iterator[str]:
    """An id, then each class, file and folder around it."""
    path, _, name = id.partition("::")
    while name:
        yield f"{path}::{name}"
        name = name.rpartition(".")[0]
    while path:
        yield path
        path = "" if path.startswith("route:") else path.rpartition("/")[0]


def deprecated_names(memory: "Memory") -> Deprecated:
    """What is deprecated everywhere in the project now, whether that was remembered or learned."""
    found: dict[str, str | None] = {}
    for base in memory.bases:
        now = base.now()
        subjects = [each for each in base.view.subjects("kind:deprecation", now) if not each.is_scoped]
        found |= {name: each.replacement for each in subjects for name in each.about if name[-1] != ")"}
        for each in subjects if base.name else ():
            names = defined_here(memory.code.graph(), each.about, each.replacement)
            found |= {name: each.replacement for name in names if name[-1] != ")"}
        tied = [each.id for each in subjects if each.is_tied]
        # The code that a written fact is tied to may have moved since.
        for fact in memory.present(base, base.records(tied), now) if tied else ():
            found |= {name: fact.replacement for name in fact.about if name[-1] != ")"}
    return Deprecated(found)
