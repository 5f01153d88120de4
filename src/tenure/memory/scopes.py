"""Where a fact applies. A scope is a list of globs, and an empty one is the whole project."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from tenure.model.regex import regex

Scope = tuple[str, ...]

_WILD = regex(r"[*?\[{]")
_BRACES = regex(r"\{([^{}]*,[^{}]*)\}")
_MOST_CHOICES = 64


def scope_key(globs: Sequence[str]) -> Scope:
    """Equal for two spellings of one scope, such as `api`, `api/` and `./api/**`."""
    if not globs:
        return ()
    keys = {_glob_key(choice) for glob in globs for choice in _choices(glob)}
    return () if "" in keys else tuple(sorted(keys))


def _choices(glob: str) -> list[str]:
    found = [glob]
    while len(found) < _MOST_CHOICES and (match := next(filter(None, map(_BRACES.search, found)), None)):
        found.remove(match.string)
        found += [match.string[: match.start()] + one + match.string[match.end() :] for one in match[1].split(",")]
    return found


def _glob_key(glob: str) -> str:
    parts = [part for part in glob.replace("\\", "/").split("/") if part not in ("", ".")]
    if len(parts) == 1 and "*" in parts[0]:
        parts.insert(0, "**")  # `*.py` means such files anywhere
    while parts and parts[-1] in ("*", "**"):
        parts.pop()
    return "/".join(parts)


def holds(scope: Scope, path: str) -> bool:
    """Whether a file or folder is inside the scope. A glob that matches a folder covers all that is below it."""
    return not scope or any(_matches(glob.split("/"), path.split("/")) for glob in scope)


def _matches(glob: list[str], path: list[str]) -> bool:
    reached = {0}
    for part in glob:
        if part == "**":
            reached = set(range(min(reached), len(path) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(path) and _fits(part, path[at])}
        if not reached:
            return False
    return True


def _fits(part: str, name: str) -> bool:
    return part == name or (name != "**" and fnmatchcase(name, part))


def covers(outer: Scope, inner: Scope) -> bool:
    """Whether all of `inner` lies inside `outer`."""
    return not outer or (bool(inner) and all(holds(outer, glob) for glob in inner))


def is_narrower(inner: Scope, outer: Scope) -> bool:
    return inner != outer and covers(outer, inner) and not covers(inner, outer)


def fixed_folder(glob: str) -> str:
    """The path before a glob's first wildcard."""
    wild = _WILD.search(glob)
    return glob[: wild.start()].rpartition("/")[0] if wild else glob


def enclosing(path: str) -> Iterator[str]:
    """A path, then each folder above it, down to the empty path of the project itself."""
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield ""
