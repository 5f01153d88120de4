"""What a follower's reads make of a base's facts."""

import json

import pytest

from tenure.model.errors import InvalidInputError, UnknownNameError
from tenure.operations import catalog
from tenure.operations.execute import execute
from tenure.operations.workspace import Workspace
from tenure.repo.project import Project, find_project

PAY = "def legacy_charge(order):\n    return order\n\n\ndef charge(order):\n    return order\n"
CALLER = "from pay import legacy_charge\n\n\ndef main():\n    return legacy_charge(1)\n"


def deprecate(acme, name, replacement=None, **fields):
    said = {"text": f"{name} is going away", "kind": "deprecation", "about": [name], "replacement": replacement}
    return acme("remember", **said, **fields)["fact"]["id"]


def found(user):
    return {(each.path, each.line, each.level) for each in user("check").findings}


def test_a_package_deprecated_once_shows_in_every_follower(acme):
    followers = [acme.follower(name, role="read") for name in ("shop", "billing")]
    id = acme("remember", text="We moved from requests to httpx because of HTTP/2")["fact"]["id"]
    for user in followers:
        user.repo.write({"app.py": "import requests\n\n\ndef main():\n    return requests.get('/')\n"})
        finding = user("check").findings[-1]
        assert (finding.level, finding.fact, finding.line) == ("error", id, 5)
        assert "Use httpx instead" in finding.message
        assert "base acme" in finding.message
        for text in (user("brief").text, user("recall", "requests").render(), user("explore", "requests").render()):
            assert "We moved from requests to httpx" in text
            assert "base acme]" in text
        assert user("recall", "requests").facts[0].base == "acme"


@pytest.mark.parametrize("name", ["legacy_charge", "legacy_charge()", "pay.legacy_charge"])
def test_a_bare_name_finds_the_projects_own_symbol(acme, name):
    deprecate(acme, name, "charge")
    user = acme.follower(files={"pay.py": PAY})
    user.repo.write({"app.py": CALLER})
    assert found(user) == {("app.py", 5, "error")}
    assert "base acme" in user("explore", "legacy_charge").render()
    assert [each.base for each in user("recall", about="pay.py").facts] == ["acme"]
    assert "deprecated" in user("explore", "main").render()
    assert user("recall", "legacy_charge").remaining[0].total == 1


@pytest.mark.parametrize("name", ["legacy_charge", "acme_pay.legacy_charge", "src/acme_pay/api.py::legacy_charge"])
@pytest.mark.parametrize(
    "code", ["from acme_pay import legacy_charge\nlegacy_charge(1)\n", "import acme_pay\nacme_pay.legacy_charge(1)\n"]
)
def test_a_bare_name_finds_what_comes_from_another_projects_package(acme, name, code):
    deprecate(acme, name)
    user = acme.follower()
    user.repo.write({"new.py": code, "fine.py": "from acme_pay import charge\ncharge(1)\n"})
    assert ("new.py", 2, "error") in found(user)
    assert {path for path, _, _ in found(user)} == {"new.py"}


def test_namesakes_of_a_package_and_the_replacement_are_spared(acme):
    deprecate(acme, "requests")
    deprecate(acme, "old_total", "money.old_total")
    files = {"queue.py": "requests = []\n", "money.py": "def old_total():\n    pass\n"}
    user = acme.follower(files=files)
    code = "from google.auth.transport import requests\nimport queue, money\nrequests.Request(queue.requests)\n"
    user.repo.write({"app.py": code + "money.old_total()\n"})
    assert found(user) == set()


def test_a_large_base_crowds_out_neither_the_project_nor_what_bears_on_it(acme):
    deprecate(acme, "requests", "httpx", since="2020-01-01")
    user = acme.follower(files={"app.py": "import requests\n"})
    user("remember", "Refunds go through the ledger")
    rule = {"format": 1, "type": "remember", "recorded_at": "2024-01-01", "kind": "convention"}
    rules = (json.dumps(rule | {"id": f"rule{at}", "text": f"Rule number {at}"}) for at in range(300))
    assert len(acme("events add", content="\n".join(rules))["added"]) == 300
    user("exchange")
    text = user("brief").text
    assert all(words in text for words in ("requests is going away", "Refunds go through the ledger", "Rule number"))


def test_hooks_speak_from_the_copy_and_never_call_the_server(acme):
    deprecate(acme, "legacy_charge", "charge")
    user = acme.follower(files={"pay.py": PAY})
    user("index")
    user.configure(0)
    acme.relay.go_down()
    user("remember", "This waits to be sent", base="acme")
    acme.relay.come_back()
    acme.relay.requests.clear()
    assert "legacy_charge is going away" in user.hook("session-start", source="startup")
    assert "base acme" in user.hook("prompt", prompt="Let's use legacy_charge() for refunds")
    user.repo.write({"app.py": CALLER})
    edit = {"file_path": str(user.repo.root / "app.py"), "content": CALLER}
    said = user.hook("after-tool", tool_name="Write", tool_input=edit, tool_response={})
    assert "app.py:5" in said
    assert "base acme" in said
    user.hook("stop")
    user.hook("session-end")
    user.repo.git("add", "app.py")
    assert user("check", staged=True).has_errors
    assert acme.relay.requests == []


