"""How answers say that something is deprecated, and what is left of it."""

from collections.abc import Collection, Sequence

from tenure.model.deprecations import DeprecatedCode, Remaining, split_usage
from tenure.model.facts import plain

_LONGEST_ADVICE = 150
_FILES_SHOWN = 6
_LINES_SHOWN = 4


def marked_ids(marks: Sequence[DeprecatedCode]) -> frozenset[str]:
    return frozenset(mark.id for mark in marks)


def flagged(label: str, id: str | None, marked: Collection[str]) -> str:
    return f"{label} [deprecated]".lstrip() if id in marked else label


def headline(marks: Sequence[DeprecatedCode], ids: Collection[str]) -> str:
    """What the reader must know of the things that were asked about."""
    whole = [mark for mark in marks if mark.id in ids]
    if whole and len(ids) == 1:
        return f"DEPRECATED{_advice(whole[0])}."
    partly = [mark for mark in marks if mark.id not in ids and split_usage(mark.id)[0] in ids]
    return f"{_listed('DEPRECATED', whole)} {_listed('Live, but with a deprecated usage', partly)}".strip()


def advice(marks: Sequence[DeprecatedCode], asked: Collection[str] = ()) -> str:
    """What to use in place of the other things that are flagged."""
    whole = [mark for mark in marks if mark.replacement and mark.id not in asked and not split_usage(mark.id)[1]]
    return _listed("Deprecated", whole)


def _listed(heading: str, marks: Sequence[DeprecatedCode]) -> str:
    """It is outside the budgeted sections, so it is kept short."""
    said: list[str] = []
    for mark in marks:
        entry = _short(mark.id) + _advice(
            mark._replace(replacement=mark.replacement and mark.replacement.rpartition("::")[2])
        )
        if said and len("".join(said)) + len(entry) > _LONGEST_ADVICE:
            said.append(f"{len(marks) - len(said):,} more")
            break
        said.append(entry)
    return f"{heading}: {'; '.join(said)}." if said else ""


def _advice(mark: DeprecatedCode) -> str:
    words = f" with {plain(mark.within)}" if mark.within else ""
    words += f" in {', '.join(map(plain, mark.scope))}" if mark.scope else ""
    return words + (f", use {plain(mark.replacement, 100)}" if mark.replacement else "")


def _short(id: str) -> str:
    return plain(id.partition("::")[2] or id, 100)


def remaining_line(left: Remaining, *, with_places: bool) -> str:
    if not left.total:
        said = "No uses remain" if not left.guesses else "No certain uses remain"
    else:
        said = f"{left.total:,} use{'s remain' if left.total > 1 else ' remains'}"
        said += f" in {left.files:,} files" if left.files > 1 else ""
        said += f" ({left.in_tests:,} in tests)" if left.in_tests else ""
    if left.guesses:
        said += f"; {left.guesses:,} more by name only"
    if left.total and left.migrated is not None:
        # Never all, nor none, by rounding.
        percent = min(max(round(left.migrated * 100), left.migrated > 0), 100 - (left.total > left.in_tests))
        said += f"; the replacement has {left.replacement_uses:,}, so {percent}% migrated"
    by_file: dict[str, list[str]] = {}
    for use in left.uses if with_places else ():
        by_file.setdefault(use.path, []).append(str(use.line))
    places = [
        f"{plain(path)}:{','.join(lines[:_LINES_SHOWN])}{',…' * (len(lines) > _LINES_SHOWN)}"
        for path, lines in list(by_file.items())[:_FILES_SHOWN]
    ]
    more = f" and {left.files - len(places):,} more files" if left.files > len(places) else ""
    return f"  {said}: {' '.join(places)}{more}" if places else f"  {said}."
