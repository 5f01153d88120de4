"""Answers do not assume the layout of Python or TypeScript."""

import pytest

from tenure import Tenure
from tenure.graph.view import module_name
from tenure.languages import language_of


@pytest.mark.parametrize(
    ("path", "signature", "count"),
    [
        ("a.py", "class A(Base[K, V], abc.ABC, metaclass=Meta)", 1),
        ("a.ts", "class A<T extends B> extends mix(B, C) implements D", 2),
        ("A.java", "record Point(int x, int y)", 0),
        ("A.java", "sealed class A extends B<K, V> implements C permits D, E", 2),
        ("a.go", "type A[T any] struct", 0),
    ],
)
def test_only_the_bases_in_a_signature_are_counted(path, signature, count):
    assert len(language_of(path).written_bases(signature)) == count


def test_only_a_language_s_own_front_file_stands_for_its_folder():
    paths = ("a/__init__.py", "a/index.ts", "a/index.py", "a/index.go")
    assert [module_name(path) for path in paths] == ["a", "a", "a.index", "a.index"]


def test_a_java_class_is_named_by_its_package_and_missed_when_that_goes(repo):
    main = "package app;\nimport org.shop.Cart;\nclass Main {\n void run() { Cart.open(); } }"
    cart = "package org.shop; public class Cart { public static void open() {} }"
    tenure = Tenure(repo.write({"src/app/Main.java": main, "src/org/shop/Cart.java": cart}).root)
    assert tenure.explore("org.shop.Cart.open").id == "src/org/shop/Cart.java::Cart.open"
    repo.commit()
    repo.write({"src/org/shop/Cart.java": None})
    assert {(use.line, use.missing) for use in tenure.impact(diff="HEAD").broken} == {
        (line, "src/org/shop/Cart.java::Cart") for line in (2, 4)
    }


def test_the_files_of_one_package_make_no_cycle(repo):
    calls = {"a": "b", "b": "a"}
    files = {f"{own}.go": f"package p\nfunc {own}() {{ {other}() }}" for own, other in calls.items()}
    shape = Tenure(repo.write(files).root).explore().architecture
    assert [len(part.uses) for part in shape.parts] == [1, 1]
    assert shape.cycles == []
