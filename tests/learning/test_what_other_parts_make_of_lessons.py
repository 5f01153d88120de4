import pytest

from tenure import Tenure
from tenure.memory.sentences import advises


def facts(repo, word):
    return [fact for fact in Tenure(repo.root).export_facts() if word in fact["text"]]


@pytest.fixture
def migrated(repo):
    for name, message in [
        ("requests", "Start"),
        ("httpx", "Switch to httpx\n\nrequests has no async support. SHOP-41"),
    ]:
        repo.write({"requirements.txt": f"{name}\n", "client.py": f"import {name}\n{name}.get('x')\n"}).commit(message)
    return repo


def test_a_migration_gives_its_commits_reason_and_ticket(migrated):
    [fact] = facts(migrated, "was replaced")
    assert fact["why"] == "requests has no async support."
    assert {"type": "ticket", "ref": "SHOP-41"} in fact["evidence"]


def test_a_rule_that_recommends_what_is_deprecated_is_flagged(migrated):
    migrated.write({"AGENTS.md": "# Rules\n- Always fetch pages with requests.\n- Never use requests.\n"}).commit()
    [outdated], [sound] = facts(migrated, "Always fetch"), facts(migrated, "Never use")
    assert (outdated["status"], sound["status"]) == ("contested", "current")
    assert outdated["reason"].endswith("use httpx")
    assert [each.line for each in Tenure(migrated.root).doctor().findings if each.rule == "contradicted-advice"] == [2]


@pytest.mark.parametrize(
    "rule", ["Be careful with moment.", "Don't format with moment.", "Rewrite code that works with moment."]
)
def test_a_mention_is_no_advice(rule):
    assert not advises(rule, ["moment"])


def test_no_lesson_keeps_an_address(repo):
    repo.write({"AGENTS.md": "# Rules\n- Always ask ann@corp.example before a release.\n"}).commit()
    assert [fact["text"] for fact in facts(repo, "release")] == ["Always ask [address] before a release."]
    assert not any(b"ann@" in path.read_bytes() for path in (repo.root / ".git/tenure").glob("*.db*"))


def test_a_trailer_fails_a_build(repo):
    repo.write({"a.py": "def old(): ...\ndef new(): ...\n"}).commit("Add new\n\nDeprecates: old -> new")
    repo.write({"b.py": "from a import old\nold()\n"})
    assert [each.level for each in Tenure(repo.root).check().findings] == ["error"]


def test_an_example_does_not_call_deprecated_code(repo):
    client = """
        import axios from "axios";
        /** @deprecated Use fetchJson. */
        export function getJson(url) { return axios.get(url); }
        export function fetchJson(url) { return axios.get(url); }
    """
    user = 'import {{ {0} }} from "./http";\nexport function run() {{ return {0}("/"); }}\n'
    calls = {"a": "getJson", "b": "getJson", "z": "fetchJson"}
    repo.write({"http.ts": client, **{f"{name}.ts": user.format(call) for name, call in calls.items()}}).commit()
    assert facts(repo, "HTTP client")[0]["text"].endswith("see z.ts:2.")


def test_a_helper_that_all_but_one_file_has_left_is_deprecated(repo):
    user = "from util import {0}\ndef run():\n    return {0}()\n"
    repo.write({"util.py": "def get_conn(): ...\ndef db_session(): return 1\n"})
    repo.write({f"{name}.py": user.format("get_conn") for name in "abcd"}).commit()
    for name in "abc":
        repo.write({f"{name}.py": user.format("db_session")}).commit("Tidy")
    assert [fact["status"] for fact in facts(repo, "being replaced")] == ["current"]
