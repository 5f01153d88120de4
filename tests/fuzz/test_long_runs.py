"""Inputs on which a regular expression would backtrack for hours. Nothing is timed: a failure never ends.

benchmarks/growth.py looks for more.
"""

import pytest
from fuzz.parsers import PARSERS

from tenure import Tenure

RUNS = {
    "options of make": ("rule file", "`make " + "-j " * 60 + "!`"),
    "options of npm": ("rule file", "`npm " + "-w " * 90 + "!`"),
    "a fence of bars": ("rule file", "```\n" + "|" * 190_000 + "\n```"),
    "a branch of colons": ("rule file", "```\n|-- a" + ":" * 190_000 + "!\n```"),
    "escapes in an open string": ("code pattern", '"' + "\\a" * 60),
    "spaces in a custom property": (
        "style sheet",
        ":root {" + ("--a:" + " " * 1_900 + "b" + " " * 9 + "c;") * 50 + "}",
    ),
    "signs in an error": ("error output", "Error: no " + "<" * 200_000),
    "stars after a name": ("claims", "a" + "*" * 500_000),
    "a long decorator": ("a.py", "@deprecate" + "a" * 19_000 + "1\ndef old(): ...\n"),
    "a long name in an annotation": ("A.java", "@Deprecated(" + "a" * 7_000 + ") class A {}"),
    "spaces in an option's name": ("setup.cfg", "[metadata]\nname" + " " * 900_000 + "a = b\n"),
    "a run of quotes": ("a.rb", "'" * 19_000),
    "spaces in a Gradle script": ("build.gradle", "description" + " " * 900_000),
    "a long word in a Gemfile": ("Gemfile", "gem 'a', " + "a" * 900_000),
}


@pytest.mark.parametrize("name", ["a.py", "a.go"])
def test_a_file_that_its_grammar_would_take_hours_over_is_skipped(repo, monkeypatch, name):
    monkeypatch.setattr("tenure.languages.parsing._SECONDS", 0.1)
    monkeypatch.setattr("tenure.languages.parsing._SECONDS_FOR_A_MEGABYTE", 0)
    report = Tenure(repo.write({name: ("<!--" * 100 + "\n") * 2_000, "b.py": "def b(): ..."}).root).index()
    assert [(each.path, each.reason) for each in report.skipped] == [(name, "takes too long to parse")]
    assert report.symbols == 1


@pytest.mark.parametrize(("parser", "text"), RUNS.values(), ids=RUNS)
def test_a_long_run_is_read(parser, text):
    assert PARSERS[parser][0](text) is not None
