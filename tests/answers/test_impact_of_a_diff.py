import pytest

from tenure import Tenure
from tenure.model.errors import GitError, InvalidInputError


def changes(project, ref="HEAD"):
    return {each.id: each.now or each.change for each in project.impact(diff=ref).changes}


def broken(result):
    return {(use.id, use.line) for use in result.broken}


def test_a_clean_tree_has_no_impact(shop):
    result = shop.impact(diff="HEAD")
    assert (result.changes, result.tests, result.notes) == ([], [], ["No code has changed."])


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("shop/money.py", "* 100", "* 10", {"shop/money.py::cents": "changed"}),
        ("shop/money.py", "rounding=None", "rounding", {"shop/money.py::cents": "signature"}),
        ("shop/stores.py", "return order", "return None", {"shop/stores.py::Disk.save": "changed"}),
        ("shop/money.py", "def cents", "# A comment.\n\n\ndef cents", {}),
        ("shop/money.py", "\n", "\r\n", {}),
        ("shop/money.py", "\n", "\r", {}),
        ("shop/money.py", '"""Sums', '\ufeff"""Sums', {}),
        ("shop/money.py", "def unused", "print(1)\ndef unused", {"shop/money.py": "changed"}),
        ("shop/money.py", "def unused", "def spare", {"shop/money.py::unused": "shop/money.py::spare"}),
        ("shop/money.py", "def unused", "@cents\ndef unused", {"shop/money.py::unused": "changed"}),
        ("shop/orders.py", "from shop.money import", "from decimal import", {"shop/orders.py::total": "changed"}),
        (
            "shop/money.py",
            "def unused():\n    return 0",
            "from math import (\n    pi,\n)\ndef unused():\n    return pi",
            {"shop/money.py::unused": "changed"},
        ),
    ],
)
def test_an_edit_is_pinned_to_its_symbol(shop, edit, path, old, new, expected):
    edit(path, old, new)
    assert changes(shop) == expected


def test_an_edit_to_a_setter_is_one_to_its_property(ask, repo, edit):
    source = "class A:\n @property\n def x(self):\n  return 1\n @x.setter\n def x(self, v):\n  print(2)\n"
    project = ask({"a.py": source})
    repo.commit()
    edit("a.py", "print(2)", "print(3)")
    assert changes(project) == {"a.py::A.x": "changed"}


def test_only_the_tests_of_what_changed_are_named(shop, edit):
    edit("shop/stores.py", "pass", "return 1")
    assert shop.impact(diff="HEAD").tests == ["tests/test_stores.py"]


def test_a_rename_shows_the_callers_that_it_broke_through_a_reexport_too(shop, edit):
    edit("shop/orders.py", "def place", "def submit")
    for result in (shop.impact(diff="HEAD"), shop.impact(["place"]), shop.impact(["shop/orders.py::place"])):
        assert broken(result) >= {("shop/cli.py::main", 5), ("shop/__init__.py", 1)}
        assert "tests/test_orders.py" in result.tests
        assert "shop/cli.py::main" in {each.id for each in result.dependents}


def test_a_dropped_reexport_breaks_its_users(shop, ask):
    assert ("shop/cli.py::main", 5) in broken(ask({"shop/__init__.py": ""}).impact(diff="HEAD"))


def test_a_removed_method_breaks_its_callers(shop, edit):
    edit("shop/stores.py", "def close", "def shut")
    assert broken(shop.impact(diff="HEAD")) == {("tests/test_stores.py::test_close", 3)}


def test_a_deleted_file_breaks_its_importers(shop, ask):
    result = ask({"shop/money.py": None}).impact(diff="HEAD")
    assert broken(result) >= {("shop/orders.py::total", 5), ("tests/test_money.py::test_cents", 3)}
    assert result.tests[0] == "tests/test_money.py"


def test_typescript_callers_are_broken_under_any_alias(ask, repo):
    user = "import { old as alias } from './a.js'\nexport function f() {\n  alias()\n}\n"
    project = ask({"a.ts": "export function old() {}\n", "b.ts": user})
    repo.commit()
    for content in ("export function fresh() {}\n", None):
        assert broken(ask({"a.ts": content}).impact(diff="HEAD")) == {("b.ts", 1), ("b.ts::f", 3)}
    assert changes(project) == {"a.ts": "removed", "a.ts::old": "removed"}


def test_untracked_files_count_and_other_files_are_named(shop, ask):
    result = ask({"tests/test_new.py": "def test(): ...", "README.md": "Changed."}).impact(diff="HEAD")
    assert result.tests == ["tests/test_new.py"]
    assert "not in the graph: README.md" in result.render()


