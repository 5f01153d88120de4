import pytest


def test_a_pattern_matches_new_code_in_any_layout_and_not_text(project):
    project.repo.write({"a.ts": "console.log(1);\n"}).commit()
    project.remember("Use the logger", kind="convention", pattern="console.log($$$)")
    text = "// é console.log(2)\nf('console.log(3)');\nconsole\n  .log(1);\nif (a) {\n  console.log('x', 4);\n}\n"
    assert project.found({"a.ts": text}) == ["a.ts:6 error banned-pattern"]


def test_a_pattern_works_in_a_language_that_has_no_graph(project):
    project.repo.write({"a.rs": "fn main() {}\n"}).commit()
    project.remember("No dbg", pattern="dbg!($$$)")
    assert project.found({"a.rs": "fn main() {\n    dbg!(1);\n}\n"}) == ["a.rs:2 error banned-pattern"]


def test_code_that_moves_into_a_scope_is_new_there(project):
    project.repo.write({"scripts/a.py": "print(1)\n", "api/b.py": ""}).commit()
    project.remember("The API never prints", pattern="print($$$)", scope=["api/**"])
    assert project.found({"scripts/a.py": None, "api/a.py": "print(1)\n"}) == ["api/a.py:1 error banned-pattern"]


@pytest.mark.parametrize("pattern", ["print(", "$A", "$$$", "a = = 1", "a()\nb()", "never use print here", "f('x)"])
def test_a_pattern_that_cannot_be_used_is_reported_and_bans_nothing(project, pattern):
    assert "`check` cannot enforce the pattern" in project.tenure.remember("A ban", pattern=pattern).render()
    assert project.found({"a.py": "print(1)\na()\nb()\n"}) == []


@pytest.mark.parametrize(
    ("pattern", "path", "code"),
    [
        ("except:", "a.py", "try:\n    pass\nexcept:\n    pass\n"),
        ("$A == None", "a.py", "x == None\n"),
        ("from $M import *", "a.py", "from os import *\n"),
        ("$F($$$, shell=True)", "a.py", "run('x', shell=True)\n"),
        ("@csrf_exempt", "a.py", "@csrf_exempt\ndef f(): ...\n"),
        ("$A as any", "a.ts", "f(x as any)\n"),
        ("<marquee>$$$</marquee>", "a.tsx", "const a = <marquee>x</marquee>\n"),
        ("$.ajax($$$)", "a.js", "$.ajax({})\n"),
    ],
)
def test_a_usable_pattern_is_taken_and_enforced(project, pattern, path, code):
    project.remember("A ban", pattern=pattern)
    assert [each.path for each in project.findings({path: code})] == [path]


@pytest.fixture
def layers(project):
    files = {"src/db/__init__.py": "", "src/db/users.py": "def load(): ...\n", "src/ui/old.py": "import db.users\n"}
    project.repo.write(files | {"src/api.py": "from db.users import load\n", "src/dbx.py": ""}).commit()
    return project


@pytest.mark.parametrize("kind", ["rejected", "deprecation"])
def test_a_part_must_not_import_what_is_closed_to_it(layers, kind):
    layers.remember("The UI goes through the API", kind=kind, about=["src/db/"], scope=["src/ui/**"])
    files = {
        "src/ui/old.py": "import os\nimport db.users\n",
        "src/ui/page.py": "from api import load\nimport dbx\n\ndef f():\n    from db import users\n    users.load()\n",
        "src/jobs.py": "import db.users\n",
    }
    assert layers.found(files) == ["src/ui/page.py:5 error forbidden-import"]


def test_a_package_can_be_closed_to_a_part(layers):
    layers.remember("No SQL in the UI", kind="rejected", about=["sqlite3"], scope=["src/ui"])
    files = {"src/ui/page.py": "import sqlite3\n", "src/db/file.py": "import sqlite3\n"}
    assert layers.found(files) == ["src/ui/page.py:1 error forbidden-import"]


