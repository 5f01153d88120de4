"""The deprecations that every walked language shares. Java's grammar carries the attributes of the others too."""

import re

import pytest

from tenure.languages.java.rules import RULES
from tenure.languages.markers.targets import markers


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("/** Adds.\n *\n * @deprecated use {@link #sum} */ void add() {}", [("A.add", "", ("#sum",))]),
        ("// Adds.\n//\n// Deprecated: Use sum instead.\nvoid add() {}", [("A.add", "", ("sum",))]),
        ("// Deprecated: Use sum instead.\n\nvoid add() {}", []),
        ("// Skips deprecated options.\nvoid add() {}", []),
        ('@Old(since = "1.2", note = "Use sum instead.") @Tag("use x_y") int add;', [("A.add", "", ("sum",))]),
        ('@Old(renamed = "sum(_:)") void add() {}', [("A.add", "", ("sum",))]),
        ('@Old @Tag("Use x_y instead") class B {}', [("A.B", "", ())]),
        ("int add; // Deprecated: use sum.\nint sum;", [("A.add", "", ("sum",))]),
        ("void add(@Old int a) {}", []),
        ('@Old("Use " + nameof(sum) + " instead.") void add() {}', [("A.add", "", ("sum",))]),
        ("@Old void add(int a) {} void add() {}", [("A.add", "int a", ())]),
    ],
)
def test_a_marker_is_about_its_own_declaration(monkeypatch, code, expected):
    monkeypatch.setattr(RULES, "deprecating", re.compile(rb"@Old\b"))
    found = markers(RULES.marked(f"class A {{\n{code}\n}}".encode()))
    assert [(marker.name, marker.usage, marker.successors) for marker in found] == expected