def test_a_pull_request_is_checked_by_followed_facts_too(acme):
    deprecate(acme, "legacy_charge")
    user = acme.follower(files={"pay.py": PAY})
    user.repo.git("switch", "--quiet", "--create", "work")
    user.repo.write({"app.py": CALLER}).commit()
    assert [each.rule for each in user("check", against="main").findings] == ["deprecated"]


def test_the_projects_value_wins_here_and_the_difference_shows(acme):
    theirs = acme("remember", text="Use Postgres", topic="database", value="postgres")["fact"]["id"]
    user = acme.follower()
    done = user("remember", "This one is embedded", topic="database", value="sqlite")
    assert done.superseded == []
    assert any(theirs in notice and "overridden" in notice for notice in done.notices)
    facts = user("recall", topic="database").facts
    assert [(each.value, each.status) for each in facts] == [("sqlite", "current"), ("postgres", "overridden")]
    assert done.fact.id in facts[1].reason
    assert "OVERRIDDEN decision database = postgres" in user("brief").text
    assert [each.fact for each in user("doctor").findings if each.rule == "overridden-facts"] == [theirs]
    assert acme("recall", topic="database")["facts"][0]["status"] == "current"
    user("retire", done.fact.id)
    assert [(each.value, each.status) for each in user("recall", topic="database").facts] == [("postgres", "current")]


@pytest.mark.parametrize("own", [{"personal": True}, {"scope": ["legacy/**"]}, {"value": "Postgres"}])
def test_what_does_not_override(acme, own):
    acme("remember", text="Use Postgres", topic="database", value="postgres")
    user = acme.follower()
    user("remember", "Our store", **{"topic": "database", "value": "sqlite", **own})
    assert [each.status for each in user("recall", topic="database").facts if each.base] == ["current"]


@pytest.mark.parametrize(("chosen", "level"), [("requests", "warning"), ("aiohttp", "error")])
def test_a_deprecation_gives_way_only_to_a_choice_of_the_very_thing(acme, chosen, level):
    deprecate(acme, "requests", "httpx", topic="http.client", value="httpx")
    user = acme.follower()
    user("remember", "Our client", topic="http.client", value=chosen)
    user.repo.write({"app.py": "import requests\n"})
    assert found(user) == {("app.py", 1, level)}


def test_nothing_local_alters_the_base_by_accident(acme):
    id = acme("remember", text="Use requests", topic="http.client", value="requests")["fact"]["id"]
    acme("remember", text="Use curl", topic="http.clients.cli", value="curl")
    user, before = acme.follower(), acme("export events")
    user("snapshot_create", "before")
    user("remember", "Use requests", topic="http.client", value="requests", evidence=["#7"])
    user("remember", "We moved from requests to httpx")
    user("snapshot_restore", "before")
    for command, arguments, options in [
        ("remember", ["Use aiohttp"], {"supersedes": [id]}),
        ("forget", [id], {}),
        ("share", [[id]], {}),
    ]:
        with pytest.raises(InvalidInputError, match="followed base acme"):
            user(command, *arguments, **options)
    with pytest.raises(UnknownNameError):
        user("review", merge="http.clients.cli", into="http.client")
    user("exchange")
    assert acme("export events") == before


def test_followed_facts_and_the_token_stay_out_of_the_repository(acme):
    acme("remember", text="Quokkas are our unit of billing", kind="convention")
    user = acme.follower()
    user("init", clients=["codex"], yes=True)
    user("remember", "Wombats are never cached", kind="convention", base="acme")
    user("remember", "Tabs are four wide", kind="convention")
    for command in ("share", "sync", "kit", "brief"):
        user(command)
    assert "Tabs are four wide" in (user.repo.root / "AGENTS.md").read_text()
    kept = b"".join(path.read_bytes() for path in user.repo.root.rglob("*") if path.is_file())
    assert not any(word.encode() in kept for word in ("Quokkas", "Wombats", user.token))
    assert "Quokkas" not in user("export_facts").render() + user("export_events").render()


def test_a_served_project_reads_no_followed_base(acme):
    acme("remember", text="Quokkas are our unit of billing")
    user = acme.follower()
    user.configure(0)
    own = find_project(user.repo.root)
    acme.relay.requests.clear()
    served = Workspace(Project(own.root, own.git_dir, own.common_dir, is_served=True))
    assert execute(catalog.load("recall"), served, {}).facts == []
    assert acme.relay.requests == []


def test_a_base_that_was_filled_from_the_project_is_not_read_twice(acme):
    user = acme.follower()
    id = user("remember", "Use Postgres", topic="database", value="postgres").fact.id
    acme("events add", content=user("export_events").render())
    user("exchange")
    assert [(each.id, each.base) for each in user("recall", topic="database").facts] == [(id, None)]
    assert user("retire", f"acme:{id}").fact.base == "acme"
    assert user("recall", topic="database").facts[0].status == "current"
    assert acme("recall", topic="database")["facts"] == []


def test_a_damaged_copy_does_not_cost_the_project_its_own_memory(acme):
    user = acme.follower()
    user("remember", "Tabs are four wide")
    [copy] = user.home.glob("followed/*/copy.db")
    copy.write_bytes(b"not a database" * 100)
    assert [each.text for each in user("recall", "tabs").facts] == ["Tabs are four wide"]
    assert any("left out" in warning and str(copy) in warning for warning in user.warnings)
    assert user("unfollow", "acme", discard=True).deleted
