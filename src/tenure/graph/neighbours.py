"""One step along the graph, for many symbols at once: the stored edges, and what happens at run time without one."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from tenure.graph.recent import recent_of
from tenure.graph.view import CLASSES, MEMBERS, Graph
from tenure.languages import language_of
from tenure.model.graph import DELEGATES
from tenure.model.regex import regex
from tenure.store.index_reader import Link, Node

DISPATCH = "dispatch"
"""A use of a member that this one overrides."""
IMPLICIT = "implicit"
"""A use of a class whose method the language or a library calls."""

_SPECIAL = regex(r"\.(__\w+__|\[Symbol\.\w+\]|<\w+>|toString|toJSON|valueOf|then)$")
_MODEL_HOOK = regex(r"\.(a?(save|delete|refresh_from_db)|from_db|(full_)?clean\w*|(validate|model)_\w+)$")
_METACLASS = regex(r"\((type|[\w.]*Meta)\)")


class Neighbours:
    """Remembers what it has read, so that walks share it. Use it inside `Graph.steadily`."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._recent = recent = recent_of(graph)
        self._nodes, self._into = recent.nodes, recent.into
        self._above, self._ancestry = recent.above, recent.ancestry
        self._extends_outside: dict[int, bool] = {}

    def __getitem__(self, key: int) -> Node:
        """A node that has been loaded."""
        node = self._nodes[key]
        if node is None:
            raise KeyError(key)
        return node

    def load(self, keys: Collection[int]) -> list[Node]:
        """The nodes of those keys that have one."""
        known = self._nodes
        if wanted := [key for key in keys if key not in known]:
            found: dict[int, Node | None] = dict.fromkeys(wanted)
            found.update({node.key: node for node in self.graph.nodes(wanted)})
            known.update(found)
            self._recent.rows += len(found)
        return [node for key in keys if (node := known[key])]

    def named(self, ids: Iterable[str]) -> list[Node]:
        return self._keep(self.graph.nodes_by_id(ids))

    def with_members(self, ids: Iterable[str]) -> list[Node]:
        """These symbols or files, and all that is defined inside them."""
        by_path: dict[str, set[str]] = {}
        found = self.named(wanted := set(ids))
        for node in found:
            if node.kind not in ("route", "table"):
                by_path.setdefault(node.path, set()).add(f"{node.name}." if node.name else "")
        for path, prefixes in by_path.items():
            inside = tuple(prefixes)
            found += self._keep([node for node in self.graph.nodes_in(path) if node.name.startswith(inside)])
        classes = [node for node in found if node.kind in CLASSES and node.id in wanted]
        return sorted({*found, *(member for cls in classes for member in self._members_elsewhere(cls))})

    def _members_elsewhere(self, cls: Node) -> list[Node]:
        """Those that other files add to a class. Each such file names the class."""
        language, inside = language_of(cls.path), f"{cls.name}."
        users = self.load({link[0] for link in self.into([cls.key])}) if language and language.has_parts else []
        paths = {user.path for user in users if user.name.startswith(inside)} - {cls.path}
        paths = {path for path in paths if cls.id in self.graph.classes_for(f"{path}::{cls.name}")}
        return self._keep(
            [node for path in paths for node in self.graph.nodes_in(path) if node.name.startswith(inside)]
        )

    def owner(self, node: Node) -> Node | None:
        """The class, function or file that a symbol is defined in."""
        name = node.name if node.kind not in ("route", "table") else ""
        while name:
            name = name.rpartition(".")[0]
            if found := self.load([self.graph.key_beside(node.key, name)]):
                return found[0]
            ids = self.graph.classes_for(holder := f"{node.path}::{name}") if name else []
            if ids and ids != [holder] and (found := self.named(ids)):
                return found[0]
        return None

    def into(self, keys: Collection[int]) -> list[Link]:
        """The stored edges into these nodes."""
        known = self._into
        if wanted := [key for key in keys if key not in known]:
            found: dict[int, list[Link]] = {key: [] for key in wanted}
            for link in (links := self.graph.links_into(found)):
                found[link[1]].append(link)
            known.update(found)
            self._recent.rows += len(found) + len(links)
        return [link for key in keys for link in known[key]]

    def loose(self, kind: str, name: str) -> list[int]:
        """The keys of what has a loose end of this kind and name."""
        known = self._recent.loose
        if (kind, name) not in known:
            known[kind, name] = self.graph.loose_keys(kind, name)
            self._recent.rows += 1 + len(known[kind, name])
        return known[kind, name]

    @property
    def tests(self) -> Mapping[int, str]:
        """The files that a test runner would run, by key."""
        if self._recent.tests is None:
            files = self.graph.test_files().items()
            self._recent.tests = {key: path for key, path in files if self.graph.holds_tests(path)}
        return self._recent.tests

    def cost_into(self, keys: Collection[int]) -> int:
        """How many edges `into` would give, without reading them."""
        known = self._into
        unread = {key for key in keys if key not in known}
        return sum(len(known[key]) for key in keys if key not in unread) + self.graph.count_links_into(unread)

    def uses(self, nodes: Collection[Node]) -> list[Link]:
        """The edges into these nodes, and the calls that dispatch may bring. Construction calls a constructor."""
        constructors = {node.key for node in nodes if node.kind == "method" and self.graph.is_constructor(node.id)}
        links = self.into([node.key for node in nodes])
        if constructors:
            links = [(s, t, "calls" if t in constructors and k == "references" else k, at) for s, t, k, at in links]
        bases = self.overridden([node.key for node in nodes if node.kind in MEMBERS and node.key not in constructors])
        bases = self._replaced(nodes) | bases
        self.into(distinct := {base for above in bases.values() for base in above})
        dispatching = {base: self._dispatching(base) for base in distinct}
        for key, above in bases.items():
            links += [(source, key, DISPATCH, line) for base in above for source, line in dispatching[base]]
        return links

    def _replaced(self, nodes: Collection[Node]) -> dict[int, list[int]]:
        """For each field, the members of its name in the classes above. In a static language it only hides those."""
        beside = self.graph.key_beside
        fields = [node for node in nodes if node.kind == "field"]
        fields = [node for node in fields if (language := language_of(node.path)) and not language.is_static]
        # Where its whole class is asked about, the readers of a base's field would bury that class's own users.
        whole = {(node.path, node.name) for node in nodes if node.kind == "class"} if fields else ()
        fields = [node for node in fields if (node.path, node.name.rpartition(".")[0]) not in whole]
        if not fields:
            return {}
        owners = {node.key: beside(node.key, node.name.rpartition(".")[0]) for node in fields}
        self.load_ancestry(self.load(set(owners.values())))
        found: dict[int, list[int]] = {}
        for node in fields:
            leaf = node.name.rpartition(".")[2]
            found[node.key] = [beside(cls.key, f"{cls.name}.{leaf}") for cls in self._ancestors(owners[node.key])]
        known = {node.key for node in self.load({key for keys in found.values() for key in keys})}
        return {field: [key for key in keys if key in known] for field, keys in found.items()}

    def _ancestors(self, key: int) -> list[Node]:
        """Nearest first, of a class whose ancestry has been loaded."""
        classes = [key]
        for cls in classes:
            classes += [base for base in sorted(self._ancestry.get(cls, ("", ()))[1]) if base not in classes]
        return self.load(classes[1:])

    def _dispatching(self, base: int) -> list[tuple[int, int]]:
        """The uses of a method that may run any override of it. An overrider's call through `super` cannot."""
        overriders = {source for source, _, kind, _ in self._into[base] if kind == "overrides"}
        uses = [(source, line) for source, _, kind, line in self._into[base] if kind != "overrides"]
        if any(source in overriders for source, _ in uses):
            for method in self.load([base]):
                overriders.difference_update(self.loose(DELEGATES, method.name.rpartition(".")[2]))
        return [use for use in uses if use[0] not in overriders]

    def routes_into(self, nodes: Iterable[Node]) -> list[Link]:
        """From each route that a class handles to these members of that class, or of its ancestors."""
        routes, beside = self._routes_by_class, self.graph.key_beside
        files = self.graph.files_of(routes)
        return [
            (route, node.key, "handles", line)
            for node in nodes
            if node.kind in MEMBERS and beside(node.key) in files
            for route, line in routes.get(beside(node.key, node.name.rpartition(".")[0]), ())
        ]

    @cached_property
    def _routes_by_class(self) -> dict[int, set[tuple[int, int]]]:
        routes: dict[int, set[tuple[int, int]]] = {}
        for route, cls, _, line in self.graph.links_to_handler_classes():
            routes.setdefault(cls, set()).add((route, line))
        level = set(routes)
        while level:
            links, level = self.graph.links_from(level, ["inherits"]), set()
            for heir, base, _, _ in links:
                if not routes[heir] <= routes.setdefault(base, set()):
                    routes[base] |= routes[heir]
                    level.add(base)
        return routes

    def overridden(self, keys: Collection[int]) -> dict[int, list[int]]:
        """For each method that overrides another, all those above it."""
        read: dict[int, list[int]] = {}
        wanted = {key for key in keys if key not in self._above}
        while wanted:
            read.update({key: [] for key in wanted})
            links = self.graph.links_from(wanted, ["overrides"])
            for source, target, _, _ in links:
                read[source].append(target)
            wanted = {target for _, target, _, _ in links if target not in read and target not in self._above}
        self._above.update(read)
        self._recent.rows += len(read)
        found = {key: list(self._above[key]) for key in keys if self._above[key]}
        for above in found.values():
            for base in above:
                above += [higher for higher in self._above[base] if higher not in above]
        return found

    def implicit_owner(self, node: Node, *, is_used: bool) -> Node | None:
        """The class of a method that may run with no call in the project: a special one, or a library's hook."""
        if node.kind not in ("method", "property"):
            return None
        if self.graph.is_constructor(node.id):  # its class may be handed to a factory, or a container
            return None if is_used else self.owner(node)
        if is_special(node.id):
            return self.owner(node)
        owner = None if is_used or node.kind == "property" else self.owner(node)
        if owner is None or not self.extends_outside(owner):
            return None
        # The other methods of a table's model are the project's own business.
        may_be_hook = node.is_decorated or _MODEL_HOOK.search(node.name) or owner.key not in self._models
        return owner if may_be_hook else None

    @cached_property
    def _models(self) -> set[int]:
        return {link[0] for link in self.graph.links_from_models()}

    def runs_on_definition(self, method: Node, cls: Node) -> bool:
        """Whether a method runs each time that a class is defined: a hook for subclasses, or part of a metaclass."""
        leaf = method.name.rpartition(".")[2]
        symbol = self.graph.symbol(cls.id) if leaf in ("__init__", "__new__") else None
        return leaf == "__init_subclass__" or bool(symbol and _METACLASS.search(symbol.signature))

    def heirs(self, cls: Node) -> set[int]:
        """What names a class, and all that inherit from those."""
        found = level = {link[0] for link in self.into([cls.key])}
        while level:
            level = {link[0] for link in self.into(level) if link[2] == "inherits"} - found
            found = found | level
        return found

    def extends_outside(self, cls: Node) -> bool:
        """Whether a class has an ancestor that the project does not define, whose code may call its methods."""
        if cls.key not in self._extends_outside:
            self._extends_outside[cls.key] = False  # inheritance can loop in broken code
            self.load_ancestry([cls])
            signature, keys = self._ancestry.get(cls.key, ("", ()))
            language = language_of(cls.path)
            if written := len(language.written_bases(signature)) if language else 0:
                bases = self.load(keys)
                self._extends_outside[cls.key] = written > len(bases) or any(map(self.extends_outside, bases))
        return self._extends_outside[cls.key]

    def load_ancestry(self, nodes: Iterable[Node]) -> None:
        """Read the signatures and the bases of the classes among these, and of all above them."""
        known = self._ancestry
        while wanted := {node.key for node in nodes if node.kind == "class" and node.key not in known}:
            read = {key: (signature, set[int]()) for key, signature in self.graph.signatures(wanted)}
            links = self.graph.links_from(wanted, ["inherits"])
            for heir, base, _, _ in links:
                read[heir][1].add(base)
            known.update(read)
            nodes = self.load({link[1] for link in links})

    def _keep(self, nodes: list[Node]) -> list[Node]:
        before = len(self._nodes)
        self._nodes.update({node.key: node for node in nodes})
        self._recent.rows += len(self._nodes) - before
        return nodes


def is_special(member: str) -> bool:
    """Whether the language itself, or its library, calls the method with this id."""
    language = language_of(member.partition("::")[0])
    return bool(_SPECIAL.search(member) or (language and member.rpartition(".")[2] in language.special_methods))
