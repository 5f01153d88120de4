"""When two spellings are one thing: the keys of names, values and topics, and the words that recall matches."""

import re
import threading
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

import Stemmer

from tenure.model.events import PACKAGE
from tenure.model.regex import regex
from tenure.model.words import HUMP, STOP_WORDS, token_matches, unaccented

# Other names for exactly the same thing. These decide, so nothing that is merely related belongs here.
_SAME = {
    "postgresql": ("postgres", "pgsql"),
    "mongodb": ("mongo",),
    "sqlite": ("sqlite3",),
    "sql server": ("mssql", "ms sql", "microsoft sql server"),
    "elasticsearch": ("elastic search",),
    "kafka": ("apache kafka",),
    "s3": ("aws s3", "amazon s3"),
    "gcp": ("google cloud", "google cloud platform"),
    "aws": ("amazon web services",),
    "kubernetes": ("k8s",),
    "javascript": ("js",),
    "typescript": ("ts",),
    "go": ("golang",),
    "node": ("nodejs", "node.js"),
    "react": ("reactjs", "react.js"),
    "vue": ("vuejs", "vue.js"),
    "nextjs": ("next.js",),
    "express": ("expressjs", "express.js"),
    "moment": ("momentjs", "moment.js"),
    "tailwind": ("tailwindcss", "tailwind css"),
    "pytest": ("py.test",),
    "scikit-learn": ("sklearn",),
}
_SAME_AS = {other: name for name, others in _SAME.items() for other in others if name.isalnum() and len(other) > 2}
# Abbreviations and close words. These only help a query to match, or suggest twin topics.
_CLOSE = {
    "database": ("db", "dbs"),
    "auth": ("authentication", "authenticate", "authenticated", "authn"),
    "config": ("configuration", "configure", "configured", "cfg"),
    "environment": ("env",),
    "repository": ("repo", "repos"),
    "library": ("lib", "libs"),
    "dependency": ("dep", "deps"),
    "docs": ("documentation",),
    "deploy": ("deployment", "deployments"),
    "log": ("logger", "loggers"),
    "lint": ("linter", "linters"),
    "format": ("formatter",),
    "package": ("pkg",),
    "production": ("prod",),
    "message": ("msg",),
    "directory": ("dir", "folder", "folders"),
    "application": ("app", "apps"),
    "language": ("lang",),
    "choose": ("chose", "chosen", "choice"),
    "write": ("wrote", "written"),
    "build": ("built",),
    "keep": ("kept",),
    "run": ("ran",),
}
_CLOSE_TO = {other: word for word, others in _CLOSE.items() for other in others}

_JOINER = regex(r"(?<=[^\W\d_])[-_ ](?=[^\W\d_])")
_TOPIC_BREAK = regex(r"[-_ ./:]+")
_LONGEST_WORD = 64
_CACHED = 100_000


def _tidy(name: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return _JOINER.sub("-", spaced.rstrip(".").strip("`'\"\u2018\u2019\u201c\u201d").removesuffix("()")) or spaced


def tidy_topic(topic: str) -> str:
    """A topic as it is stored and shown."""
    dotted = ".".join(topic.split()).strip(".")
    return dotted if re.fullmatch(r"[a-z0-9._/-]+(?:[A-Z][a-z0-9._/-]+)+", dotted) else dotted.lower()


class Vocabulary:
    """The built-in aliases together with a project's own."""

    def __init__(self, aliases: Mapping[str, Sequence[str]] | None = None) -> None:
        self._names: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        self._keys: set[str] = set()
        for table in (_SAME, aliases or {}):
            for name, others in table.items():
                self._unite(name, others)
        self._topics = {
            spelling_key(other): spelling_key(self.key(name))
            for name, others in (aliases or {}).items()
            for other in (name, *others)
        }
        phrases = sorted((spelling for spelling in self._spellings if not spelling.isalnum()), key=len, reverse=True)
        self._phrases = re.compile(rf"(?i)\b(?:{'|'.join(map(re.escape, phrases))})\b")
        self._stemmer = Stemmer.Stemmer("english", 0)
        self._stemming = threading.Lock()
        self._split_again = lru_cache(_CACHED)(self._split)

    def _unite(self, name: str, others: Sequence[str]) -> None:
        key = self.key(name)
        absorbed = {self.key(other) for other in others} & self._keys
        self._keys.add(key)
        for table in (self._names, self._spellings) if absorbed else ():
            table.update({spelling: key for spelling, known in table.items() if known in absorbed})
        for spelling in (name, *others):
            self._names[_tidy(spelling)] = self._spellings[spelling.casefold()] = key

    def key(self, name: str) -> str:
        """Equal for two spellings of one value or name."""
        tidy = _tidy(name)
        return self._names.get(tidy) or " ".join(self._names.get(word, word) for word in tidy.split(" "))

    def spellings(self, name: str) -> set[str]:
        """The ways in which a text may write this name."""
        key = self.key(name)
        return {name.casefold(), key, *(spelling for spelling, known in self._spellings.items() if known == key)}

    def topic_key(self, topic: str) -> str:
        """Equal for two spellings of one topic, the project's aliases included."""
        if topic.startswith(PACKAGE):
            return topic
        key = spelling_key(topic)
        return self._topics.get(key, key)

    def terms(self, text: str) -> list[tuple[str, list[str]]]:
        """Each word that carries meaning, stemmed, with its parts if it is an identifier such as `getUser`."""
        if not text.isascii():
            text = unaccented(text)
        text = self._phrases.sub(lambda match: self._spellings.get(match[0].casefold(), match[0]), text)
        terms: list[tuple[str, list[str]]] = []
        for match in token_matches(text):
            token = match[0]
            if match.lastindex:
                terms += ((token[at : at + 2], []) for at in range(max(len(token) - 1, 1)))
            else:
                terms += self._split_again(token) if len(token) <= _LONGEST_WORD else self._split(token)
        return terms

    def _split(self, token: str) -> list[tuple[str, list[str]]]:
        folded = token.casefold()
        if folded in self._spellings:
            return [(self.stem(word[0]), []) for word in token_matches(self._spellings[folded])]
        if folded in STOP_WORDS or not (whole := folded.replace("_", "")):
            return []
        parts = [part.casefold() for part in HUMP.split(token) if part]
        stems = [self.stem(part) for part in parts if part not in STOP_WORDS] if len(parts) > 1 else []
        return [(self.stem(whole), stems)]

    def words(self, text: str) -> list[str]:
        """The terms of a text and their parts, in order."""
        return [word for whole, parts in self.terms(text) for word in (whole, *parts)]

    def stem(self, word: str) -> str:
        with self._stemming:
            stem: str = self._stemmer.stemWord(_CLOSE_TO.get(word, word)[:_LONGEST_WORD])
        return stem


@cache
def built_in() -> Vocabulary:
    """For every base with no aliases of its own."""
    return Vocabulary()


@lru_cache(_CACHED)
def spelling_key(topic: str) -> str:
    """Equal for two topics that differ only in case, separators or a built-in alias."""
    parts = [_SAME_AS.get(part, part) for part in _TOPIC_BREAK.split(unicodedata.normalize("NFKC", topic).casefold())]
    # Between digits a separator does count: 3.11 is not 31.1.
    return re.sub(r"(?<!\d)\.|\.(?!\d)", "", ".".join(parts))


def sentence_key(text: str) -> str:
    """Equal for two texts that differ only in case, spacing, code marks or a final stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("`", "").split()).rstrip(".! ")
