import json

import pytest

from tenure.checks.drift import rule_file_drift
from tenure.learning.learn import open_learned_memory
from tenure.repo.project import find_project

PARSER = "def parse_order(text):\n    parts = text.split()\n    return parts[0]\n"


@pytest.fixture
def drift(repo):
    def drift(files=None):
        with open_learned_memory(find_project(repo.write(files or {}).root)) as memory:
            return [f"{each.path}:{each.line} {each.rule}: {each.message}" for each in rule_file_drift(memory)]

    return drift


def test_a_path_that_moved_is_followed_through_commits_and_the_working_tree(repo, drift):
    rules = (
        "Orders are parsed in `lib/orders.py:3`.\n\n```sh\npytest lib/\n```\n\n```\n├── lib/\n│   └── gone.py\n```\n"
    )
    repo.write({"AGENTS.md": rules, "lib/orders.py": PARSER, "lib/gone.py": "x = 1\n"}).commit()
    assert drift() == []
    repo.git("mv", "lib", "core")
    moved = repo.write({"core/gone.py": None}).commit()[:10]
    (repo.root / "core/orders.py").rename(repo.root / "core/sales.py")
    assert drift() == [
        f"AGENTS.md:1 missing-path: lib/orders.py was moved in commit {moved}. Write core/sales.py instead.",
        f"AGENTS.md:4 missing-path: lib/ was moved in commit {moved}. Write core/ instead.",
        f"AGENTS.md:8 missing-path: lib/ was moved in commit {moved}. Write core/ instead.",
        f"AGENTS.md:9 missing-path: lib/gone.py was removed in commit {moved}. Update or delete the mention.",
    ]


def test_what_only_looks_like_a_missing_path_is_silent(repo, drift, monkeypatch):
    repo.write({"src/old.py": "x = 1\n", "src/a/b.ts": "", "src/out.json": "{}"}).commit()
    repo.write({"src/old.py": None, "src/out.json": None, ".gitignore": "out.json\n"})
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2099-01-01T00:00:00Z")
    rules = """
        - Import from `@scope/pkg/sub` or `a/b`, call `/api/orders`, and rebase on `origin/main`.
        - Name tests `src/<name>_test.py`, e.g. `src/cart_test.py`. See `b.ts`, and [this](https://example.com/a.md).
        - In `~/.shop/` each user has a `src/old.py`.
        - The build leaves `src/out.json`. `src/old.py` was removed.

        ```
        ~/.shop/
        └── src/old.py
        ```

        <!-- tenure:start -->
        - See `src/none.py`.
        <!-- tenure:end -->
    """
    assert drift({"AGENTS.md": rules}) == []


def test_a_file_that_never_existed_is_reported_where_its_folder_does(drift):
    files = {"api/AGENTS.md": "Handlers are in `routes/all.py` and `routes/one.py`.\n", "api/routes/one.py": ""}
    assert drift(files) == ["api/AGENTS.md:1 missing-path: routes/all.py does not exist. Correct or delete it."]


def test_a_symbol_is_missing_only_if_the_project_defined_it_and_has_it_nowhere(repo, drift):
    rules = "- Use `parse_order()`, `OrderBook`, `max_items` and React's `useEffect`.\n"
    repo.write({"AGENTS.md": rules, "a.py": f"{PARSER}\nclass OrderBook: ...\n\nmax_items = 1\n"}).commit()
    repo.write({"a.py": PARSER.replace("parse_order", "read_order") + "# was OrderBook\n", "a.toml": "max_items = 1\n"})
    assert drift() == [
        "AGENTS.md:1 missing-symbol: parse_order is no longer defined; it was in a.py. It is now a.py::read_order.",
        "AGENTS.md:1 missing-symbol: OrderBook is no longer defined; it was in a.py. Update or delete the mention.",
    ]


def test_a_symbol_that_went_just_before_the_rule_was_written_is_missing_too(repo, drift):
    repo.write({"a.py": PARSER}).commit()
    repo.write({"a.py": ""}).commit()
    assert len(drift({"AGENTS.md": "Use `parse_order`.\n"})) == 1


def test_scripts_and_targets_that_are_gone_are_reported_and_programs_are_not(repo, drift):
    rules = "Run `pnpm lint && pnpm install`, `pnpm vitest run`, `npm run tests`, and:\n\n"
    rules += "```bash\n$ CI=1 make docs\nmake all\n```\n"
    package = {"scripts": {"lint": "eslint .", "test": "vitest"}}
    repo.write({"AGENTS.md": rules, "package.json": json.dumps(package), "Makefile": "all docs:\n\ttrue\n"}).commit()
    files = {"package.json": json.dumps(package).replace('"lint"', '"check"'), "Makefile": "all:\n\ttrue\n"}
    assert drift(files) == [
        'AGENTS.md:1 missing-command: "pnpm lint": the script in package.json is gone. It is now called check.',
        'AGENTS.md:1 missing-command: "npm run tests": there is no such script in package.json. The nearest is test.',
        'AGENTS.md:4 missing-command: "make docs": the make target is gone. Update or delete the mention.',
    ]


def test_advice_that_a_current_fact_contradicts_is_reported(project, drift):
    project.remember("We moved from requests to httpx")
    project.remember("We moved from flake8 to ruff")
    project.remember("Use MySQL", topic="database", value="MySQL")
    project.remember("Use Postgres", topic="database", value="Postgres")
    project.remember("We moved from moment to dayjs", scope=["web/**"])
    rules = """
        - Always use `requests` for HTTP.
        - Never use requests in a test, and keep pull requests small.
        - Lint: `uv run flake8 .`
        - Use MySQL for all storage.
        - Never use PostgreSQL.
        - Use moment for dates.
    """
    found = drift({"AGENTS.md": rules})
    assert [each.partition(". ")[0] for each in found] == [
        "AGENTS.md:1 contradicted-advice: This recommends requests",
        "AGENTS.md:3 contradicted-advice: This recommends flake8",
        "AGENTS.md:4 contradicted-advice: This recommends MySQL",
        "AGENTS.md:5 contradicted-advice: This forbids Postgres",
    ]
    assert "Use httpx instead." in found[0]


def test_a_rule_file_that_cannot_be_read_does_not_pass(drift):
    [finding] = drift({"AGENTS.md": "- Always round once.\n" * 10_000})
    assert "AGENTS.md were not read: larger than 200 kB" in finding
