"""Inputs on which a regular expression would backtrack for hours. Nothing is timed: a failure never ends.

benchmarks/growth.py looks for more.
"""

import pytest
from fuzz.parsers import PARSERS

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
    "a long word in a Gemfile": ("Gemfile", "gem 'a', " + "a" * 900_000),
}


@pytest.mark.parametrize(("parser", "text"), RUNS.values(), ids=RUNS)
def test_a_long_run_is_read(parser, text):
    assert PARSERS[parser][0](text) is not None
