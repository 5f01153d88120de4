"""Divide a project into the parts that its people would name: a few folders, or the files of a flat package."""

import re
from collections.abc import Iterable, Mapping

from tenure.model.folders import ANY_FOLDER

ASIDE = re.compile(
    rf"{ANY_FOLDER}(?:\.[^/]+|docs?|_?examples?|samples?|demos?|bench(?:marks?)?|scripts|playground|fixtures"
    r"|(?:static|public|wwwroot)/(?:(?:assets|js)/){0,2}(?:plugins|libs?|vendors))/",
    re.IGNORECASE,
)
"""Folders that lie beside a product and are no part of it. The last are where a site keeps its copies of libraries."""

_WORKSPACES = ("packages", "apps", "services", "libs")
_CONTAINERS = ("src", "lib", *_WORKSPACES)
_PACKAGE_SHARE = 0.1
_NEARLY_ALL = 0.8
_LARGEST_SHARE = 0.25
_ASIDE_WEIGHT = 0.05
_MANY_FOLDERS = 10


def divide(lines: Mapping[str, int]) -> dict[str, list[str]]:
    """The files of each part. `a/` is a folder with all below it, `a/*` the files directly in it, `a/b.py` one file."""
    weights = {path: (count + 1) * (_ASIDE_WEIGHT if ASIDE.search(path) else 1) for path, count in lines.items()}

    def weight(paths: Iterable[str]) -> float:
        return sum(map(weights.__getitem__, paths))

    total = weight(lines)
    has_product = not all(map(ASIDE.search, lines))
    limit = total * _LARGEST_SHARE
    parts: dict[str, list[str]] = {}
    waiting = [("", sorted(lines), True)] if lines else []
    while waiting:
        folder, paths, is_package = waiting.pop()
        own: list[str] = []
        below: dict[str, list[str]] = {}
        for path in paths:
            end = path.find("/", len(folder))
            (below.setdefault(path[: end + 1], []) if end >= 0 else own).append(path)
        # A folder of files stays whole unless it is most of the project. So do files that would bury many folders.
        if len(own) == 1 or weight(own) > (limit if 0 < len(below) < _MANY_FOLDERS else 2 * limit):
            parts |= {path: [path] for path in own}
        elif own:
            parts[f"{folder}*" if below or not folder else folder] = own
        for name, inside in below.items():
            # A smaller package of a monorepo is opened too, down to the first folder that branches.
            leads_on = folder[:-1] in ("", *_WORKSPACES) or weight(inside) > weight(paths) * _NEARLY_ALL
            opens = is_package and leads_on and weight(inside) > total * _PACKAGE_SHARE
            is_aside = has_product and ASIDE.search(name)
            if not is_aside and (opens or name[:-1] in _CONTAINERS or weight(inside) > limit):
                waiting.append((name, inside, opens))
            else:
                parts[name] = inside
    return parts
