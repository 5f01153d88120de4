import os

import pytest

from tenure import Tenure
from tenure.learning.rule_files.rules import rules_in


def learned(repo, warnings=None):
    """Each rule's text, with its fact."""
    facts = Tenure(repo.root, warn=(warnings if warnings is not None else []).append).export_facts()
    return {fact["text"]: fact for fact in facts if fact["kind"] == "convention" and fact["evidence"]}


def test_only_rules_are_taken_and_each_keeps_the_words_that_give_it_its_meaning():
    text = """
# Shop

This file guides coding agents. The shop sells hats. Prices are never cached.

## Layout
- `api/` - the HTTP handlers
- Test files live in `tests/`
- Run the tests: `pytest -q`

## Setup
1. Run `make env`
2. Use the key that it prints

## Money
Totals come from one place. Never compute **them** in a template.
- Amounts must be integer cents, as
  [the ADR](docs/1.md) says.

Never:
- commit `.env`
- log a card number

```sh
# Always run this first
```
<!-- Do not ship this note -->

## Don't
- Use `float`
"""
    assert [(rule.line, rule.text) for rule in rules_in(text)] == [
        (16, "Totals come from one place. Never compute them in a template."),
        (17, "Amounts must be integer cents, as the ADR says."),
        (21, "Never: commit `.env`"),
        (22, "Never: log a card number"),
        (30, "Don't: Use `float`"),
    ]


def test_plain_text_has_a_rule_on_each_line():
    text = "You are an expert in Python.\nUse pathlib\nNever print\n\n\u2022 Prefer `__slots__` to dicts\n"
    assert [rule.text for rule in rules_in(text)] == ["Use pathlib", "Never print", "Prefer `__slots__` to dicts"]


@pytest.mark.parametrize(
    ("path", "front", "scope"),
    [
        ("GEMINI.md", "", []),
        (".claude/CLAUDE.md", "", []),
        (".windsurfrules", "", []),
        (".github/copilot-instructions.md", "", []),
        ("api/AGENTS.md", "", ["api/**"]),
        (".cursor/rules/a.mdc", "globs: *.{ts,tsx}, api/**\nalwaysApply: false", ["*.{ts,tsx}", "api/**"]),
        (".cursor/rules/a.mdc", "globs: *.py\nalwaysApply: true", []),
        (".cursor/rules/a.mdc", "globs:\nalwaysApply: false", []),
        ("web/.cursor/rules/x/a.mdc", 'globs: ["*.ts", "lib/*.js"]', ["web/**/*.ts", "web/lib/*.js"]),
        (
            ".claude/rules/a.md",
            "paths:\n  - 'api/**/*.py' # handlers\n  - app/[id]/*.ts",
            ["api/**/*.py", "app/[id]/*.ts"],
        ),
        (".github/instructions/a.instructions.md", 'applyTo: "a/**,b/*.py"', ["a/**", "b/*.py"]),
        (".devin/rules/a.md", "trigger: glob\nglobs: db/**", ["db/**"]),
    ],
)
def test_a_rule_has_the_scope_of_its_file(repo, path, front, scope):
    repo.write({path: f"---\n{front}\n---\n" * bool(front) + "- Never use eval\n"})
    assert learned(repo)["Never use eval"]["scope"] == scope


def test_a_rule_counts_once_through_links_includes_and_copies(repo, tmp_path):
    (tmp_path / "outside.md").write_text("- Never read this\n")
    files = {
        "AGENTS.md": "- Never use eval\n\n@docs/style.md `@docs/no.md` @../outside.md\n",
        "docs/no.md": "- Never this\n",
    }
    repo.write(files | {"docs/style.md": "- Use tabs\n\n@../AGENTS.md\n", "GEMINI.md": "* never use **eval**.\n"})
    os.symlink("../AGENTS.md", repo.root / "docs/CLAUDE.md")
    os.symlink(tmp_path / "outside.md", repo.root / ".cursorrules")
    facts = learned(repo)
    assert {text: (fact["scope"], [each["ref"] for each in fact["evidence"]]) for text, fact in facts.items()} == {
        "Never use eval": ([], ["AGENTS.md:1", "GEMINI.md:1"]),
        "Use tabs": ([], ["docs/style.md:1"]),
    }


