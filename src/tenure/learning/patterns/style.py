"""Where tests live, and how things are named and laid out."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from tenure.learning.patterns.survey import Area, Place, Survey, evenly
from tenure.model.lessons import Lesson

_FILES_READ, _LONGEST_READ = 100, 20_000
_LEAST_CASES = 5
_SURE, _LIKELY = 0.8, 0.6
_CASES = {
    "snake_case": re.compile(r"[a-z][a-z0-9]*(?:_[a-z0-9]+)+"),
    "kebab-case": re.compile(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)+"),
    "camelCase": re.compile(r"[a-z][a-z0-9]*(?:[A-Z][a-z0-9]*)+"),
    "PascalCase": re.compile(r"(?:[A-Z][a-z0-9]+)+[A-Z]*"),
}
_TEST_NAME = re.compile(r"(tests?_).+|.+([._-](?:tests?|spec|cy))")
_BESIDE = "beside the code"
_INDENT = re.compile(r"\n([ \t]*)[^\s*]")
_STRING = re.compile(r"""[(=,:\[] ?(["'])[^"'\n\\]+\1""")

Case = tuple[str, Place]
"""One thing's style, and where it is."""


def style_lessons(survey: Survey, area: Area) -> Iterator[Lesson]:
    yield from _tests(survey, area)
    yield from _file_names(survey, area)
    texts = {file.path: survey.text(file.path) for file in evenly(area.files, _FILES_READ)}
    files = "files" if len(texts) == len(area.files) else "sampled files"
    language = area.language
    # Elsewhere a capital has a meaning: it marks a component, or what is exported.
    untold = ("",) if language.is_static and not language.embeds else ("", "PascalCase")
    functions = (
        (case, Place(path, symbol.line))
        for path in filter(texts.get, texts)
        for symbol in survey.graph.symbols_in(path)
        if symbol.kind in ("function", "method") and (case := _case(symbol.name.rpartition(".")[2])) not in untold
    )
    for topic, saying, noun, cases in (
        ("naming.functions", "Functions{} are named in {}", f"long names in {len(texts):,} {files}", functions),
        ("format.indent", "Code{} is indented with {}", files, _indents(texts)),
        ("format.quotes", "Strings{} take {} quotes", files, () if language.is_static else _quotes(texts)),
        ("format.semicolons", "Statements{} end {} a semicolon", files, _semicolons(area, texts)),
    ):
        # Any file that an agent opens shows these, so they wait to be asked for.
        yield from _majority(survey, area, topic, saying, noun, cases, background=True)


def _majority(
    survey: Survey, area: Area, topic: str, saying: str, noun: str, cases: Iterable[Case], *, background: bool
) -> Iterator[Lesson]:
    places = defaultdict(list)
    for style, place in cases:
        places[style].append(place)
    total = sum(map(len, places.values()))
    style, found = max(places.items(), key=lambda pair: len(pair[1]), default=("", []))
    if total >= _LEAST_CASES and len(found) >= _LIKELY * total:
        text = f"{saying.format(area.where, style)}: {len(found):,} of {total:,} {noun}"
        example = next((place for place in found[len(found) // 2 :] if not survey.is_in_marked_code(place)), None)
        value = style.replace("`", "")
        yield survey.lesson(
            area, topic, value, text, example, proposed=len(found) < _SURE * total, background=background
        )


def _tests(survey: Survey, area: Area) -> Iterator[Lesson]:
    paths = [file.path for file in area.tests if area.language.holds_tests(file.path)]
    homes = {path: _test_folder(area, path) for path in paths}
    # Each part of a project may have a folder of one name.
    namesakes = Counter(posixpath.basename(home) for home in set(homes.values()))
    is_one_place = max(Counter(homes.values()).values(), default=0) >= _SURE * len(paths)
    names = Counter(map(_test_name, paths))
    name, count = names.most_common(1)[0] if names else ("", 0)
    saying = "Tests{} live {}" + (
        f", named `{name}`".replace("{", "{{").replace("}", "}}") if name and count >= _SURE * len(paths) else ""
    )
    cases = []
    for path, home in homes.items():
        last = posixpath.basename(home)
        place = (
            _BESIDE if not home else f"in `**/{last}/`" if namesakes[last] > 1 and not is_one_place else f"in `{home}/`"
        )
        cases.append((place, Place(path)))
    yield from _majority(survey, area, "tests.location", saying, "test files", cases, background=False)


def _test_folder(area: Area, path: str) -> str:
    """The topmost folder above a test in which any file would count as one. Empty if there is none."""
    folders = (path[:at] for at, letter in enumerate(path) if letter == "/")
    return next((each for each in folders if area.language.is_test(f"{each}/x{area.language.suffixes[0]}")), "")


def _test_name(path: str) -> str:
    stem, suffix = posixpath.splitext(posixpath.basename(path))
    found = _TEST_NAME.fullmatch(stem)
    return f"{found[1] or ''}*{found[2] or ''}{suffix}" if found else ""


def _file_names(survey: Survey, area: Area) -> Iterator[Lesson]:
    """Of the commonest kind of file, since components and modules often differ."""
    suffixes = Counter(posixpath.splitext(file.path)[1] for file in area.files)
    suffix = suffixes.most_common(1)[0][0] if suffixes else ""
    stems = ((posixpath.basename(file.path).partition(".")[0], file.path) for file in area.files)
    cases = [(case, Place(path)) for stem, path in stems if path.endswith(suffix) and (case := _case(stem))]
    # Such names follow from the language's own rules, or from the class that each file holds.
    is_forced = all(case == "snake_case" for case, _ in cases)
    if area.language.has_namespaces and area.language.is_static and {case for case, _ in cases} == {"PascalCase"}:
        return
    saying = f"`{suffix}` files{{0}} are named in {{1}}" if area.folder else f"`{suffix}` files are named in {{1}}"
    yield from _majority(survey, area, "naming.files", saying, "whose name shows it", cases, background=is_forced)


def _case(name: str) -> str:
    return next((case for case, form in _CASES.items() if form.fullmatch(name.strip("_#$")[:100])), "")


def _indents(texts: dict[str, str]) -> Iterator[Case]:
    for path, text in texts.items():
        steps = Counter(
            "tabs" if "\t" in deeper else f"{len(deeper) - len(above)} spaces"
            for above, deeper in pairwise(_INDENT.findall(f"\n{text[:_LONGEST_READ]}"))
            if len(deeper) > len(above)
        )
        yield from ((style, Place(path)) for style, _ in steps.most_common(1))


def _quotes(texts: dict[str, str]) -> Iterator[Case]:
    for path, text in texts.items():
        yield from (
            ("double" if quote == '"' else "single", Place(path))
            for quote, _ in Counter(_STRING.findall(text, 0, _LONGEST_READ)).most_common(1)
        )


def _semicolons(area: Area, texts: dict[str, str]) -> Iterator[Case]:
    if not (statement_end := area.usage.statement_end):
        return
    for path, text in texts.items():
        ends = Counter(statement_end.findall(text, 0, _LONGEST_READ))
        yield from (("with" if end else "without", Place(path)) for end, _ in ends.most_common(1))
