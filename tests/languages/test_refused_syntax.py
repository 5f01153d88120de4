"""Sound code that a grammar refuses."""

import pytest

from tenure import Tenure


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.go", "package a\nfunc first(a, b any) {}\nfunc last() { first(new(1), new(0.5)) }\n"),
        ("a.swift", "func first(_ a: Done) {}\nfunc last() {\n  first(.success(()))\n}\n"),
    ],
)
def test_it_is_read_whole(repo, edges, path, code):
    assert edges({path: code}) == {f"{path}::last -> {path}::first"}
    assert Tenure(repo.root).index().partial == []
