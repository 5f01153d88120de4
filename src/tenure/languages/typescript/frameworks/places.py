"""What a file's place says: its URL in Next.js, and which NestJS application it is part of."""

import re
from posixpath import join

from tenure.languages.language import Tree

APPLICATION = "application"
HANDLER = "handler"
"""A file under app/ that exports a function for each method."""
API = "api"
"""A file under pages/api/, whose default export takes every method."""
PAGE = "page"

_APP_FILES = {HANDLER: "route", PAGE: "page"}
_PARAMETER = re.compile(r"(?<!\[)\[++(?:\.\.\.)?([^\]]++)\]+")


def expand(template: str, path: str, tree: Tree) -> str | None:
    if template == APPLICATION:
        return "nest " + f"/{path}".rpartition("/src/")[0]
    *folders, name = path.rpartition(".")[0].split("/")
    for at, folder in enumerate(folders):
        if folder in ("app", "pages") and _is_next_project(folders[:at], tree):
            inner = folders[at + 1 :]
            found = _in_app(template, inner, name) if folder == "app" else _in_pages(template, inner, name)
            return None if found is None else _PARAMETER.sub(r"{\1}", "/" + "/".join(found))
    return None


def _is_next_project(folders: list[str], tree: Tree) -> bool:
    home = "/".join(folders[:-1] if folders[-1:] == ["src"] else folders)
    if tree.setting(join(home, "package.json"), "next"):
        return True
    return any(tree.has_file(join(home, f"next.config.{suffix}")) for suffix in ("js", "mjs", "ts"))


def _in_app(template: str, folders: list[str], name: str) -> list[str] | None:
    # `_private` folders are not served, and `(.)photo` only stands in for a page that is elsewhere.
    if _APP_FILES.get(template) != name or any(folder.startswith(("_", "(.")) for folder in folders):
        return None
    return [folder for folder in folders if not folder.startswith(("(", "@"))]


def _in_pages(template: str, folders: list[str], name: str) -> list[str] | None:
    if template != (API if folders[:1] == ["api"] else PAGE) or name in ("_app", "_document", "_error"):
        return None
    return folders if name == "index" else [*folders, name]
