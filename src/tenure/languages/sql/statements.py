"""The tables that SQL creates, drops, reads and writes.

This reads tokens and does not parse: queries in code have holes, placeholders and every dialect, which parsers refuse.
"""

import re
from collections.abc import Iterator

from tenure.model import marks
from tenure.model.regex import regex
from tenure.model.summary import TEXT, Entry, Expr, Use

HOLE = "{}"
"""Stands in a query for a part that is only known at run time."""

QUERY_WORDS = "select|insert|update|delete|with|create|alter|replace|merge|truncate|rename"
"""Those that can start a query in a string, as a regular expression."""

# MySQL's `#` starts a comment only where it cannot be PostgreSQL's operator or SQL Server's temporary table.
_COMMENT = r"--[^\n]*|/\*.*?(?:\*/|\Z)|(?<![^\n,;(])[ \t]*+#++[ \t][^\n]*"
# A word keeps its sign, since `#orders` is not `orders`, and `:from` is no keyword.
_PART = r""""[^"\n]*"|`[^`\n]*`|\[#{0,2}\w+\]|[\w${}%]++"""
_TOKEN = regex(rf"{_COMMENT}|'(?>[^']|'')*+'?|((?:@\w++@\.|##?|[@:])?(?>(?:{_PART})\.?)++|[(),;])", re.S)
_STARTS_QUERY = regex(rf"\s*(?>--.*\n\s*)*+\(?(?:{QUERY_WORDS})\s", re.I)
# Prose can start with "Select" or "Delete" too.
_PLAINLY_SQL = regex(
    r"(?-i:\b(?:FROM|INTO|SET|TABLE)\b)|\bwhere\s+[\w.\"]+\s*(?:[=<>!]|in\b|is\b|like\b)|\bvalues\s*\(|\*\)?\s+from\b"
    r"|\bset\s+[\w\"]+\s*=|\border\s+by\b|\btable\s+(?:if not exists\s+)?[\w\"]+\s*\("
    r"|\bon\s+\w+\.\w+\s*=|\blimit\s+[\d$?:]|\A\s*(?-i:select)\s+(?>[\w.]++,\s*+)++[\w.]++\s+from\s+[\w.]++[;\s]*\Z",
    re.I,
)
_TRUNCATES = regex(
    r"\s*(?:TRUNCATE|(?i:truncate(?=.*(?:;|cascade|identity)\s*\Z)))\s+(?i:(?:table|only)\s+)?(?>[\w.\"`{}]++,\s*)*+"
    r"[\w.\"`{}]++(?i:\s+(?:restart|continue) identity)?(?i:\s+cascade)?[;\s]*"
)
# SQL Server's way. Without its last argument, a name with a dot may be a column's.
_SP_RENAME = regex(r"sp_rename\s+N?'((?:\[?dbo\]?\.)?[\w\[\]]+)'\s*,\s*N?'([\w\[\]]+)'(?!\s*,\s*+(?!N?'object'))", re.I)
_DOWN = regex(r"^--\s*(?:\+goose down|\+migrate down|migrate:down)", re.I | re.M)
_NAME = regex(r"[^\W\d][\w$ -]*")
_BEFORE_NAME = {"if", "not", "exists", "only", "table", "into", "ignore", "or", "replace", "lateral", "low_priority"}
_BEFORE_INTO = {"insert", "replace", "merge", "ignore", "abort", "fail", "rollback", "low_priority", "high_priority"}
_NOT_TABLES = {"select", "set", "values", "of", "on", "where", "dual", "stdin", "skip", "nowait", "to", "order", "as"}
# Also each word that starts a list of its own, or the rest would be read once for each.
_AFTER_TABLES = {"by", "returning", "limit", "into", "from", "join", "table", "truncate"}
_TEMPORARY = {"temp", "temporary"}
_FROM_IS_AN_ARGUMENT = {"extract", "substring", "trim", "overlay"}
_LONGEST_COLUMNS = 200
_CATALOGUE = regex(r"pg_|sqlite_|(?:.*\.)?\[?(?:information_schema|sys)\]?\.")


def query_marks(query: str) -> list[Expr]:
    """The marks for a string in code; none unless it is plainly SQL."""
    if not (_STARTS_QUERY.match(query) and (_PLAINLY_SQL.search(query) or _TRUNCATES.fullmatch(query))):
        return []
    # Code that drops a table may never run, or may be a migration's way back.
    return [mark for event, name, _ in _events(query) if event != "drop" for mark in _marks(event, name)]


def read_file(content: str) -> tuple[dict[str, Entry], list[Use]]:
    uses: list[Use] = []
    line, counted = 1, 0
    content = _SP_RENAME.sub(lambda found: f";rename {found[1]} to {found[2]};" + "\n" * found[0].count("\n"), content)
    for event, name, at in _events(_DOWN.split(content, maxsplit=1)[0]):
        line += content.count("\n", counted, at)
        counted = at
        uses += [(marks.MARK, "", line, mark) for mark in _marks(event, name)]
    return {}, uses


def _marks(event: str, name: str) -> list[Expr]:
    text = (TEXT, name)
    if event in ("drop", "temporary"):
        return [marks.table(text, event)]
    if event == "create":
        return [marks.table(text, event), marks.access("writes", text)]
    return [marks.table(text, "use"), marks.access(event, text)]


