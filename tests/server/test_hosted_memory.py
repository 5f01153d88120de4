"""Memory on a server's base. Each test runs on SQLite and on PostgreSQL."""

import json
import random
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import lz4.frame
import pytest

from tenure import Tenure
from tenure.bases.cache import sweep
from tenure.memory import feed, projector
from tenure.memory.hosted import ServerBase, keep_checkpoint
from tenure.model.errors import InvalidInputError, UnknownNameError
from tenure.model.times import clock, shifted
from tenure.operations.upkeep import tend
from tenure.store.team import checkpoints
from tenure.store.team.requests import Claim, RepeatedError


def texts(result):
    return [fact.text for fact in result.facts]


def use(replica, value, base="shop"):
    return replica(base, "remember", text=f"Use {value} for HTTP", topic="http.client", value=value)


def holding(folder, word):
    return [path for path in folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]


def test_a_write_on_one_replica_is_read_and_superseded_on_another(replica, other_replica):
    first = use(replica, "requests").fact
    assert texts(other_replica("shop", "recall", query="HTTP")) == ["Use requests for HTTP"]
    assert [fact.id for fact in use(other_replica, "httpx").superseded] == [first.id]
    assert texts(replica("shop", "recall", topic="http.client")) == ["Use httpx for HTTP"]
    assert texts(replica("shop", "recall", topic="http.client", known_at=first.recorded_at)) == [first.text]


def test_bases_share_nothing(replica):
    fact = use(replica, "requests").fact
    assert use(replica, "httpx", base="bank").superseded == []
    assert texts(replica("shop", "recall")) == ["Use requests for HTTP"]
    for operation in ("retire", "retract", "confirm", "forget"):
        with pytest.raises(UnknownNameError):
            replica("bank", operation, id=fact.id)


def test_racing_writes_to_one_topic_leave_one_current_fact(replica, other_replica):
    replica.base("shop")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: use((replica, other_replica)[number % 2], f"client{number}"), range(18)))
    for each in (replica, other_replica):
        history = each("shop", "recall", topic="http.client", history=True).facts
        assert [fact.status for fact in history] == ["superseded"] * 17 + ["current"]


def test_a_server_folds_as_a_laptop_does(replica, other_replica, repo):
    laptop, chance = Tenure(repo.root), random.Random(8)
    ids = []
    for step in range(40):
        server = chance.choice((replica, other_replica))
        if ids and chance.random() < 0.3:
            here, there = ids.pop(chance.randrange(len(ids)))
            laptop.retract(here), server("shop", "retract", id=there)
            continue
        topic = chance.randrange(4)
        said = {"topic": f"part{topic}", "value": f"v{step}", "depends_on": [f"part{topic - 1}"] * bool(topic)}
        here, there = laptop.remember(f"Step {step}", **said), server("shop", "remember", text=f"Step {step}", **said)
        ids.append((here.fact.id, there.fact.id))

    def states(facts):
        return sorted((fact["text"], fact["status"], fact["value"] or "") for fact in facts)

    assert states(replica("shop", "export facts")) == states(laptop.export_facts())


def test_deleting_the_cache_loses_nothing(replica):
    use(replica, "requests")
    shutil.rmtree(replica.cache)
    assert len(use(replica, "httpx").superseded) == 1
    shutil.rmtree(replica.cache)
    assert texts(replica("shop", "recall", query="HTTP")) == ["Use httpx for HTTP"]


def test_a_cache_from_before_the_database_was_restored_is_not_believed(replica, other_replica, database):
    replica("shop", "remember", text="In the backup")
    backup = replica.base("shop").row.revision
    replica("shop", "remember", text="Lost with the disk")
    database.rows("DELETE FROM events WHERE revision > ?", backup)
    database.rows("UPDATE bases SET revision = ?", backup)
    for number in range(3):
        other_replica("shop", "remember", text=f"Written afterwards, number {number}")
    assert texts(replica("shop", "recall")) == texts(other_replica("shop", "recall"))
    assert "Lost with the disk" not in texts(replica("shop", "recall"))


def test_a_request_that_began_before_a_write_does_not_rebuild_the_cache(replica, monkeypatch):
    use(replica, "requests")
    earlier = replica.base("shop")
    use(replica, "httpx")
    monkeypatch.setattr(projector, "fold", None)
    assert texts(replica(earlier, "recall", topic="http.client")) == ["Use httpx for HTTP"]


def test_a_new_replica_starts_from_the_checkpoint_and_folds_only_what_is_later(replica, other_replica, monkeypatch):
    monkeypatch.setattr(checkpoints, "EVERY", 5)
    for number in range(6):
        replica("shop", "remember", text=f"Note number {number}")
    tend(replica.database, replica.cache)
    replica("shop", "remember", text="After the checkpoint")
    folded, fold = [], projector.fold
    monkeypatch.setattr(
        projector, "fold", lambda events, *rest: fold([folded.append(each) or each for each in events], *rest)
    )
    assert len(texts(other_replica("shop", "recall"))) == 7
    assert [event.text for event in folded] == ["After the checkpoint"]


def test_a_damaged_checkpoint_is_passed_over(replica, other_replica, database, monkeypatch):
    monkeypatch.setattr(checkpoints, "EVERY", 1)
    use(replica, "httpx")
    tend(database, replica.cache)
    database.rows("UPDATE checkpoints SET content = ?", database.value("SELECT content FROM checkpoints")[:-40])
    assert texts(other_replica("shop", "recall")) == ["Use httpx for HTTP"]


