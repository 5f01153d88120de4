import io
import json
import tracemalloc

import pytest

from tenure.memory.places import PROJECTION
from tenure.model.errors import InvalidInputError, NewerFormatError
from tenure.store.event_log import EventLog


@pytest.fixture
def newcomer(make_repo, user_in):
    return user_in(make_repo("new").root)


@pytest.fixture
def small_batches(monkeypatch):
    def cut_to(events):
        monkeypatch.setattr("tenure.store.batches.MOST_IN_A_BATCH", events)

    return cut_to


def notes(count):
    event = {"format": 1, "type": "remember", "recorded_at": "2024-01-01", "kind": "note"}
    return "".join(json.dumps(event | {"id": f"note{n}", "text": "Keep cents. " * 20}) + "\n" for n in range(count))


@pytest.mark.parametrize("batch", [1, 3, 1_000])
def test_everything_makes_the_round_trip(team, repo, newcomer, small_batches, batch):
    team.set("db", "mysql", since="2020", evidence=["#1"])
    team.set("driver", "a", depends_on=["db"], then="b")
    team.set("database", "postgres")
    team.review(merge="database", into="db")
    team.retire(team.remember("Über\u2028alles", scope=["api/**"], kind="fix", pattern="eval($X)").fact.id, why="done")
    team.forget(team.remember("Secret").fact.id)
    team.snapshot_create("start")
    team.remember("Undone")
    team.snapshot_restore("start")
    repo.commit()
    repo.git("switch", "--quiet", "--create", "feature")
    team.remember("Pending")
    repo.commit()
    repo.git("switch", "--quiet", "main")
    (newcomer.root / "all.jsonl").write_text(team.export_events().render())
    expected = list(team.export_facts())
    small_batches(batch)

    assert newcomer.import_("all.jsonl").imported == len(list(team.export_events()))
    assert newcomer.import_("all.jsonl").imported == 0
    assert list(newcomer.export_events()) == list(team.export_events())
    assert list(newcomer.export_facts()) == expected
    assert newcomer.snapshot_list() == team.snapshot_list()
    statuses = {fact["status"] for fact in newcomer.export_facts()}
    assert statuses == {"current", "superseded", "retired", "retracted", "pending"}
    next(newcomer.root.rglob(PROJECTION)).unlink()
    assert list(newcomer.export_facts()) == expected


@pytest.mark.parametrize("work", ["import", "rebuild", "export"])
def test_the_memory_that_is_used_does_not_grow_with_the_events(make_repo, user_in, small_batches, work):
    def peak(count):
        user = user_in(make_repo(f"of-{count}").root)
        (user.root / "e.jsonl").write_text(notes(count))
        if work != "import":
            user.import_("e.jsonl")
        if work == "rebuild":
            next(user.root.rglob(PROJECTION)).unlink()
        tracemalloc.start()
        try:
            if work == "import":
                assert user.import_("e.jsonl").imported == count
            elif work == "rebuild":
                assert user.snapshot_list().snapshots == []
            else:
                assert sum(1 for _ in user.export_events()) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    small_batches(50)
    peak(1)  # Modules are loaded.
    assert peak(1_600) < peak(400) + 300_000


def test_an_import_that_is_stopped_after_some_batches_leaves_nothing(newcomer, small_batches, monkeypatch):
    small_batches(2)
    append, calls = EventLog.append, []

    def fail_third(log, entries):
        calls.append(append(log, entries))
        if len(calls) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(EventLog, "append", fail_third)
    with pytest.raises(KeyboardInterrupt):
        newcomer.import_(content=notes(9))
    assert list(newcomer.export_events()) == []
    assert newcomer.import_(content=notes(9) + notes(2)).render().startswith("Imported 9 events; skipped 2")


@pytest.mark.parametrize("name", ["e.jsonl", "-"])
def test_an_import_is_taken_at_its_limit_and_refused_past_it(newcomer, monkeypatch, name):
    def import_(data):
        (newcomer.root / "e.jsonl").write_bytes(data)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return newcomer.import_(name)

    data = notes(100).encode()
    monkeypatch.setattr("tenure.memory.export_file.LARGEST_IMPORT", len(data))
    with pytest.raises(InvalidInputError, match=f"larger than the limit of {len(data):,} bytes"):
        import_(data + b"\n")
    assert import_(data).imported == 100


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(user, newcomer, encoding):
    user.remember("Café")
    (newcomer.root / "e.jsonl").write_bytes((user.export_events().render() + "\r\n\r\n").encode(encoding))
    newcomer.import_("e.jsonl")
    assert newcomer.texts() == ["Café"]


@pytest.mark.parametrize(
    ("line", "error"),
    [("{", InvalidInputError), ('{"format": 1}', InvalidInputError), ('{"format": 2}', NewerFormatError)],
)
def test_a_bad_line_is_named_and_nothing_is_imported(user, newcomer, line, error):
    user.remember("Good")
    (newcomer.root / "e.jsonl").write_text(f"{user.export_events().render()}\n{line}\n")
    with pytest.raises(error, match=r"Line 2 of e\.jsonl"):
        newcomer.import_("e.jsonl")
    assert newcomer.texts() == []