def _events(sql: str) -> Iterator[tuple[str, str, int]]:
    """Each event (create, temporary, drop, reads or writes), with its table and its offset."""
    tokens = [(found[1], found.start()) for found in _TOKEN.finditer(sql) if found[1]]
    words = [token.lower() for token, _ in tokens] + [""] * 4
    derived = {
        _named_before(words, at) for at, word in enumerate(words) if word == "as" and _opens_query(words, at + 1)
    }
    brackets: list[str] = []
    start = 0
    for at, (_, offset) in enumerate(tokens):
        word, previous = words[at], words[at - 1]
        start = at if previous in ("", ";") else start
        verb = words[start]
        if word == "(":
            brackets.append(previous)
        elif word == ")" and brackets:
            brackets.pop()
        if verb == "rename" and words[at + 1] == "to" and previous in ("rename", "table", "tables", "exists", ","):
            old, new = (_name(tokens[each][0]) if words[each] else "" for each in (at, at + 2))
            if old and new and words[start + 1] != "user":
                yield from (("writes", old, offset), ("drop", old, offset), ("create", new, offset))
        aliased = _behind_alias(words, at) if word in ("update", "delete") else 0
        event = "writes" if aliased else _event(words, at, verb, brackets)
        is_list = event in ("reads", "drop") or word == "truncate"
        for name in _names(tokens, words, aliased or at + 1, event, is_list=is_list) if event else ():
            if event == "create" or name not in derived:
                yield event, name, offset
                if (verb, word) == ("alter", "table") and (renamed := _new_name(tokens, words, at)):
                    yield from (("drop", name, offset), ("create", renamed, offset))


def _opens_query(words: list[str], at: int) -> bool:
    return words[at] == "(" or "materialized" in words[at : at + 2]


def _named_before(words: list[str], at: int) -> str:
    """The name of the query in `name AS (`, or in `name(a, b) AS (`."""
    if words[at - 1] == ")":
        opening = (each for each in range(at - 1, max(at - _LONGEST_COLUMNS, 0), -1) if words[each] == "(")
        at = next(opening, at)
    return words[at - 1]


def _behind_alias(words: list[str], at: int) -> int:
    """Where the table is in `UPDATE o SET ... FROM orders o` or `DELETE o FROM orders o`; 0 in other statements."""
    if words[at + 2] not in ("set", "from"):
        return 0
    for step in range(at + 3, len(words)):
        if words[step] in (";", "update", "delete", "insert"):
            break
        if words[step] == words[at + 1]:
            for table in (step, step - 2 if words[step - 1] == "as" else step - 1):
                if words[table - 1] in ("from", "join"):
                    return table
    return 0


def _event(words: list[str], at: int, verb: str, brackets: list[str]) -> str:
    """SQL Server needs no semicolons, so `verb` may be that of an earlier statement."""
    word, previous, earlier = words[at], words[at - 1], words[at - 2]
    if previous in _TEMPORARY and word in ("table", "view") and earlier in ("create", "local", "replace", "global"):
        # A global one is part of the schema; only its rows pass.
        return "create" if (earlier, word) == ("global", "table") else "temporary"
    if word in _TEMPORARY and previous == "into" and earlier not in _BEFORE_INTO:
        return "temporary"
    if word == "table":
        if previous == "replace" and verb == "create":
            return "create"
        return {"create": "create", "unlogged": "create", "virtual": "create", "drop": "drop", "alter": "writes"}.get(
            previous, ""
        )
    if word == "from" and previous == "delete":
        return "writes"
    if word in ("from", "join"):
        is_argument = previous == "distinct" or (brackets and brackets[-1] in _FROM_IS_AN_ARGUMENT)
        return "" if is_argument or verb in ("revoke", "fetch", "copy") or earlier == "fetch" else "reads"
    if word == "into":
        return "writes" if previous in _BEFORE_INTO else ""
    if word == "update" and words[at + 2] == "set":
        return "writes"
    return "writes" if word in ("update", "truncate") and previous in ("", ";", "(", ")", "begin") else ""


def _names(tokens: list[tuple[str, int]], words: list[str], at: int, event: str, *, is_list: bool) -> Iterator[str]:
    while words[at] in _BEFORE_NAME:
        at += 1
    while at < len(tokens) and words[at] not in _NOT_TABLES and not _CATALOGUE.match(words[at]):
        name = _name(tokens[at][0])
        if not (name or words[at][0] in "#@") or (event == "reads" and words[at + 1] == "("):
            return
        if name:
            yield name
        # A list goes on after at most `as` and an alias.
        comma = next((step for step in (1, 2, 3) if words[at + step] in (",", ")", ";", "(")), 0)
        if not comma or words[at + comma] != "," or not is_list or _AFTER_TABLES.intersection(words[at : at + comma]):
            return
        at += comma + 1


def _new_name(tokens: list[tuple[str, int]], words: list[str], at: int) -> str:
    """MySQL may have AS for TO, or neither, and other changes in the same statement."""
    for step in range(at + 2, len(tokens) - 1):
        if words[step] in (";", "table"):
            break
        if words[step] == "rename":
            if words[step + 1] in ("to", "as") and words[step + 2]:
                return _name(tokens[step + 2][0])
            if words[step + 2] in ("", ";", ","):
                return _name(tokens[step + 1][0])
    return ""


def _name(token: str) -> str:
    """A table's own name, without its schema. Only a quoted one keeps its case."""
    last = token.rpartition(".")[2]
    name = last[1:-1] if last[:1] in '"`[' else last.lower()
    return name if _NAME.fullmatch(name) else ""
