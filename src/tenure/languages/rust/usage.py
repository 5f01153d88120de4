"""How Rust's imports and errors read, and what its well-known crates are for."""

import re
from collections.abc import Iterator

from tenure.languages.rust.crates import STANDARD, crate_name
from tenure.languages.usage import Imported, Usage

_USE = re.compile(r"^[ \t]*(?:pub(?:\([\w: ]+\))? +)?(?:use|extern crate) ++([\w\s:{},*]{1,4000}+);", re.MULTILINE)
_TOKEN = re.compile(r"\w+(?:\s+as\s+\w+)?|[{},*]")
_JOBS = {
    "http.server": "axum actix-web rocket warp poem tide",
    "http.client": "reqwest ureq surf isahc",
    "async.runtime": "tokio async-std smol",
    "orm": "diesel sqlx sea-orm",
    "errors": "anyhow eyre color-eyre failure error-chain",
    "errors.derive": "thiserror snafu quick-error failure",
    "logging": "log tracing slog",
    "cli": "clap structopt argh lexopt docopt pico-args",
    "dates": "chrono time jiff",
    "lazy.statics": "lazy_static once_cell",
    "yaml": "serde_yaml serde_yml serde_yaml_ng",
}


def _imports(text: str) -> list[Imported]:
    return [each for tree in _USE.findall(text) for each in _leaves(tree)]


def _leaves(tree: str) -> Iterator[Imported]:
    groups: list[list[str]] = [[]]
    path: list[str] = []
    local = ""
    for token in (*_TOKEN.findall(tree), ","):
        if token == "{":
            groups.append(path)
            path, local = [*path], ""
        elif token in ",}":
            if local and path:
                module, name = (path, "") if len(path) == 1 else (path[:-1], path[-1])
                yield Imported("::".join(module), name, "" if local in "*_" else local)
            groups = groups[: -1 if token == "}" and len(groups) > 1 else None]
            path, local = [*groups[-1]], ""
        else:
            words = token.split()
            path += words[:1] if words[0] != "self" or not path else []
            local = words[-1] if len(words) > 1 else path[-1]


def _package(module: str) -> str | None:
    root = module.partition("::")[0]
    return None if root in ("crate", "self", "super") or root[:1].isupper() else root


USAGE = Usage(
    title="Rust",
    imports=_imports,
    may_import=re.compile(r"^[ \t]*(?:pub\S* +)?use |^[ \t]+\w[\w:{}, ]{0,200},[ \t]*$|^\};", re.MULTILINE),
    import_statement=_USE,
    not_code=re.compile(
        r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|\br(#{1,8})"[\s\S]*?(?:"\1|\Z)|"(?>\\[\s\S]|[^"\\])*+"?|'(?:\\.|[^'\\\n])'"""
    ),
    definition=re.compile(
        r"^(?:pub\S* +)?(?:(?:async|unsafe|const) +)*(?:fn|struct|enum|trait|type|const|static) +(\w++)", re.MULTILINE
    ),
    raised=re.compile(r"\bErr\(((?:\w+::){0,4}\w*Error)\b"),
    is_built_in_error=lambda name: name.startswith(("std::", "io::", "fmt::")),
    package=_package,
    is_standard=lambda package: package in STANDARD,
    import_names=lambda dependency: (crate_name(dependency),),
    serves=lambda dependency: "",
    jobs={topic: names.split() for topic, names in _JOBS.items()},
    tool_files={},
)
