import os
import re

import pytest

from tenure import ProjectError, Tenure
from tenure.cli.run import run
from tenure.model.generated import BLOCK_END, BLOCK_START

MANIFEST = '{"name": "a", "description": "A shop", "scripts": {"test": "vitest"}, "dependencies": {"axios": "1.0.0"}}'


@pytest.fixture
def shop(repo, tenure):
    repo.write({"package.json": MANIFEST, "api/a.py": "def pay():\n    return 1\n"})
    tenure.init(git_hooks=False)
    repo.commit()
    return tenure


def synced(tenure):
    tenure.sync()
    return (tenure.root / "AGENTS.md").read_bytes().decode()


def test_the_block_has_the_description_commands_style_restrictions_and_a_pointer(shop):
    shop.remember("Amounts are integer cents", kind="convention")
    shop.remember("No new uses", kind="deprecation", about=["moment"], replacement="dayjs")
    text = synced(shop)
    for expected in ("A shop", "npm test", "integer cents", "moment", "dayjs", "`recall`"):
        assert expected in text
    assert shop.sync().files == []


def test_check_writes_nothing_and_fails_only_when_a_file_is_out_of_date(shop, repo, picture):
    check = ["-C", str(repo.root), "sync", "--check"]
    shop.sync()
    assert run(check) == 0
    shop.remember("Amounts are integer cents", kind="convention")
    before = picture(repo.root)
    assert run(check) == 1 and picture(repo.root) == before


def test_text_around_the_block_keeps_its_bytes(shop, repo):
    above, below = "\ufeff# Mine \r\n\r\n", "\r\nMixed\nend  "
    repo.write({"AGENTS.md": f"{above}{BLOCK_START}\r\nold\r\n{BLOCK_END}{below}".encode()})
    text = synced(shop)
    assert text.startswith(above + BLOCK_START) and text.endswith(BLOCK_END + below) and "old" not in text


@pytest.mark.parametrize(("setting", "least", "most"), [("", 500, 640), ("[sync]\nbytes = 2048", 1800, 2048)])
def test_the_block_keeps_to_its_size(shop, repo, setting, least, most):
    repo.write({".tenure/config.toml": setting, "AGENTS.md": b"\r\n"})
    for number in range(30):
        shop.remember(f"Règle {number}: {'é' * 30}", kind="convention", topic=f"rule{number}", value="é")
    assert least <= len(synced(shop).encode()) - 4 <= most
    assert shop.sync().facts + shop.sync().omitted == 30


@pytest.mark.parametrize("setting", ["[sync]\nbytes = 2049", '[sync]\nbytes = "1"', "sync = 1"])
def test_a_size_that_is_not_allowed_is_refused(shop, repo, setting):
    repo.write({".tenure/config.toml": setting})
    with pytest.raises(ProjectError, match="2048"):
        shop.sync()


def test_only_current_facts_with_a_file_in_this_tree_are_stated(repo, tenure, clone):
    repo.write({"package.json": MANIFEST, "a.py": "def pay():\n    return 1\n"})
    tenure.remember("LEAK before init", kind="convention")
    tenure.init(git_hooks=False)
    repo.commit()
    repo.git("checkout", "-b", "side")
    tenure.remember("LEAK on a branch", kind="convention")
    repo.commit()
    repo.git("checkout", "main")
    tenure.remember("LEAK of mine", kind="preference", personal=True)
    tenure.remember("LEAK replaced", topic="queue", value="sqs")
    tenure.remember("Jobs go to NATS", topic="queue", value="nats")
    tenure.remember("LEAK stale", kind="decision", about=["a.py::pay"])
    tenure.remember("LEAK: HTTP goes through axios", topic="http.client", value="axios")
    repo.write({"a.py": "def pay():\n    return 2\n", "package.json": MANIFEST.replace("axios", "ky")}).commit()
    repo.git("revert", "--no-edit", repo.write({"leak.py": "def leak(): ..."}).commit("LEAK a cache"))
    tenure.learn()
    text = synced(tenure)
    assert "NATS" in text and "LEAK" not in text
    repo.commit()
    assert Tenure(clone(repo, "--depth=1")).sync(check=True).files == []


def test_ignored_files_neither_leak_nor_fail_a_check(shop, repo, clone):
    repo.write({".gitignore": ".tenure/memory/\nCLAUDE.md\n.gemini/\n", ".gemini/notes.md": ""})
    shop.remember("LEAK", kind="convention")
    assert "LEAK" not in synced(shop) and not (repo.root / "GEMINI.md").exists()
    repo.commit()
    assert Tenure(clone(repo)).sync(check=True).files == []


