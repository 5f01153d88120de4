import errno
import random
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tenure.model.errors import StorageError

WRITER = """
import itertools, sys
from tenure.operations.catalog import load
from tenure.operations.execute import execute
from tenure.operations.workspace import Workspace
from tenure.repo.project import find_project

workspace = Workspace(find_project(sys.argv[1]))
for number in itertools.count():
    value = f"{sys.argv[2]} {number}"
    print(execute(load("remember"), workspace, {"text": value, "topic": "race", "value": value}).fact.id, flush=True)
"""


def test_eight_writers_killed_at_random_lose_no_acknowledged_write(team):
    chance = random.Random(1)
    command = [sys.executable, "-c", WRITER, str(team.root)]
    writers = [subprocess.Popen([*command, str(name)], stdout=subprocess.PIPE, text=True) for name in range(8)]
    acknowledged = []
    try:
        for writer in writers:
            acknowledged.append(writer.stdout.readline().strip())
            time.sleep(chance.uniform(0, 0.2))
            assert writer.poll() is None
            writer.kill()
    finally:
        for writer in writers:
            writer.kill()
            with writer:
                acknowledged += [line.strip() for line in writer.stdout if line.endswith("\n")]
    facts = list(team.export_facts())
    assert set(acknowledged) <= {fact["id"] for fact in facts}
    assert sorted(fact["status"] for fact in facts) == ["current"] + ["superseded"] * (len(facts) - 1)
    assert team.warnings == []
    (team.root / ".git/tenure/facts.db").unlink()
    assert list(team.export_facts()) == facts


@pytest.mark.parametrize("name", ["memory.db", "facts.db"])
def test_a_full_disk_names_the_file_and_loses_nothing(user, monkeypatch, name):
    user.remember("Before")
    connect = sqlite3.connect

    def full(path, **options):
        connection = connect(path, **options)
        if str(path).endswith(name):
            connection.execute("PRAGMA max_page_count = 1")  # SQLite's own way to run out of space
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", full)
        with pytest.raises(StorageError, match=f"{name}.*full.*free space"):
            user.remember("Too much " * 1_000)
        assert user.texts() == ["Before"]
    assert user.texts() == ["Before"]


def test_a_file_that_cannot_be_written_is_safe_in_the_log(team, monkeypatch):
    def full(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", full)
        fact = team.remember("Kept").fact
    assert f"{fact.id}.json: No space left" in team.warnings[0]
    assert team.texts() == ["Kept"]
    assert len(team.share().files) == 1


def test_memory_is_read_where_no_projection_can_be_kept(team, repo, checkout):
    team.remember("Committed")
    repo.commit()
    clone, teammate = checkout("sandbox")
    (clone.root / ".git/tenure").write_text("A file is in the folder's way.")
    assert teammate.texts() == ["Committed"]


def test_a_write_whose_file_is_refused_is_not_reported_as_failed(team):
    (team.root / "shop").mkdir()
    (team.root / ".tenure/local").symlink_to("../shop")
    assert team.remember("Money is in cents").is_new
    assert "It is safe in this clone's log" in team.warnings[0]
    assert team.texts() == ["Money is in cents"]
