"""Seeded damage to a sample: to its characters, or to the values of the JSON or TOML that it holds."""

import json
import os
import re
from contextlib import suppress
from random import Random

SCALE = int(os.environ.get("TENURE_FUZZ", "1"))
"""How many times the usual number of cases to try. The usual ones come first."""

PIECES = (
    *"\0\r\n\t \"'`\\/[](){}<>#*-_=:;,.|@$%&!?~^+",
    *("\r\n", "\ufeff", "\udcff", "\u2028", "\x85", "\xa0", "\u202e", "\x1b[2J", "\u0130", "\xdf", "\xb2", "\u0663"),
    *("\U0001f600", "\\ud800", "\\u0000", "```", "---\n", "<!--", "-->", "/*", "*/", "${", "../", "<![", "&#xD800;"),
    *("0", "-1", "1e999", "9" * 30, "9" * 5000, "0001-01-01", "9999-12-31T23:59:59-23:59", "2024-02-30", "[" * 1200),
)
VALUES = (
    *(None, True, False, 0, -1, 1.5, 1e300, 10**400, float("nan"), float("inf"), "", " ", "x", "\0", "\ud800", "\xb2"),
    *("9" * 30, "1e999", "nan", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "../..", "-", "http://["),
    *([], {}, [None], [[]], [{}], [1, "x"], {"": None}, {"type": []}, {"text": {}}, "x" * 1001, "a\nb"),
)
_TOML_VALUES = ("1", "true", '""', "[]", "{}", "[1]", "[[]]", "[{}]", "{a = 1}", "2024-01-01", "nan")


def cases(name, sample, number):
    random = Random(name)
    for _ in range(number * SCALE):
        yield mutated(sample, random)


def mutated(text, random):
    for _ in range(random.choice((1, 1, 2, 3))):
        text = (random.random() < 0.6 and _with_other_value(text, random)) or _with_other_characters(text, random)
    return text


def _with_other_characters(text, random):
    start, other = random.randint(0, len(text)), random.randint(0, len(text))
    end = start + random.choice((0, 1, 3, 10, 40))
    if numbers := [found.span() for found in re.finditer(r"\d+", text) if random.random() < 0.02]:
        start, end = random.choice(numbers)
    way = random.random()
    if way < 0.1:
        return text[:start]
    if way < 0.4:
        return text[:start] + random.choice(("", text[other : other + 30], text[start:end] * 3)) + text[end:]
    return text[:start] + random.choice(PIECES) + text[random.choice((start, end)) :]


def _with_other_value(text, random):
    lines = text.split("\n")
    at = random.randrange(len(lines))
    for before, written, after in (([], text, []), (lines[:at], lines[at], lines[at + 1 :])):
        with suppress(ValueError, RecursionError):
            if isinstance(content := json.loads(written), dict | list):
                return "\n".join([*before, json.dumps(with_other_value(content, random)), *after])
    key, equals, _ = lines[at].partition(" = ")
    return equals and "\n".join([*lines[:at], key + equals + random.choice(_TOML_VALUES), *lines[at + 1 :]])


def with_other_value(content, random):
    """A copy in which one value, at any depth, is of another kind or gone."""
    if not content or not isinstance(content, dict | list):
        return random.choice(VALUES)
    copy, key = content.copy(), random.choice(list(content) if isinstance(content, dict) else range(len(content)))
    way = random.random()
    if way < 0.1:
        del copy[key]
    else:
        copy[key] = random.choice(VALUES) if way < 0.3 else with_other_value(copy[key], random)
    return copy
