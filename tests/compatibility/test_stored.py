"""What a release stored opens whole. The files under stored/ were written by that release, and are never edited.

A database is kept as the SQL or the rows that make it. The .jsonl files are what that release exported from them.
"""

import json
import shutil
import sqlite3
from base64 import b64decode
from contextlib import closing
from pathlib import Path

import pytest
from serving import Served

from tenure import Tenure
from tenure.memory.reader import open_memory
from tenure.repo.project import find_project
from tenure.store.team.opening import connect

FIRST, SERVER = (Path(__file__).parent / "stored" / name for name in ("first", "server"))


def unpack(source, target):
    for path in filter(Path.is_file, source.rglob("*")):
        copy = target / path.relative_to(source).as_posix().replace("dot-", ".").removesuffix(".txt")
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".sql":
            with closing(sqlite3.connect(copy.with_suffix(""))) as connection:
                connection.executescript(path.read_text(encoding="utf-8"))
        else:
            shutil.copyfile(path, copy)


def expected(name):
    return [json.loads(line) for line in (FIRST / name).read_text(encoding="utf-8").splitlines()]


def assert_kept(found, wanted):
    """A later release may add fields."""
    by_id = {each["id"]: each for each in found if each.get("origin") != "learned"}
    assert by_id.keys() == {each["id"] for each in wanted}
    assert [{name: by_id[each["id"]].get(name) for name in each} for each in wanted] == wanted


@pytest.fixture
def fresh_clone(repo):
    unpack(FIRST / "tree", repo.root)
    repo.commit()
    return Tenure(repo.root, warn=pytest.fail)


@pytest.fixture
def clone(fresh_clone, repo, home):
    unpack(FIRST / "clone", repo.root / ".git" / "tenure")
    unpack(FIRST / "home", home / "tenure")
    return fresh_clone


def test_the_log_and_the_files_give_the_same_events_and_facts(clone):
    assert_kept(clone.export_events(), expected("events.jsonl"))
    assert_kept(clone.export_facts(), expected("facts.jsonl"))
    assert_kept(clone.export_facts(personal=True), expected("personal.jsonl"))


def test_the_files_alone_give_all_that_was_shared(fresh_clone):
    filed = {path.stem for path in (FIRST / "tree" / "dot-tenure" / "memory").iterdir()}
    wanted = [fact for fact in expected("facts.jsonl") if fact["id"].partition(".")[0] in filed]
    assert len(wanted) == 13
    assert_kept(fresh_clone.export_facts(), wanted)


def test_an_export_is_imported(repo):
    unpack(FIRST / "tree", repo.root)
    shutil.rmtree(repo.root / ".tenure" / "memory")
    tenure = Tenure(repo.root)
    tenure.import_(str(FIRST / "events.jsonl"))
    assert_kept(tenure.export_facts(), expected("facts.jsonl"))


def test_resources_keep_the_version_that_a_snapshot_needs(clone):
    assert [each.name for each in clone.ingest(list=True).resources] == ["refunds.md"]
    assert "two working days" in clone.search("refund").hits[0].text
    clone.snapshot_restore("first")
    assert "five working days" in clone.search("refund").hits[0].text


def test_a_sessions_digest_is_searched(clone):
    assert [hit.path for hit in clone.search("invoice totals", in_=["sessions"]).hits] == ["session:s1"]


def test_the_store_takes_new_writes(clone):
    assert [fact.value for fact in clone.remember("Use SQLite", topic="db", value="sqlite").superseded] == ["pg"]


def test_a_servers_database_keeps_its_tokens_facts_resources_and_graph(database_url):
    stored = json.loads((SERVER / "database.json").read_text(encoding="utf-8"))
    with closing(connect(database_url)) as database:
        database.migrate([stored["schema"]])
        for table, rows in stored["rows"].items():
            for row in rows:
                values = [b64decode(each["base64"]) if isinstance(each, dict) else each for each in row.values()]
                database.rows(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", *values)
    with Served(database=database_url) as served:
        assert_kept(served.call("shop", "export facts"), stored["facts"])
        said = {"text": "Use aiohttp", "topic": "http.client", "value": "aiohttp"}
        reply = served.post("/v1/bases/shop/remember", f"tnr_{stored['token']}", said)
        assert [fact["value"] for fact in reply.json()["superseded"]] == ["httpx"]
        assert [each["id"] for each in served.call("shop", "impact", names=["rate"])["dependents"]] == [
            "money.py::total"
        ]
        assert "two working days" in served.call("shop", "search", query="refund")["hits"][0]["text"]
        served.call("shop", "snapshot restore", name="first")
        assert "five working days" in served.call("shop", "search", query="refund")["hits"][0]["text"]


def test_a_follower_keeps_its_copy_and_the_write_that_it_has_not_sent(repo, home):
    unpack(SERVER / "clone", repo.root / ".git" / "tenure")
    unpack(SERVER / "home", home / "tenure")
    [followed] = Tenure(repo.root).following().bases
    assert (followed.name, len(followed.waiting)) == ("shop", 1)
    with open_memory(find_project(repo.root)) as memory:  # As a hook reads it, which asks no server.
        texts = {fact.text for fact in memory.in_force()}
    assert texts == {"Use httpx", "Rates are cached for an hour", "Written while the server was away"}
