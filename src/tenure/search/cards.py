"""What is indexed and embedded for a passage. The model reads prose, so code is given to it as a card of words."""

import re
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

from tenure.search import shelves
from tenure.search.words import spoken, terms
from tenure.store.search_index import Entry, Terms

_RECIPE = 1
"""Raise it when a card changes. Every vector is then made again."""

_SYNTAX = """a an and any as async await bool boolean catch class cls const def elif else except export false fn for
from func function if import in int is let new none not null number of or param pass private public raise return
self static str string the this throw to true try type typeof typing undefined var void with"""
_NOISE = frozenset(_SYNTAX.split())
_ANY_FOLDER = frozenset(("src", "lib", "index", "__init__", "main", "mod"))
_MARKUP = re.compile(r"https?://\S+|<!--.*?-->|:\w+:(?=`)|[`*#|>~^]+|[-=_]{3,}")
_DOC_WIDTH = 200


class Side(NamedTuple):
    """One text of a card. The card's vector is the weighted sum of its sides' vectors."""

    text: str
    tokens: int
    """The most that are read."""
    weight: float = 1.0


Card = Sequence[Side]


def terms_of(entry: Entry) -> Terms:
    if not entry.kind:
        above, _, heading = entry.title.rpartition(" > ")
        place = entry.cited_as if entry.cited_as else _last_folders(entry.path)
        return "", terms(f"{above} {heading} {heading} {place}"), terms(entry.text)
    owner, _, leaf = entry.name.rpartition(".")
    name = (leaf or entry.path.rpartition("/")[2]) if entry.name_line or entry.line == 1 else ""
    return (
        terms(name),
        terms(f"{owner if name else entry.name} {_last_folders(entry.path)} {entry.doc}"),
        terms(entry.text),
    )


def card_of(entry: Entry) -> Card:
    if not entry.kind:
        return [Side(" ".join(_MARKUP.sub(" ", f"{entry.title}: {entry.text}".lstrip(": ")).split()), 192)]
    owner, _, leaf = entry.name.rpartition(".")
    around = ", ".join(filter(None, (_said(owner), _said(_last_folders(entry.path)))))
    head, doc = f"{_said(leaf)} ({around}):".lstrip(), entry.doc[:_DOC_WIDTH]
    told = _NOISE.union(spoken(f"{entry.name} {doc}"))
    rest = " ".join(dict.fromkeys(word for word in spoken(entry.text) if len(word) > 1 and word not in told))
    if entry.shelf == shelves.TESTS:
        return [Side(f"{head} {doc} {rest}", 32 if entry.symbol else 64)]
    body = Side(f"{head} {doc} {rest}", 96)
    # The name and the first paragraph say what a symbol is for; the body's words would drown them.
    return [Side(f"{head} {entry.doc}", 48, 0.35), body._replace(weight=0.65)] if entry.symbol and rest else [body]


def digest_of(entry: Entry) -> int | None:
    """Equal for passages with the same card. None for one that gets no vector."""
    if entry.shelf == shelves.DATA:
        return None
    about = (_last_folders(entry.path), entry.name, entry.doc) if entry.kind else (entry.title,)
    return digest(str(entry.shelf), *about, " ".join(entry.text.split()))


def digest(*texts: str) -> int:
    hashed = blake2b("\0".join((str(_RECIPE), *texts)).encode(errors="replace"), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)


def _last_folders(path: str) -> str:
    """The end of a path, which says the most about what a file is for."""
    folder, _, name = path.rpartition("/")
    names = [*folder.split("/"), name.rpartition(".")[0] or name]
    return " ".join([name for name in names if name and name not in _ANY_FOLDER][-2:])


def _said(name: str) -> str:
    return " ".join(spoken(name))