def test_what_tenure_wrote_is_never_read_back(repo):
    block = "<!-- tenure:start -->\n- Never use a\n<!-- tenure:end -->\n- Never use b\n"
    repo.write({"AGENTS.md": block, ".claude/rules/tenure.md": "<!-- tenure:generated -->\n- Never use c\n"})
    assert {text: fact["evidence"][0]["ref"] for text, fact in learned(repo).items()} == {"Never use b": "AGENTS.md:4"}


def test_a_rule_keeps_its_id_and_date_through_edits_and_a_rename_and_leaves_with_its_line(repo, monkeypatch):
    def commit(day):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{day}T12:00:00Z")
        return repo.commit()

    repo.write({"CLAUDE.md": "- Never use eval in a handler\n"})
    first = commit("2024-01-05")
    before = learned(repo)["Never use eval in a handler"]
    repo.git("mv", "CLAUDE.md", "AGENTS.md")
    commit("2024-02-05")
    repo.write({"AGENTS.md": "- Use tabs\n- Never use eval\n  in a handler\n"})
    commit("2024-03-05")
    facts = learned(repo)
    after = facts["Never use eval in a handler"]
    assert (after["id"], after["valid_from"][:10], after["evidence"][1]["ref"]) == (before["id"], "2024-01-05", first)
    assert facts["Use tabs"]["valid_from"][:10] == "2024-03-05"
    assert list(learned(repo.write({"AGENTS.md": "- Use tabs\n"}))) == ["Use tabs"]


def test_a_brief_repeats_only_firm_rules_that_an_agent_may_not_have_loaded(repo):
    repo.write(
        {
            "AGENTS.md": "- Never use eval\n",
            "api/AGENTS.md": "- Never return a model\n- Prefer short names\n",
            "api/a.py": "",
        }
    )
    text = Tenure(repo.root).brief(files=["api/a.py"]).text
    assert ("Never return a model" in text, "eval" in text, "short names" in text) == (True, False, False)
    assert Tenure(repo.root).recall("eval").facts[0].text == "Never use eval"


def test_a_file_that_cannot_be_read_is_named_and_the_rest_is_learned(repo):
    repo.write(
        {
            "AGENTS.md": "\ufeff-\xa0Use tabs\r\n".encode(),
            "CLAUDE.md": "- Use x\n".encode("utf-16"),
            "GEMINI.md": b"x" * 300_000,
        }
    )
    warnings = []
    assert list(learned(repo, warnings)) == ["Use tabs"]
    assert warnings == [
        "The rules in CLAUDE.md were not read: it has NUL bytes, so save it as UTF-8.",
        "The rules in GEMINI.md were not read: larger than 200 kB.",
    ]


def test_a_rule_keeps_the_place_or_the_condition_that_its_heading_gives(repo):
    text = """
        # Shop
        ## Frontend
        ### Style
        - Never use default exports
        - Always sort imports
        ## The API (`services/api/`)
        - Always return JSON
        - Always sort imports
        ## Tests
        - Always run them before a commit
        ## When you write a migration
        - Never import a model
    """
    files = {"frontend/package.json": "{}", "services/api/a.py": "", "tests/test_a.py": "", "AGENTS.md": text}
    repo.write(files).commit()
    assert {text: fact["scope"] for text, fact in learned(repo).items()} == {
        "Never use default exports": ["frontend/**"],
        "Always sort imports": ["frontend/**", "services/api/**"],
        "Always return JSON": ["services/api/**"],
        "Always run them before a commit": [],
        "When you write a migration: Never import a model": [],
    }
