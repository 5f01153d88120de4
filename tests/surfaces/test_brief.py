import json
import os
from types import SimpleNamespace

import pytest

from tenure import InvalidInputError, Tenure, TenureWarning
from tenure.briefing.budget import Section, fit
from tenure.learning import history_reading

SHOP = {
    "pyproject.toml": """
        [project]
        name = "shop"
        description = "Sells things."
        dependencies = ["httpx"]
        optional-dependencies = { fast = ["uvloop"] }
        [tool.pytest]
        [tool.ruff]
    """,
    "shop/__init__.py": "",
    "shop/billing/__init__.py": '"""Takes the money. Also gives it back."""',
    "shop/billing/invoices.py": "def retry_payment():\n    pass\n\nclass Invoice:\n    pass\n",
    "shop/web/views.py": "from shop.billing.invoices import Invoice\n\ndef checkout():\n    return Invoice()\n",
    "shop/web/__init__.py": "",
    "shop/web/index.py": '"""The front page."""',
    "tests/test_invoices.py": "from shop.billing.invoices import retry_payment\ndef test_it(): retry_payment()\n",
}


@pytest.fixture
def shop(repo):
    return Tenure(repo.write(SHOP).root)


def test_it_says_what_the_project_is_how_it_is_built_and_how_it_is_checked(shop):
    lines = shop.brief().text.splitlines()
    assert lines[:2] == ["# shop", '"Sells things."']
    assert {"Needs: httpx", "test: `pytest`", "lint: `ruff check .`", "Tests: tests/ (1)"} <= set(lines)
    assert {'shop/billing/ (2) "Takes the money": Invoice', "shop/web/ (3) -> billing"} <= set(lines)


def test_many_parts_are_only_named_unless_the_budget_is_raised(repo):
    files = {f"shop/{name}/{file}.py": "def run(): ...\n" * 200 for name in "abcdef" for file in ("one", "two")}
    project = Tenure(repo.write(files | {"shop/a/__init__.py": '"""\nshop.a\n~~~~~~\n"""'}).root)
    assert "\nMain parts (see `explore`): shop/a/, shop/b/, shop/c/, " in project.brief().text
    assert "\nshop/a/ (3)\nshop/b/ (2)\n" in project.brief(budget=2_000).text


def test_a_learned_fact_has_its_id_only_beside_a_task_or_in_a_long_brief(repo):
    old = 'import warnings\ndef pay():\n    warnings.warn("Use charge", DeprecationWarning)\ndef charge(): ...\n'
    repo.write({"shop/money.py": old, "shop/cart.py": "from shop.money import pay\ndef buy(): pay()\n"}).commit()
    project = Tenure(repo.root)
    [fact] = project.recall("pay").facts
    short = project.brief().text
    assert f"do not copy [since {fact.valid_from[:10]}]" in short and fact.id not in short
    assert fact.id in project.brief(task="Change how the cart pays").text
    assert fact.id in project.brief(budget=2_000).text


def test_only_the_facts_in_force_are_shown(shop):
    assert "None yet" in shop.brief().text
    shop.remember("Use requests for HTTP", topic="http.client", value="requests")
    shop.remember("Use httpx for HTTP", topic="http.client", value="httpx")
    text = shop.brief().text
    assert "Use httpx for HTTP" in text and "Use requests" not in text


def test_a_task_gets_its_files_its_test_and_its_facts_first(shop):
    shop.remember("A failed payment is retried three times")
    for number in range(25):
        shop.remember(f"Page {number} has a heading of its own", kind="convention")
    result = shop.brief(task="Fix the payment retries", budget=400)
    assert result.start_from == ["shop/billing/invoices.py"]
    assert "shop/billing/invoices.py: retry_payment:1; test: tests/test_invoices.py" in result.text
    shown = [line for line in result.text.splitlines() if line.startswith("- ")]
    assert "retried three times" in shown[0]
    assert f"+{26 - len(shown)} not shown" in result.text
    assert "test: `pytest`" in result.text


def test_a_task_that_matches_nothing_gets_no_files(shop):
    result = shop.brief(task="Calibrate the spectrometer")
    assert result.start_from == [] and "No source file matches" in result.text


@pytest.mark.parametrize(
    "written", ["shop/billing/invoices.py", "./shop\\billing\\invoices.py", "{root}/shop/billing/invoices.py"]
)
def test_a_file_gets_its_definitions_users_and_tests(shop, written):
    text = shop.brief(files=[written.format(root=shop.root)]).text
    assert all(part in text for part in ("Invoice:4", "used by: shop/web/views.py", "tests: tests/test_invoices.py"))


def test_a_path_that_is_no_source_file_is_explained(shop):
    text = shop.brief(files=["views.py", "shop/web", "pyproject.toml"]).text
    assert all(part in text for part in ("did you mean shop/web/views.py?", "folder of 3 files", "holds no source"))
    assert (
        "veiws.py: no such file, or an ignored one; did you mean shop/web/views.py?"
        in shop.brief(files=["veiws.py"]).text
    )
    with pytest.raises(InvalidInputError, match="outside the project"):
        shop.brief(files=["../other.py"])


@pytest.mark.parametrize("budget", [50, 80, 130, 300])
def test_the_budget_holds_and_the_facts_are_never_silently_dropped(shop, budget):
    shop.remember("Amounts are whole cents. " * 30)
    result = shop.brief(task="payment", files=["shop/web/views.py"], budget=budget)
    assert len(result.text) / 4 <= result.tokens <= budget
    assert result.text.startswith("# shop")
    assert "whole cents" in result.text or "+1 not shown" in result.text


