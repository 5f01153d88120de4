"""What a release stored opens whole. The files under stored/ were written by that release, and are never edited.

A database is kept as the SQL that makes it. The .jsonl files are what that release exported from the same store.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tenure import Tenure

FIRST = Path(__file__).parent / "stored" / "first"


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
