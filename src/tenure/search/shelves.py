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
_TESTS = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec|e2e|testdata|fixtures)/|(?:[_.-](?:test|spec)|[a-z]Tests?)\.\w+$|(?:^|/)test_"
)


def shelf_of_text(path: str) -> int:
    """For a file that no parser reads."""
    return DATA if _DATA.search(path) else TESTS if _TESTS.search(path) else SOURCE