def test_three_dots_leave_out_what_the_other_branch_did(shop, repo, edit):
    repo.git("branch", "topic")
    edit("shop/money.py", "return 0", "return 1")
    repo.commit()
    repo.git("switch", "--quiet", "topic")
    edit("shop/stores.py", "pass", "return 1")
    repo.commit()
    assert list(changes(shop, "main...")) == ["shop/stores.py::Store.close"]
    assert len(changes(shop, "main")) == 2
    assert "give `main...`" in shop.impact(diff="main").render()
    assert not any("HEAD lacks" in shop.impact(diff=ref).render() for ref in ("main...", "HEAD~1"))


def test_no_filter_of_the_repository_is_run(shop, repo, edit):
    repo.write({".gitattributes": "*.py filter=spy diff=spy\n"})
    for key in ("filter.spy.clean", "filter.spy.smudge", "diff.spy.textconv", "diff.external"):
        repo.git("config", key, "touch ran")
    edit("shop/money.py", "* 100", "* 10")
    assert changes(shop) == {"shop/money.py::cents": "changed"}
    assert not (repo.root / "ran").exists()


@pytest.mark.parametrize("ref", ["nope", "--output=made", "HEAD:README.md", "^HEAD", "a..b", "a\nb", " "])
def test_a_ref_is_only_ever_a_name(shop, ref):
    with pytest.raises(InvalidInputError):
        shop.impact(diff=ref)
    assert not (shop.root / "made").exists()


def test_no_commits_and_no_git_are_explained(ask, tmp_path):
    with pytest.raises(GitError, match="no commits"):
        ask({"a.py": "x = 1"}).impact(diff="HEAD")
    (plain := tmp_path / "plain").mkdir()
    with pytest.raises(GitError, match="no git repository"):
        Tenure(plain).impact(diff="HEAD")


def test_a_removed_override_hands_its_callers_to_the_base_and_spares_the_rest_of_its_class(shop, edit):
    edit("shop/stores.py", "    def save(self, order):\n        return order", "    def extra(self): ...")
    result = shop.impact(diff="HEAD")
    assert "shop/orders.py::place" in {each.id for each in result.dependents}
    assert [guess.id for guess in result.guesses][:1] == ["shop/cli.py::replay"]
    assert result.tests == ["tests/test_orders.py"]


def test_a_name_that_is_no_longer_exported_breaks_its_importers(ask, repo):
    project = ask({"a.ts": "export function f() {}\n", "b.ts": "import { f } from './a'\nf()\n"})
    repo.commit()
    ask({"a.ts": "function f() {}\n"})
    assert broken(project.impact(diff="HEAD")) == {("b.ts", 1), ("b.ts", 2)}


def test_an_imported_name_on_a_line_of_its_own_is_not_taken_for_an_import(ask, repo, edit):
    project = ask({"a.py": "from lib import one, two, start\nstart(\n    one,\n)\n"})
    repo.commit()
    edit("a.py", "    one,", "    two,")
    assert changes(project) == {"a.py": "changed"}


def test_a_deleted_module_is_not_confused_with_an_outside_namesake(ask, repo):
    project = ask({"p/__init__.py": "", "p/types.py": "", "p/a.py": "import types", "top.py": "", "b.py": "import top"})
    repo.commit()
    ask({"p/types.py": None, "top.py": None})
    assert broken(project.impact(diff="HEAD")) == {("b.py", 1)}


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "changed"),
    [
        ("src/lib.rs", "#[repr(C)]\npub struct Order {\n    pub id: u32,\n}\n", "(C)", "(packed)", "src/lib.rs::Order"),
        ("src/lib.rs", "#![no_std]\npub fn f() {}\n", "no_std", "no_main", "src/lib.rs"),
        ("a.c", "#pragma pack(1)\nint f(void) { return 1; }\n", "pack(1)", "pack(2)", "a.c"),
        ("a.c", "#if FAST\nint f(void) { return 1; }\n#endif\n", "FAST", "SLOW", "a.c"),
        ("a.py", "#if fast\ndef f(): ...\n", "fast", "slow", None),
        ("a.php", "<?php\n# fast\nfunction f() {}\n", "fast", "slow", None),
    ],
)
def test_a_line_that_starts_with_a_hash_is_a_comment_only_in_some_languages(ask, repo, path, text, old, new, changed):
    project = ask({path: text})
    repo.commit()
    repo.write({path: text.replace(old, new)})
    assert list(changes(project)) == ([changed] if changed else [])