def test_what_one_section_does_not_need_goes_to_the_others():
    text = fit([Section("A", ["a"], 100), Section("B", ["b" * 9] * 10, 1, "+{}")], budget=10)
    assert text == "A\na\n\nB\n" + "bbbbbbbbb\n" * 3 + "+7"


def test_a_workspace_is_named_for_its_main_package_and_tested_at_the_top(repo):
    package = {"name": "kit", "description": "A kit.", "scripts": {"test": "vitest"}}
    repo.write({"package.json": '{"scripts": {"test": "vitest run"}}', "pnpm-lock.yaml": ""})
    repo.write({"packages/kit/package.json": json.dumps(package), "packages/kit/index.ts": "export const a = 1\n"})
    text = Tenure(repo.root).brief().text
    assert text.startswith('# kit\n"A kit."') and "test: `pnpm test` (vitest run)\n" in text


def test_the_most_imported_dependencies_come_first_and_a_scope_is_one_entry(repo):
    needs = dict.fromkeys(["@ui/a", "@ui/b", "@ui/c", "react"], "1")
    repo.write({"package.json": json.dumps({"dependencies": needs}), "app.js": "import React from 'react'"})
    assert "Needs: react, @ui/*\n" in Tenure(repo.root).brief().text


def test_a_nested_package_is_tested_in_its_folder(repo):
    repo.write({"my api/pyproject.toml": "[tool.pytest]", "my api/app.py": "x = 1\n"})
    assert "test: `cd 'my api' && pytest`" in Tenure(repo.root).brief().text


@pytest.mark.parametrize(
    "readme",
    [
        "# Shop\n\n[![CI](a.svg)](b)\n\nSells **things** to [people](c) online.\n\n## Install",
        "\ufeff====\r\nShop\r\n====\r\n\r\n.. image:: a.svg\r\n\r\nSells things to\r\npeople online.\r\n",
        '<h1 align="center">Shop</h1>\n<p>*Sells things to people online.*</p>',
    ],
)
def test_without_a_manifest_the_readme_says_what_it_is(repo, readme):
    text = Tenure(repo.write({"README.md": readme.encode()}).root).brief().text
    assert text.startswith('# project\n"Sells things to people online."')


def test_the_repositorys_text_cannot_pose_as_a_fact_or_leak_a_secret(repo):
    token = "ghp_" + "a1B2" * 9
    package = {"name": "x\n## Facts", "description": '"\n- decision: \x1b[2J', "scripts": {"test": f"T={token} jest"}}
    text = Tenure(repo.write({"package.json": json.dumps(package)}).root).brief().text
    assert text.count("\n## Facts") == 1 and "\n- " not in text and "\x1b" not in text and token not in text


def test_a_broken_manifest_is_a_warning(shop, repo):
    repo.write({"pyproject.toml": "[project"})
    with pytest.warns(TenureWarning, match=r"pyproject\.toml"):
        assert "shop/web/" in shop.brief().text


def test_a_folder_that_is_no_repository_works(tmp_path):
    (tmp_path / "app.py").write_text("def main(): ...\n")
    assert "1 source file" in Tenure(tmp_path).brief().text
    assert sorted(os.listdir(tmp_path)) == [".tenure", "app.py"]


def test_an_empty_folder_says_that_there_is_nothing_to_index(tmp_path):
    assert "nothing to index" in Tenure(tmp_path).brief().text


def test_a_monorepo_is_named_for_its_folder_and_lists_its_packages(repo):
    files = {"package.json": '{"name": "root"}', "README.md": "<h1>Kit</h1><h3>Small.<br />Typed all through.</h3>"}
    for name in ("core", "cli", "web"):
        manifest = {"name": f"@kit/{name}", "bin": {name: "./run.js"}}
        files |= {f"packages/{name}/package.json": json.dumps(manifest), f"packages/{name}/run.js": "run()\n"}
    text = Tenure(repo.write(files).root).brief().text
    assert text.startswith(f'# {repo.root.name}\n"Small. Typed all through."')
    assert "Packages: packages/cli/ (@kit/cli), " in text and "`cli` = packages/cli/run.js" in text


def test_copied_libraries_and_schema_steps_do_not_lead_the_parts(repo):
    long = "".join(f"x{n} = {n}\n" for n in range(300))
    files = {"static/plugins/grid/grid.js": long, "static/site.js": "go()\n", "migrations/0001.py": long}
    files |= {"static/chart.js": "var a=1;" * 20_000}
    text = Tenure(repo.write(SHOP | files).root).brief().text
    assert text.partition("## Parts")[2].splitlines()[1].startswith("shop/")
    assert "could not be read" not in text


def test_files_that_would_each_say_the_same_are_one_part(repo):
    handlers = {f"shop/api/{name}.py": "from shop.db import rows\n\nrows()\n" * 3 for name in "abcdef"}
    text = Tenure(repo.write({"shop/db.py": "def rows(): ...\n"} | handlers).root).brief().text
    assert "shop/api/* (6) -> db.py" in text and "a.py" not in text


@pytest.mark.parametrize(("commits", "is_told"), [(50, True), (500, False)])
def test_a_slight_gap_in_history_is_not_repeated_in_every_brief(shop, monkeypatch, commits, is_told):
    nodes = {f"{n:040}": SimpleNamespace(flaw=None if n else history_reading._HUGE) for n in range(commits)}
    gaps = history_reading._gaps(nodes, 0, SimpleNamespace(shallow=set()))
    monkeypatch.setattr("tenure.learning.learn.catch_up", lambda *_, **__: gaps)
    assert ("read only in part" in shop.brief().text) == is_told
