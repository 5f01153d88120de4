"""Read from package.json and tsconfig.json what decides where an import leads."""

import json
import re
from typing import Any

from tenure.languages.builder import setting
from tenure.model.manifest import dig
from tenure.model.summary import Summary

ENTRY_FIELDS = ("source", "types", "typings", "module", "main")

_STRING = r'("(?>[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[}\]])")
_MAX_CONDITIONS = 8


def read_settings(source: str, name: str) -> Summary:
    problem, data = "", None
    plain = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), source)
    try:
        data = json.loads(_TRAILING_COMMA.sub(lambda found: found[1] or "", plain).strip(" \t") or "{}")
    except json.JSONDecodeError as error:
        problem = f"not valid JSON at line {error.lineno}" if plain.strip() else ""
    except (ValueError, RecursionError):
        problem = "nested too deeply, or holds too long a number"
    found = _package(data) if name == "package.json" else _compiler(data)
    lines = source.count("\n") + (not source.endswith("\n"))
    entries = {key: setting(value) for key, value in found.items() if value is not None}
    return Summary([("", "file", 1, 1, lines, "", "", "")], entries, [], problem)


def _package(data: Any) -> dict[str, Any]:
    exports = dig(data, dict).get("exports")
    if exports is not None and not any(key.startswith(".") for key in dig(exports, dict)):
        exports = {".": exports}
    return {
        "name": dig(data, str, "name") or None,
        "next": any("next" in dig(data, dict, part) for part in ("dependencies", "devDependencies")) or None,
        "entries": tuple(filter(None, (dig(data, str, field) for field in ENTRY_FIELDS))),
        "exports": _patterns(exports),
        "imports": _patterns(dig(data, dict).get("imports")),
    }


def _compiler(data: Any) -> dict[str, Any]:
    options = dig(data, dict, "compilerOptions")
    return {
        "extends": _targets(dig(data, dict).get("extends")),
        "references": tuple(filter(None, (dig(item, str, "path") for item in dig(data, list, "references")))),
        "paths": _patterns(options.get("paths")),
        **{key: options[key] for key in ("baseUrl", "outDir", "rootDir") if isinstance(options.get(key), str)},
    }


def _patterns(table: Any) -> tuple[tuple[str, tuple[str, ...]], ...] | None:
    return tuple((key, _targets(value)) for key, value in table.items()) if isinstance(table, dict) else None


def _targets(value: Any, depth: int = 0) -> tuple[str, ...]:
    """The paths under every condition, in order: any of them may be the one that leads to source."""
    if isinstance(value, str):
        return (value,)
    inner = value.values() if isinstance(value, dict) else dig(value, list)
    if depth > _MAX_CONDITIONS:
        return ()
    return tuple(dict.fromkeys(target for item in inner for target in _targets(item, depth + 1)))
