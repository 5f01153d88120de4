"""TypeScript's answers to what the indexer and the linker ask of a language."""

import codecs
from functools import cache
from pathlib import Path

from tenure.languages.typescript.modules import locate, package, submodule
from tenure.model.summary import Summary

__all__ = ["extract", "locate", "package", "prelude", "submodule"]


def extract(source: bytes, dialect: str) -> Summary:
    # The compiler reads UTF-16 if the file is marked so, and otherwise UTF-8.
    is_wide = source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    decoded = source.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
    decoded = decoded.replace("\r\n", "\n").replace("\r", "\n")
    if dialect.endswith(".json"):
        from tenure.languages.typescript.settings import read_settings

        return read_settings(decoded, dialect)
    from tenure.languages.typescript.exports import summarise

    return summarise(decoded.encode(), dialect)


@cache
def prelude() -> Summary:
    return extract(Path(__file__).with_name("prelude.stub").read_bytes(), ".ts")
