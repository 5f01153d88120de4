"""Jira's CSV export, whose `Comment` column repeats once for each comment."""

import csv
import re
from collections.abc import Iterator, Sequence
from io import StringIO
from itertools import accumulate

from tenure.model.errors import InvalidInputError
from tenure.model.graph import Skipped
from tenure.model.resources import Resource, Section
from tenure.sources.content import LARGEST_CONTENT, Content
from tenure.sources.formats import jira
from tenure.sources.formats.fields import time_of

_KEY_COLUMNS = ("issue key", "work item key", "key")
_HEADER_WITHIN = 50
"""Lines. A spreadsheet's user may have put a title above the header."""
_COMMENT = re.compile(r"(?s)(\d[^;\n]{5,30}\d(?: ?[AaPp][Mm])?);([^;\n]{0,128});(.*)")


def read(content: Content) -> Iterator[Resource | Skipped]:
    csv.field_size_limit(LARGEST_CONTENT)
    top = content.text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]
    delimiter = next(
        (mark for line in top for mark in ",;\t|" if _columns(next(csv.reader([line], delimiter=mark), []))), None
    )
    if delimiter is None:
        if content.is_named:
            raise InvalidInputError(
                "It is not a Jira export: no header has the columns Issue key and Summary.",
                "Export from Jira in English, or turn other tables into JSON Lines.",
            )
        return
    rows = csv.reader(StringIO(content.text), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    columns: list[str] = []
    line, keyless, undated = 1, [], ""
    for row in rows:
        # Jira exports a thousand issues at a time, so people join files, and each has its own columns.
        if header := _columns(row):
            columns = header
        elif columns and any(cell.strip() for cell in row):
            if ticket := _ticket(content.name, columns, row, line):
                dates = (cell for name, cell in zip(columns, row, strict=False) if name in ("created", "updated"))
                undated = undated or next((cell[:40] for cell in dates if cell.strip() and not time_of(cell)), "")
                yield ticket
            else:
                keyless.append(line)
        line = rows.line_num + 1
    if undated:
        problem = f"A date such as {undated!r} could be two days, or is none, and is left out."
        yield Skipped(f"{content.name}, some dates", f"{problem} Save dates as 2024-03-01.")
    if keyless:
        more = f" and {len(keyless) - 1:,} more" if keyless[1:] else ""
        yield Skipped(f"{content.name}, line {keyless[0]}{more}", "The row has no issue key, such as ENG-318.")


def _columns(row: Sequence[str]) -> list[str]:
    """The names of the columns, if the row is a header."""
    names = [" ".join(cell.replace("_", " ").strip('\ufeff" ').lower().split()) for cell in row if len(cell) < 200]
    key = next((name for name in _KEY_COLUMNS if name in names), None)
    is_header = key and "summary" in names and len(names) == len(row)
    return ["issue key" if name == key else name for name in names] if is_header else []


def _ticket(file: str, columns: Sequence[str], row: Sequence[str], line: int) -> Resource | None:
    lines = accumulate((cell.count("\n") for cell in row), initial=line)
    cells = [
        (name, cell.strip(), start) for name, cell, start in zip(columns, row, lines, strict=False) if cell.strip()
    ]
    first = {name: cell for name, cell, _ in reversed(cells)}
    if not jira.KEY.fullmatch(first.get("issue key", "")):
        return None
    start = next((start for name, _, start in cells if name == "description"), line)
    opening = Section(
        first.get("description", ""), line=start, author=first.get("reporter"), time=time_of(first.get("created", ""))
    )
    # A library that reads the file and writes it again numbers the repeated columns.
    comments = [_comment(cell, start) for name, cell, start in cells if re.fullmatch(r"comments?[ .]*\d*", name)]
    if all(each.time for each in comments):
        comments.sort(key=lambda each: each.time or "")
    return jira.ticket(
        first["issue key"],
        first.get("summary", ""),
        [opening, *comments],
        file=file,
        state=first.get("status"),
        time=time_of(first.get("updated", "")),
    )


def _comment(cell: str, line: int) -> Section:
    match = _COMMENT.fullmatch(cell)
    return Section(match[3], line=line, author=match[2], time=time_of(match[1])) if match else Section(cell, line=line)
