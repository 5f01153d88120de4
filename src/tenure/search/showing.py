"""How much of each hit is worth its tokens. That depends on what was asked."""

from collections.abc import Sequence

from tenure.model.passages import Shown
from tenure.search.query import Query
from tenure.search.ranking import Found

_UNQUOTED = 7
"""A limit that goes further than this quotes as many more."""
_LEADING = 3
_MOST_PROSE, _AS_GOOD = 3, 0.1
_WITH_A_LINE = 4


def how_shown(hits: Sequence[Found], query: Query, limit: int) -> list[Shown]:
    """The first is quoted. For "where", the others' places are the answer; for "how", their lines are the examples."""
    quoted = {*range(max(limit - _UNQUOTED, 1)), *_telling(hits, query)}
    asks_how = query.asks_for_the_present and not query.asks_for_code
    lined = len(hits) if asks_how else max(limit // 2, _WITH_A_LINE)
    return ["passage" if at in quoted else "line" if at < lined else "place" for at in range(len(hits))]


def _telling(hits: Sequence[Found], query: Query) -> list[int]:
    """The best prose, which is no use as a mere place. A reason may also be in a comment of the best code."""
    if query.asks_for_code:
        return []
    among = hits if query.asks_for_reasons else hits[:_LEADING]
    prose = [at for at, each in enumerate(among) if not each.entry.kind]
    prose = [at for at in prose if hits[at].score >= hits[prose[0]].score - _AS_GOOD][:_MOST_PROSE]
    code = [at for at, each in enumerate(hits[:_LEADING]) if each.entry.kind] if query.asks_for_reasons else []
    return prose + code[:1]
