"""One folder per language. Each turns a file's bytes into a summary, and says where an import leads."""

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


def language_of(path: str) -> Language | None:
    """The language that a source file is written in."""
    return _BY_SUFFIX.get(path[path.rfind(".") :].lower())


def reader_of(path: str) -> tuple[Language, str] | None:
    """The language that reads a source or configuration file, and the dialect to read it in."""
    name = path[path.rfind("/") + 1 :]
    if language := language_of(name):
        return language, name[name.rfind(".") :].lower()
    for language in LANGUAGES:
        if language.configures(name):
            return language, name
        if language.claims and language.claims(path):
            return language, name[name.rfind(".") :]
    return None
