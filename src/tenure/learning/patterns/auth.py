"""How handlers authenticate."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from tenure.graph.view import module_name
from tenure.languages import language_of
from tenure.learning.patterns import rivals
from tenure.learning.patterns.handlers import Handler, Handlers
from tenure.learning.patterns.names import meaning, sounds_old
from tenure.learning.patterns.rivals import Way
from tenure.learning.patterns.survey import Area, Place, Survey
from tenure.model.graph import Symbol
from tenure.model.lessons import Lesson

TOPIC = "auth"
_REFUSES = re.compile(
    r"(?i)\b40[13]\b|_40[13]_|unauthori[sz]ed|unauthenticated|forbidden|denied|authorization|bearer|jwt"
)
_LEAST_USERS = 2
_LEAST_ADDED = rivals.Least(uses=2, commits=1)
_LEAST_SHARE, _LEAST_SHARE_OF_ALL = 0.4, 0.1
_NEXT_TO_NONE = 0.03
_OTHERS_SHOWN = 2
_ON_WORKING_ROUTES = 0.1
_LEAST_IN_A_FOLDER, _NEARLY_ALL = 4, 0.9


def auth_lessons(survey: Survey, area: Area) -> Iterator[Lesson]:
    handlers = Handlers(survey, area).all()
    ways, roles = _Ways(survey, area).of(handlers)
    ways, roles = (ways, roles) if ways else (roles, [])
    if not (settled := rivals.settle([*ways, *_former(survey, area, [*ways, *roles])], _LEAST_ADDED)):
        return
    leader, takeovers = settled
    left = [each.old for each in takeovers]
    guarded = {user for way in ways for user in way.users}
    count, total, how = len(leader.users), len(handlers), f"{area.where} authenticate with `{leader.name}`"
    is_new = any(way.users for way in left)
    if len(guarded) < _NEXT_TO_NONE * total and not is_new:
        return  # the rest go some way that is not seen here, such as a framework's own
    text = f"New handlers{how}: {count:,} of {total:,} do" if is_new else f"{count:,} of {total:,} handlers{how}"
    others = sorted((way for way in (*ways, *roles) if way not in (leader, *left)), key=lambda way: -len(way.users))
    apart = (way for way in others if way in roles or len(way.users.keys() - leader.users.keys()) > 1)
    shown = [way for way in apart if len(way.users) > 1 and not way.is_marked][:_OTHERS_SHOWN]
    folders = {way: folder for way in others if way in ways and (folder := _own_folder(way, leader, ways))}
    counts = [f"{len(way.users):,} use `{way.name}`{f' in {folders[way]}/' if way in folders else ''}" for way in shown]
    text += f" ({', '.join(counts)})" if shown else ""
    is_weak = count < max(_LEAST_USERS, _LEAST_SHARE * len(guarded), _LEAST_SHARE_OF_ALL * total) and not is_new
    unexplained = [way for way in others if way in ways and way not in folders]
    lesson = survey.lesson(
        area,
        TOPIC,
        leader.name,
        text,
        _example(survey, leader, left, handlers),
        then=rivals.warning(takeovers, "handler") or _doubt(survey, unexplained),
        about=[leader.id],
        proposed=is_weak,
        **rivals.dates(leader, takeovers),
    )
    yield lesson
    yield from rivals.past_lessons(survey, area, lesson, takeovers, "way to authenticate")
    for way, folder in folders.items():
        inside = [handler for handler in handlers if handler.id.startswith(f"{folder}/")]
        own = replace(way, users={each.id: way.users[each.id] for each in inside if each.id in way.users})
        text = f"{len(own.users):,} of {len(inside):,} handlers in {folder}/ authenticate with `{way.name}`"
        example = _example(survey, own, left, inside)
        more = rivals.dates(way, ()) | {"about": [way.id], "scope": [f"{folder}/**"]}
        yield survey.lesson(area, TOPIC, way.name, text, example, "", **more)


def _example(survey: Survey, way: Way, left: Sequence[Way], handlers: Sequence[Handler]) -> Place | None:
    everyday = {each.id: way.users[each.id] for each in handlers if each.id in way.users and not each.signs_in}
    sizes = {handler.id: handler.size for handler in handlers}
    example = rivals.best_example(survey, replace(way, users=everyday), left, sizes)
    return example or rivals.best_example(survey, way, left, sizes)


def _own_folder(way: Way, leader: Way, ways: Sequence[Way]) -> str:
    """Where a way is the rule though the project has another, as an API's tokens are beside the pages' sessions."""
    if way.is_marked or way.sounds_old or len(way.users) < _LEAST_IN_A_FOLDER:
        return ""

    def within(folder: str, *takers: Way) -> int:
        return len({user for each in takers for user in each.users if user.startswith(f"{folder}/")})

    # Whatever folder holds most of a sorted list holds its middle.
    folder, found = posixpath.dirname(sorted(way.users)[len(way.users) // 2].partition("::")[0]), ""
    while folder and within(folder, leader) <= (1 - _NEARLY_ALL) * within(folder, way):
        is_the_rule = within(folder, way) >= max(_NEARLY_ALL * len(way.users), within(folder, *ways) / 2)
        found, folder = folder if is_the_rule else found, posixpath.dirname(folder)
    return found


def _doubt(survey: Survey, others: Sequence[Way]) -> str:
    """Counts alone favour the old way, so a reader must know when they are all that there is to go by."""
    rival = next((way for way in others if not way.is_special and not way.is_marked), None)
    is_blind = rival and not rival.steps and survey.study.history.head_hash and survey.study.history.gaps
    return f". `{rival.name}` may be newer: history has not been read" if rival and is_blind else ""


class _Ways:
    def __init__(self, survey: Survey, area: Area) -> None:
        self._survey, self._graph, self._area = survey, survey.graph, area
        self._resolve = cache(self._resolved)
        self._edges = cache(self._graph.edges_from_file)
        self._imports = cache(lambda path: {each.local: each for each in area.usage.imports(survey.text(path))})

    def of(self, handlers: Sequence[Handler]) -> tuple[list[Way], list[Way]]:
        """The ways to authenticate, and the checks of a role."""
        ways: dict[str, Way] = {}
        keys: dict[Way, str] = {}
        before_the_body: set[Way] = set()
        for handler in handlers:
            for check in handler.checks:
                if id := check.id or self._resolve(check.place.path, check.written):
                    way = ways.setdefault(f"{id} {check.key}", Way(check.written.removeprefix("this."), id))
                    way.users.setdefault(handler.id, check.place)
                    keys[way] = check.key
                    before_the_body.update(() if check.is_in_body else [way])
        real = [way for way in ways.values() if self._completed(way, keys[way])]
        # What stands only before signing in, such as a redirect to a provider, guards nothing.
        working = {handler.id for handler in handlers if not handler.signs_in}
        real = [way for way in real if _ON_WORKING_ROUTES * len(way.users) < len(working & way.users.keys())] or real
        # What fetches the user behind a decorator that has let them in is a part of that way, and no rival.
        gated = {user for way in real if way in before_the_body for user in way.users}
        real = [way for way in real if way in before_the_body or 2 * len(gated & way.users.keys()) <= len(way.users)]
        is_role = {way: bool((sense := meaning(keys[way])) and sense.is_role) for way in real}
        return [way for way in real if not is_role[way]], [way for way in real if is_role[way]]

    def _resolved(self, path: str, written: str) -> str:
        """The symbol or the package that a name in a file stands for. Empty for a local, which is no way."""
        head, *rest = written.replace("?", "").split(".")
        imported = self._imports(path).get(head)
        leaf = rest[-1] if rest else (imported and imported.name) or head
        targets = sorted({edge.target for edge in self._edges(path) if edge.kind not in ("reads", "writes")})
        named = [target for target in targets if target.endswith((f"::{leaf}", f".{leaf}" if rest else f"::{leaf}"))]
        if named and (imported or rest or named[0].startswith(f"{path}::")):
            return named[0]
        if not imported:
            return ""
        package = self._area.usage.package(imported.module)
        if package and any(end.path == path for end in self._graph.importers_of(package)):
            return ".".join(filter(None, (imported.module, imported.name, *rest)))
        if holder := next((each for each in targets if imported.name and each.endswith(f"::{imported.name}")), ""):
            return holder
        # A module's default export goes by whatever its importer calls it.
        stem = imported.module.rpartition("/")[2]
        stem = module_name(stem) if language_of(stem) else stem
        module = next(
            (each for each in targets if "::" not in each and f".{module_name(each)}".endswith(f".{stem}")), ""
        )
        inside = [each for each in targets if module and each.startswith(f"{module}::")]
        if self._graph.symbol(f"{module}::{leaf}"):
            return f"{module}::{leaf}"
        return inside[0] if len(inside) == 1 else module

    def _completed(self, way: Way, key: str) -> bool:
        """Fill in what its definition and its history say. False if it turns out to check nobody."""
        symbol, sense = self._graph.symbol(way.id), meaning(key)
        if not sense or (symbol and symbol.kind in ("interface", "enum", "field", "property")):
            return False
        if symbol and any(edge.kind == "handles" for edge in self._graph.edges_into(symbol.id)):
            return False
        if symbol and not meaning(symbol.name) and any(route.path == symbol.path for route in self._survey.routes):
            return False  # a router that its importer calls `auth`
        if not sense.is_plain and not (symbol and self._refuses(symbol)):
            return False
        homes = [symbol.path] if symbol and all(place.path != symbol.path for place in way.users.values()) else []
        way.steps = self._survey.steps("auth", key, self._area, homes)
        way.is_special = sense.is_side_door
        way.sounds_old = sounds_old(way.id)
        if symbol:
            way.home, way.is_marked = Place(symbol.path, symbol.line), self._survey.is_marked(symbol)
            way.uses = frozenset(self._built_on(symbol.id))
        return True

    def _built_on(self, id: str) -> set[str]:
        """What a definition, or anything inside it, uses."""
        edges = self._edges(id.partition("::")[0])
        return {edge.target for edge in edges if f"{edge.source}.".startswith(f"{id}.") and edge.kind != "imports"}

    def _refuses(self, symbol: Symbol) -> bool:
        """Whether it, or what it calls straight away, looks at credentials or turns a caller away."""
        if symbol.kind == "class" and not re.search(r"Guard|Mixin|Middleware|^Is", symbol.name):
            return False
        called = self._graph.symbols_by_id(self._built_on(symbol.id)).values()
        return any(
            _REFUSES.search("\n".join(self._survey.text(each.path).split("\n")[each.line - 1 : each.last_line]))
            for each in (symbol, *(other for other in called if other.kind == "function"))
        )


def _former(survey: Survey, area: Area, present: Sequence[Way]) -> Iterator[Way]:
    """The ways that history knows of and no handler takes now."""
    taken = {way.name.rpartition(".")[2] for way in present}
    for key in survey.noted("auth") if present else ():
        sense = meaning(key)
        if sense and sense.is_plain and not sense.is_role and key.rpartition(".")[2] not in taken:
            steps = survey.steps("auth", key, area)
            if any(step.by < 0 for step in steps):
                alive = [each for each in survey.graph.named(key) if each.name == key and not each.is_test]
                is_unused = len(alive) == 1 and all(
                    survey.graph.is_test(edge.path) for edge in survey.graph.edges_into(alive[0].id)
                )
                yield Way(key, alive[0].id if is_unused else "", steps=steps)