def test_a_rejected_package_draws_a_warning_only_when_it_comes_back(project):
    project.repo.write({"a.py": "import httpx\n"}).commit()
    project.remember("We tried Redis for the cache", kind="rejected", about=["redis"])
    project.remember("We tried one client for all threads", kind="rejected", about=["httpx"])
    assert project.found({"b.py": "import httpx\nimport redis\n"}) == ["b.py:2 warning rejected"]


def test_callers_that_the_diff_broke_are_errors_with_the_new_name(project):
    project.repo.write(
        {"a.py": "def f(x):\n    return x + 1\n\ndef g(x): ...\n", "b.py": "import a\na.f(1)\na.g(1)\n"}
    ).commit()
    renamed, unfit = project.findings({"a.py": "def h(x):\n    return x + 1\n\ndef g(x, y): ...\n"})
    assert [(each.path, each.line, each.level) for each in (renamed, unfit)] == [
        ("b.py", 2, "error"),
        ("b.py", 3, "error"),
    ]
    assert "is now a.py::h" in renamed.message
    assert "no longer fits a.py::g" in unfit.message


def test_a_fact_is_noted_by_the_diff_that_makes_it_stale_and_by_no_later_one(shop):
    fact = shop.remember("weight counts items, not grams", about=["weight"])
    shop.repo.commit()
    result = shop.edit("shop/orders.py", "len(order.items)", "order.grams").tenure.check()
    assert [(each.rule, each.level, each.line, each.fact) for each in result.findings] == [
        ("stale-fact", "note", 9, fact.id)
    ]
    assert not result.has_errors
    shop.repo.commit()
    assert shop.edit("shop/orders.py", "grams", "kilos").found() == []


def test_dropping_a_dependency_notes_the_fact_that_chose_it(project):
    project.repo.write({"pyproject.toml": "[project]\nname = 'a'\ndependencies = ['httpx', 'rich']\n"}).commit()
    project.remember("Use httpx", topic="http.client", value="httpx")
    assert project.edit("pyproject.toml", "'httpx', ", "").found() == ["pyproject.toml:1 note stale-fact"]


def test_a_test_that_expects_a_call_to_fail_is_not_broken(project):
    test = "import a\n\ndef test_f():\n    with pytest.raises(TypeError):\n        a.f(1, 2)\n\n    a.f(3, 4)\n"
    project.repo.write({"a.py": "def f(*args): ...\n", "test_a.py": test}).commit()
    assert project.found({"a.py": "def f(x): ...\n"}) == ["test_a.py:7 error broken-caller"]


def test_an_import_over_several_lines_is_one_finding_and_rewrapping_an_old_one_is_none(project):
    files = {"db/index.ts": "export const a = 1, b = 2;\n", "ui/old.ts": 'import { a, b } from "../db";\n'}
    project.repo.write(files).commit()
    project.remember("The UI goes through the API", kind="rejected", about=["db"], scope=["ui/**"])
    wrapped = "import {\n  a,\n  b,\n} from '../db'\n"
    assert project.found({"ui/old.ts": wrapped}) == []
    assert project.found({"ui/new.ts": wrapped}) == ["ui/new.ts:1 error forbidden-import"]


def test_a_pattern_is_found_in_a_large_file_and_a_comment_there_still_allows_it(project):
    project.remember("No eval", pattern="eval($$$)")
    text = "// Say what follows, and why it does.\n" * 4_000 + "eval(a);\neval(b); // tenure: allow\n"
    assert project.found({"a.js": text}) == ["a.js:4001 error banned-pattern"]


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("eval($$$)", "eval(1);" * 100_000 + "\n" * 1_000),
        ("f($A, $A)", "f({0}, {0})".format("[\n" * 100_000 + "]\n" * 100_000)),
    ],
    ids=["stalls", "crashes"],
)
def test_a_file_that_cannot_be_searched_gets_a_warning_and_the_rest_are_checked(project, monkeypatch, pattern, text):
    monkeypatch.setattr("tenure.checks.syntax._SECONDS", 1)
    project.remember("A ban", pattern=pattern)
    found = project.found({"a.js": text, "b.js": "eval(f(a, a));\n"})
    assert found == ["b.js:1 error banned-pattern", "a.js:1 warning banned-pattern"]
