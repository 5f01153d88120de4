"""The kinds of passage that are embedded, filtered and ranked apart."""

import re

from tenure.model.passages import Area

SOURCE, DOCS, SESSIONS, HISTORY, TESTS, DATA = range(6)
"""In the order in which they are embedded. Data is found by keyword alone."""

AREAS: dict[int, Area] = {
    SOURCE: "code",
    DOCS: "docs",
    SESSIONS: "sessions",
    HISTORY: "history",
    TESTS: "code",
    DATA: "code",
}
OF_AREA: dict[Area, int] = {"code": SOURCE, "docs": DOCS, "sessions": SESSIONS, "history": HISTORY}

_DATA = re.compile(
    r"(?i)\.(?:json[lc5]?|ndjson|geojson|ipynb|csv|tsv|xml|plist|pot?|xliff?|strings|resx|properties|txt|log|dat|snap"
    r"|diff|patch|har|eml)$|(?:^|/)(?:LICEN[CS]E|COPYING|NOTICE|AUTHORS)[^/]*$"
)
_NOT_WRITTEN = re.compile(
    r"(?i)\.(?:lock|lockb|sum|map|svg|min\.\w+|mo|pyc|png|jpe?g|gif|webp|ico|pdf|woff2?|[ot]tf|eot|zip|gz|jar|wasm"
    r"|avif|bmp|tiff?|mp[34]|ogg|wav|webm|mov|tar|tgz|bz2|xz|7z|exe|dll|so|dylib|class|bin|sqlite3?|db)$"
    r"|(?:-lock|shrinkwrap)\.(?:json|yaml)$"
)
_TESTS = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec|e2e|testdata|fixtures)/|(?:[_.-](?:test|spec)|[a-z]Tests?)\.\w+$|(?:^|/)test_"
)


def is_written(path: str) -> bool:
    """Whether a file's name allows that it is text which someone wrote."""
    return not _NOT_WRITTEN.search(path)


def shelf_of_text(path: str) -> int:
    """For a file that no parser reads."""
    return DATA if _DATA.search(path) else TESTS if _TESTS.search(path) else SOURCE
