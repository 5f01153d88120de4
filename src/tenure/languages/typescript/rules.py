"""TypeScript's answers to what the indexer and the linker ask of a language."""

from functools import cache
from pathlib import Path

from tenure.languages.decoding import as_utf8, decoded
from tenure.languages.typescript.frameworks.places import expand
from tenure.languages.typescript.modules import locate, package, submodule
from tenure.model.summary import Summary

__all__ = ["expand", "extract", "locate", "package", "prelude", "submodule"]


def extract(source: bytes, dialect: str) -> Summary:
    if dialect.endswith(".json"):
        from tenure.languages.typescript.settings import read_settings

        return read_settings(decoded(source), dialect)
    from tenure.languages.typescript.frameworks.extraction import summarise

    return summarise(as_utf8(source), dialect)


@cache
def prelude() -> Summary:
    return extract(Path(__file__).with_name("prelude.stub").read_bytes(), ".ts")
