"""The operations of an OpenAPI description, and the addresses at which they are served."""

import re
from typing import Any

from tenure.languages.decoding import decoded
from tenure.languages.openapi.documents import load_json, load_yaml
from tenure.languages.schema import SchemaRules
from tenure.model import marks
from tenure.model.marks import MARK, METHODS
from tenure.model.summary import Summary, Use

_VERSION = re.compile(r"""(?:openapi|swagger)["']?\s*:\s*["']?[23]""")
_SERVER = re.compile(r"(?:(?:[^/]*:)?//([^/]*)|\{[^{}/]*\}|\.)?(.*)", re.DOTALL)
_VARIABLE = re.compile(r"\{([^{}]*)\}")
_MAX_SERVERS = 8
_MAX_MERGED = 16
_MAX_TEXT = 300


class OpenApiRules(SchemaRules):
    def __init__(self) -> None:
        super().__init__(lambda content: ({}, []))

    def extract(self, source: bytes, dialect: str) -> Summary:
        summary = super().extract(source, dialect)
        content = decoded(source)
        if not _VERSION.search(content):
            return summary
        document, lines, problem = (load_json if dialect.endswith(".json") else load_yaml)(content)
        paths = _get(document, "paths") if _get(document, "openapi") or _get(document, "swagger") else None
        everywhere = _servers(document) or [(_text(document, "host").lower(), _text(document, "basePath"))]
        uses: list[Use] = []
        for path, item in paths.items() if isinstance(paths, dict) else ():
            if not path.startswith("/") or len(path) > _MAX_TEXT:
                continue
            line, reference = lines.get(path, 1), _text(item, "$ref")
            own = _servers(item)
            if reference and (item := _referred(document, reference)) is None:
                problem = problem or f"a $ref that is not followed at line {line}"
            for method in METHODS:
                if isinstance(operation := _get(item, method.lower()), dict):
                    servers = tuple(_servers(operation) or own or _servers(item) or everywhere)
                    uses.append((MARK, "", line, marks.described(method, path, servers, _text(operation, "summary"))))
        return summary._replace(uses=uses, problem=problem)


def _get(mapping: Any, key: str) -> Any:
    """A member, which YAML's `<<` may bring in from a few other mappings."""
    waiting = [mapping]
    for each in waiting:
        if isinstance(each, dict):
            if key in each:
                return each[key]
            if merged := each.get("<<"):
                waiting += (merged if isinstance(merged, list) else [merged])[: _MAX_MERGED - len(waiting)]
    return None


def _text(mapping: Any, key: str) -> str:
    value = _get(mapping, key)
    return " ".join(value[:_MAX_TEXT].encode(errors="replace").decode().split()) if isinstance(value, str) else ""


def _referred(document: Any, reference: str) -> Any:
    start, *steps = reference.split("/")
    for step in steps:
        document = _get(document, step.replace("~1", "/").replace("~0", "~"))
    return document if start == "#" else None


def _servers(holder: Any) -> list[tuple[str, str]]:
    """The host and the base path of each."""
    listed = _get(holder, "servers")
    return [_server(server) for server in listed[:_MAX_SERVERS]] if isinstance(listed, list) else []


def _server(server: Any) -> tuple[str, str]:
    variables = _get(server, "variables")
    url = _VARIABLE.sub(lambda name: _text(_get(variables, name[1]), "default") or name[0], _text(server, "url"), 8)
    found = _SERVER.fullmatch(url[:_MAX_TEXT])
    return ((found[1] or "").lower(), found[2]) if found else ("", "")
