"""Python's answers to what the indexer and the linker ask of a language."""

import io
import tokenize
from functools import cache
from pathlib import Path

from tenure.languages import decoding
from tenure.languages.language import Tree
from tenure.languages.python.modules import locate, package, submodule
from tenure.model.errors import ProjectError
from tenure.model.summary import Summary

__all__ = ["expand", "extract", "locate", "package", "prelude", "submodule"]


def extract(source: bytes, dialect: str) -> Summary:
    if dialect == "pyproject.toml":  # only its place matters
        return Summary([], {}, [])
    from tenure.languages.python.definitions import summarise

    return summarise(decoded(source))


def decoded(source: bytes) -> bytes:
    """As UTF-8, with plain line ends."""
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(source).readline)
        return decoding.decoded(source, encoding).encode(errors="replace")
    except (SyntaxError, LookupError, UnicodeError) as error:
        raise ProjectError(f"cannot be decoded: {error}") from error


def expand(template: str, path: str, tree: Tree) -> str | None:
    from tenure.languages.python.frameworks.tables import app_table

    return app_table(template, path, tree)


@cache
def prelude() -> Summary:
    return extract(Path(__file__).with_name("prelude.stub").read_bytes(), ".pyi")
