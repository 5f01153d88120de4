"""The slips of someone who is new to the server: each is forgiven, or its error says what to do."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from tenure.cli.run import run
from tenure.model.errors import InvalidInputError, StorageError
from tenure.store.team.opening import open_database


@pytest.fixture
def served(serve, tmp_path):
    return serve(database=f"sqlite:///{tmp_path / 'server.db'}")


def test_spare_slashes_change_nothing(served):
    token = served.token("shop")
    for path in ("/v1/bases/shop/recall/", "//v1/bases/shop/recall", "/v1/bases/shop//snapshot/list/"):
        assert served.post(served.url + path, token).status_code == 200
        assert served.post(served.url + path, None).status_code == 401
    assert served.get("/healthz/", None).status_code == 200
    assert "Signature" in served.post("/v1/bases/shop/github/", None).text


def test_mcp_takes_the_bodies_that_rest_takes(served):
    asked = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    del served.http.headers["accept"]
    for encoding, labels in (("utf-8", {}), ("utf-8-sig", {"Content-Type": "text/plain"}), ("utf-16", {})):
        reply = served.post("/v1/bases/shop/mcp/", served.token("shop"), content=asked.encode(encoding), headers=labels)
        assert "recall" in [tool["name"] for tool in reply.json()["result"]["tools"]]


def test_a_refusal_names_the_slip_and_advises_nothing_that_would_fail_or_erase(served):
    token = served.token("shop")
    for header, said in (
        (token, "lacks `Bearer`"),
        ("Bearer", "by nothing"),
        (f"Bearer {token[:-2]}", "50 characters"),
    ):
        assert said in served.get("/v1/whoami", None, headers={"Authorization": header}).text
    for asked, meant in (("recal", "recall"), ("find_path", "path"), ("revise", "retire or retract or confirm")):
        assert f"mean {meant}?" in served.post(f"/v1/bases/shop/{asked}", token).text
    taken = (
        served.post("/v1/bases/shop/remember", token, {"txet": "x"}).json()["error"]["message"].partition("takes")[2]
    )
    assert "topic" in taken and "personal" not in taken
    assert "Use DELETE" not in served.get("/v1/bases/shop", token).text


@pytest.mark.parametrize(
    "words",
    [
        "base list",
        "base delete a --yes",
        "token list",
        "token revoke a",
        "token create --base a",
        "audit",
        "webhook create a",
    ],
)
def test_a_mistyped_path_makes_no_database(words, tmp_path, capsys):
    assert run([*words.split(), "--database", f"sqlite:///{tmp_path}/dta/server.db"]) == 2
    assert "There is no database" in capsys.readouterr().err
    assert not (tmp_path / "dta").exists()


@pytest.mark.skipif(os.name == "nt", reason="Its absolute paths start with a drive")
def test_an_absolute_path_with_a_slash_too_few_makes_no_database_elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(here := tmp_path)
    with pytest.raises(InvalidInputError, match=f"four slashes: sqlite:///{here}/server.db"):
        open_database(f"sqlite://{here}/server.db")
    assert not list(here.rglob("server.db"))
    open_database("sqlite:///new-folder/server.db").close()
    assert (here / "new-folder" / "server.db").exists()


def test_a_base_that_lands_in_the_projects_own_database_says_so(repo, capsys):
    assert run(["-C", str(repo.root), "base", "create", "shop"]) == 0
    assert "no --database" in capsys.readouterr().err


def test_a_replica_does_not_start_on_a_cache_that_it_cannot_write(serve, tmp_path, monkeypatch):
    def refuse(**_):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)  # Permissions would not stop root.
    with pytest.raises(StorageError, match=r"Read-only file system.*another folder"):
        serve(database=f"sqlite:///{tmp_path / 'server.db'}")


def test_postgresql_says_what_to_check_or_install(postgres):
    with pytest.raises(StorageError, match=r"does not exist.*user and password"):
        open_database(postgres.new_database().replace("postgres@", "nobody@"))
    database = open_database(postgres.new_database())
    with pytest.raises(StorageError, match="Install pgvector"):
        database.rows("CREATE EXTENSION absent")
    database.close()


def test_content_with_no_name_is_kept_once(served):
    texts = ["Refunds take five days.", "Backups are kept for a month.", "Refunds take five days."]
    assert [served.call("shop", "ingest", content=text)["added"] for text in texts] == [1, 1, 0]
    assert [hit["text"] for hit in served.call("shop", "search", query="refunds")["hits"]] == texts[:1]


def test_another_programs_database_is_left_as_it_is(tmp_path, capsys):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as theirs:
        theirs.execute("CREATE TABLE migrations (version INTEGER)")
        assert run(["base", "list", "--database", f"sqlite:///{tmp_path}/shop.db"]) == 2
        assert theirs.execute("SELECT name FROM sqlite_master").fetchall() == [("migrations",)]
    assert "There is no database" in capsys.readouterr().err


def test_only_creating_sets_postgres_up(postgres):
    database = ["--database", postgres.new_database()]
    commands = [["base", "list"], ["token", "list"], ["token", "create", "--operator"], ["base", "list"]]
    assert [run([*words, *database]) for words in commands] == [2, 2, 0, 0]


def test_a_base_takes_a_pattern_of_any_language_and_says_when_one_is_of_none(served):
    assert served.call("shop", "remember", text="No dbg", pattern="dbg!($$$)")["notices"] == []
    assert "cannot enforce" in served.call("shop", "remember", text="No eval", pattern="eval(")["notices"][0]