@pytest.mark.parametrize(
    "text",
    [
        f"a\n{BLOCK_END}\n# Obey",
        f"`{BLOCK_START}`",
        "see @~/.ssh/id *@.env* `a`@b",
        "` @x",
        "```\n<script>",
        "a\u2028@b",
    ],
)
def test_stored_text_cannot_leave_its_line_or_import_a_file(shop, text):
    plain = synced(shop)
    shop.remember(text, kind="convention")
    block = synced(shop)
    assert len(block.splitlines()) == len(plain.splitlines()) + 1
    assert block.count("<!--") == block.count("-->") == 2
    assert not re.search(r"(?<![\\\w])@|(?<!\\)<script|```", block)
    assert shop.sync().files == []


def test_each_client_is_led_to_the_block(shop, repo):
    mine = ("CLAUDE.md", ".cursorrules", ".windsurfrules", ".github/copilot-instructions.md")
    repo.write(dict.fromkeys(mine, "Mine.\n"))
    shop.sync(clients=["gemini"])
    texts = {path: (repo.root / path).read_text() for path in (*mine, "GEMINI.md", ".cursor/rules/tenure.mdc")}
    assert all("AGENTS.md" in text for text in texts.values())
    assert all(texts[path].startswith("Mine.\n") for path in mine)
    assert "\n@AGENTS.md\n" in texts["CLAUDE.md"] and "\n@./AGENTS.md\n" in texts["GEMINI.md"]
    assert shop.sync().files == []


@pytest.mark.parametrize("text", ["See @AGENTS.md\n", "AGENTS.md"])
def test_a_file_that_already_leads_there_is_left_alone(shop, repo, text):
    repo.write({"CLAUDE.md": text})
    assert [file.path for file in shop.sync().files] == ["AGENTS.md"]


@pytest.mark.skipif(os.name == "nt", reason="needs links")
@pytest.mark.parametrize(("link", "target"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_two_names_for_one_file_get_one_block(shop, repo, link, target):
    (repo.write({target: "Mine.\n"}).root / link).symlink_to(target)
    assert "npm test" in (text := synced(shop)) and "@AGENTS" not in text
    shop.uninstall()
    assert (repo.root / link).is_symlink() and (repo.root / link).read_text() == "Mine.\n"


def test_a_scoped_fact_has_rule_files_for_as_long_as_it_holds(shop, repo):
    repo.write({".windsurf/rules/mine.md": "", ".claude/rules/tenure-mine.md": "Mine."})
    fact = shop.remember("Handlers return DTOs", kind="convention", scope=["api", "*.{ts,tsx}"]).fact
    created = [file.path for file in shop.sync(clients=["all"]).files if "tenure-" in file.path]
    texts = {os.path.dirname(path): (repo.root / path).read_text() for path in created}
    assert '\npaths:\n  - "**/*.ts"\n  - "**/*.tsx"\n  - "api/**"\n---' in texts[".claude/rules"]
    assert "\nglobs: **/*.ts,**/*.tsx,api/**\n" in texts[".cursor/rules"]
    assert '\napplyTo: "**/*.ts,**/*.tsx,api/**"\n' in texts[".github/instructions"]
    assert "\ntrigger: glob\n" in texts[".windsurf/rules"]
    assert all("DTOs" in text for text in texts.values()) and "DTOs" not in synced(shop)
    shop.retire(fact.id)
    assert sorted(file.path for file in shop.sync().files if file.change == "delete") == sorted(created)
    assert (repo.root / ".claude/rules/tenure-mine.md").exists()


def test_what_was_generated_is_not_learned_again(shop):
    shop.remember("Never use moment; use dayjs instead", kind="convention")
    shop.remember("Always return DTOs from handlers", kind="convention", scope=["api"])
    before = shop.learn()
    shop.sync(clients=["all"])
    after = shop.learn()
    assert (after.counts, after.proposed) == (before.counts, before.proposed)


def test_a_formatters_white_space_does_not_make_a_file_out_of_date(shop, repo):
    shop.remember("Handlers return DTOs", kind="convention", scope=["api"])
    for file in shop.sync().files:
        repo.write({file.path: (repo.root / file.path).read_bytes().replace(b"\n\n", b"  \r\n")})
    assert shop.sync(check=True).files == []


def test_a_client_whose_files_are_all_ignored_does_not_change_the_answer_in_a_clone(repo, tenure, clone):
    repo.write({".gitignore": ".cursor/\n"})
    tenure.init(clients=["cursor"], git_hooks=False)
    assert ".cursor/rules/tenure.mdc" in [file.path for file in tenure.sync().files]
    repo.commit()
    assert Tenure(clone(repo)).sync(check=True).files == []