def test_what_is_forgotten_leaves_the_database_and_every_replica(replica, other_replica, database, tmp_path):
    secret = replica("shop", "remember", text="The vault is behind zanzibar").fact
    use(replica, "httpx")
    assert len(texts(other_replica("shop", "recall"))) == 2
    assert holding(other_replica.cache, "zanzibar")
    replica("shop", "forget", id=secret.id)
    assert not holding(replica.cache, "zanzibar")
    assert texts(other_replica("shop", "recall", history=True)) == ["Use httpx for HTTP"]
    tend(database, other_replica.cache)
    assert not holding(tmp_path, "zanzibar")
    assert not database.rows("SELECT 1 FROM events WHERE body LIKE '%zanzibar%'")


def test_a_forget_that_is_imported_erases_too(replica, other_replica, database, tmp_path):
    secret = replica("shop", "remember", text="The vault is behind zanzibar").fact
    other_replica("shop", "recall")
    cursor = feed.page(replica.base("shop"), "", 10).cursor
    tombstone = {"format": 1, "id": "gone", "type": "forget", "recorded_at": secret.recorded_at, "fact": secret.id}
    assert replica("shop", "import", content=json.dumps(tombstone)).imported == 1
    page = feed.page(replica.base("shop"), cursor, 10)
    assert (page.afresh, [event["type"] for event in page.events]) == (True, ["forget"])
    tend(database, other_replica.cache)
    assert not holding(tmp_path, "zanzibar")


def test_an_import_from_a_fast_clock_cannot_shift_everybodys_dates(replica):
    event = {"format": 1, "id": "fast", "type": "remember", "kind": "note", "text": "From a fast clock"}
    with pytest.raises(InvalidInputError, match="in the future"):
        replica("shop", "import", content=json.dumps(event | {"recorded_at": shifted(clock(), hours=20)}))
    assert replica("shop", "remember", text="Now").fact.recorded_at < shifted(clock(), seconds=1)


def test_a_checkpoint_that_races_a_forget_keeps_none_of_its_words(replica, database, monkeypatch):
    secret = replica("shop", "remember", text="The vault is behind zanzibar").fact
    earlier, scrub, saved = replica.base("shop"), ServerBase.scrub, []

    def checkpoint_first(base):
        keep_checkpoint(earlier)
        saved.extend(database.rows("SELECT content FROM checkpoints"))
        scrub(base)

    monkeypatch.setattr(checkpoints, "EVERY", 1)
    monkeypatch.setattr(ServerBase, "scrub", checkpoint_first)
    replica("shop", "forget", id=secret.id)
    assert not any(b"zanzibar" in lz4.frame.decompress(content) for (content,) in saved)


def test_a_forget_is_finished_though_the_cache_is_swept_under_it(replica, database, monkeypatch):
    secret, scrub = replica("shop", "remember", text="The vault is behind zanzibar").fact, ServerBase.scrub
    monkeypatch.setattr(ServerBase, "scrub", lambda base: (sweep(database, replica.cache), scrub(base)))
    assert replica("shop", "forget", id=secret.id).id == secret.id
    assert not holding(replica.cache, "zanzibar")


def test_a_write_with_a_key_is_made_once_even_if_the_topic_has_moved_on(replica, other_replica):
    claim = Claim("first", "digest")
    use(replica, "requests", replica.base("shop", claim=claim))
    use(replica, "httpx")
    with pytest.raises(RepeatedError):
        use(other_replica, "requests", other_replica.base("shop", claim=claim))
    for each in (replica, other_replica):
        assert len(each("shop", "recall", topic="http.client", history=True).facts) == 2


def test_a_snapshot_is_restored_for_every_replica(replica, other_replica):
    use(replica, "requests")
    replica("shop", "snapshot create", name="before")
    use(other_replica, "httpx")
    assert len(other_replica("shop", "snapshot restore", name="before", dry_run=True).undone) == 1
    assert texts(other_replica("shop", "recall")) == ["Use httpx for HTTP"]
    other_replica("shop", "snapshot restore", name="before")
    assert texts(replica("shop", "recall")) == ["Use requests for HTTP"]
    assert replica("bank", "snapshot list").snapshots == []


def test_names_are_kept_as_written_where_no_graph_is_published(replica):
    said = {"text": "Sessions are checked here", "about": ["app/auth.py::check"], "scope": ["app/**"]}
    done = replica("shop", "remember", **said)
    assert (done.fact.about, done.notices) == (["app/auth.py::check"], [])
    assert [fact.status for fact in replica("shop", "recall", about="app/auth.py::check").facts] == ["current"]
    assert replica("shop", "review").facts == []


def test_a_server_reads_no_personal_memory_or_file_and_runs_no_git(replica, repo, tmp_path, monkeypatch):
    Tenure(repo.root).remember("I like tabs", personal=True)
    (tmp_path / "private.txt").write_text("x")
    monkeypatch.setattr(subprocess, "Popen", None)
    for path in (tmp_path / "private.txt", tmp_path / "absent.txt"):
        done = replica("shop", "remember", text=f"See {path.stem}", about=[str(path)], evidence=[f"file:{path}"])
        assert (done.fact.about, done.notices) == ([str(path)], [])
    assert texts(replica("shop", "recall", query="tabs")) == []
    with pytest.raises(InvalidInputError):
        replica("shop", "recall", as_of="HEAD")
    with pytest.raises(InvalidInputError, match="no personal memory"):
        replica("shop", "remember", text="Mine", personal=True)
