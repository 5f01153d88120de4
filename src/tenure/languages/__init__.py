"""One folder per language. Each turns a file's bytes into a summary, and says where an import leads."""

from functools import lru_cache

from tenure.languages.c import C_AND_CPP
from tenure.languages.csharp import CSHARP
from tenure.languages.go import GO
from tenure.languages.java import JAVA
from tenure.languages.kotlin import KOTLIN
from tenure.languages.language import Language
from tenure.languages.openapi import OPENAPI
from tenure.languages.php import PHP
from tenure.languages.prisma import PRISMA
from tenure.languages.python import PYTHON
from tenure.languages.ruby import RUBY
from tenure.languages.rust import RUST
from tenure.languages.sql import SQL
from tenure.languages.swift import SWIFT
from tenure.languages.typescript import TYPESCRIPT

LANGUAGES: tuple[Language, ...] = (
    PYTHON,
    TYPESCRIPT,
    GO,
    JAVA,
    KOTLIN,
    CSHARP,
    SWIFT,
    RUST,
    C_AND_CPP,
    PHP,
    RUBY,
    SQL,
    PRISMA,
    OPENAPI,
)

BY_NAME = {language.name: language for language in LANGUAGES}
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
_CLAIMING = [(language, language.claims) for language in LANGUAGES if language.claims]


def language_of(path: str) -> Language | None:
    """The language that a source file is written in."""
    return _BY_SUFFIX.get(path[path.rfind(".") :].lower())


def reader_of(path: str) -> tuple[Language, str] | None:
    """The language that reads a source or configuration file, and the dialect to read it in."""
    name = path[path.rfind("/") + 1 :]
    if found := _reader_of_name(name):
        return found
    for language, claims in _CLAIMING:
        if claims(path):
            return language, name[name.rfind(".") :]
    return None


@lru_cache(4096)  # most of a large project's files share a few names
def _reader_of_name(name: str) -> tuple[Language, str] | None:
    if language := language_of(name):
        return language, name[name.rfind(".") :].lower()
    return next(((language, name) for language in LANGUAGES if language.configures(name)), None)
