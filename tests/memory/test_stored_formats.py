"""What is on disk: read for ever, migrated forwards, refused when newer, and survived when damaged."""

import json
import sqlite3
from contextlib import closing

import pytest

from tenure.memory import codec, projector
from tenure.model.errors import NewerFormatError, StorageError
from tenure.store import event_log

# Format 1 as it was released. These must never be edited to make a test pass.
RELEASED = [
    {"id": "aaaa", "type": "remember", "kind": "decision", "text": "MySQL", "topic": "db", "value": "mysql"},
    {"id": "bbbb", "type": "remember", "kind": "decision", "text": "Driver", "topic": "driver", "value": "pymysql",
     "depends_on": ["db"], "rules": [{"then": "psycopg", "when": "postgres"}], "premises": ["aaaa"]},
    {"id": "cccc", "type": "remember", "kind": "decision", "text": "PG", "topic": "database", "value": "postgres"},
    {"id": "dddd", "type": "merge", "topic": "database", "other_topic": "db"},
    {"id": "eeee", "type": "retract", "fact": "cccc"},
    {"id": "ffff", "type": "undo", "undoes": ["eeee"]},
    {"id": "gggg", "type": "confirm", "fact": "cccc", "evidence": [{"type": "pr", "ref": "7"}]},
    {"id": "hhhh", "type": "remember", "kind": "note", "text": "Inferred", "proposed": True},
    {"id": "jjjj", "type": "retire", "fact": "bbbb.985ffa", "valid_to": "2024-02-01T00:00:00Z"},
]  # fmt: skip


def put(repo, event, name=None):
    content = event if isinstance(event, bytes) else json.dumps(event).encode()
    repo.write({f".tenure/memory/{name or event['id']}.json": content})


def note(**fields):
    return {
        "format": 1,
        "id": "note",
        "type": "remember",
        "recorded_at": "2024-01-01",
        "kind": "note",
        "text": "x",
    } | fields


def test_the_released_format_is_read(team, repo):
    for day, event in enumerate(RELEASED, 1):
        put(repo, {"format": 1, "recorded_at": f"2024-01-0{day}T00:00:00Z"} | event)
    assert [(fact["id"], fact["status"], fact["valid_to"]) for fact in team.export_facts()] == [
        ("aaaa", "superseded", "2024-01-03T00:00:00Z"),
        ("bbbb", "superseded", "2024-01-03T00:00:00Z"),
        ("bbbb.985ffa", "retired", "2024-02-01T00:00:00Z"),
        ("cccc", "current", None),
        ("hhhh", "proposed", None),
    ]
    assert [fact.id for fact in team.recall().facts] == ["cccc", "hhhh"]
    assert team.confirm("hhhh").fact.status == "current"


def test_an_older_event_is_migrated_as_it_is_read(team, repo, monkeypatch):
    monkeypatch.setitem(codec.MIGRATIONS, 0, lambda old: note(text=old["sentence"]))
    put(repo, {"format": 0, "id": "note", "sentence": "From long ago"})
    assert team.texts() == ["From long ago"]


def test_an_older_log_is_migrated_when_it_is_opened(user, monkeypatch):
    user.remember("From before")
    monkeypatch.setattr(event_log, "MIGRATIONS", [*event_log.MIGRATIONS, ("ALTER TABLE events ADD COLUMN later",)])
    user.remember("From after")
    assert sorted(user.texts()) == ["From after", "From before"]
    monkeypatch.setattr(event_log, "MIGRATIONS", event_log.MIGRATIONS[:-1])
    log = user.root / ".git/tenure/memory.db"
    content = log.read_bytes()
    for attempt in (user.recall, user.remember):
        with pytest.raises(NewerFormatError, match=r"memory\.db is in log format 2.*Upgrade"):
            attempt("x")
    assert log.read_bytes() == content


def test_a_newer_event_is_refused_untouched(team, repo):
    put(repo, {"format": 2, "id": "note", "anything": "else"})
    repo.commit()
    for attempt in (team.recall, team.remember):
        with pytest.raises(NewerFormatError, match=r"memory/note\.json is in memory format 2.*Upgrade"):
            attempt("x")
    assert repo.git("status", "--porcelain") == ""


def test_a_field_from_a_later_release_is_kept(team, repo):
    put(repo, note(confidence={"level": 3}))
    assert [event["confidence"] for event in team.export_events()] == [{"level": 3}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not JSON"),
        (b'{"format": 1,\n<<<<<<< HEAD\n"text": "a"\n=======\n>>>>>>> b\n}', "conflict markers"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b" " * 1_000_001, "larger than the limit"),
        (b'{"text": "a", "text": "b"}', "one field twice"),
        (note(id="other"), "does not match its id"),
        (note(kind="law"), "`kind` must be one of"),
        (note(text=["a"]), "`text` must be text"),
        (note(topic="a", vlaue="b"), "`value` is"),
        (note(valid_from="01/02/2024"), "ISO 8601"),
        (note(supersedes=["../x"]), "must hold an id"),
        (note(evidence=[{"type": "pr"}]), "type and ref"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_damaged_file_is_named_and_the_rest_loads(team, repo, content, cause):
    put(repo, note(id="good", text="Good"))
    put(repo, content, "note")
    assert team.texts() == ["Good"]
    assert ".tenure/memory/note.json" in team.warnings[0]
    assert cause in team.warnings[0]


def test_my_own_copy_stands_in_for_a_damaged_file(team):
    team.file(team.remember("Mine").fact).write_text("{")
    assert team.texts() == ["Mine"]
    assert "This clone's copy is used" in team.review().problems[0]


def test_a_file_as_people_edit_it_is_read(team, repo):
    edited = note(kind="Decision", topic="retries", value=5, scope="api/**", evidence=["PR #4"], why=None)
    put(repo, json.dumps(edited, indent=4).replace("\n", "\r\n").encode("utf-8-sig"), "note")
    [fact] = team.recall().facts
    assert (fact.kind, fact.value, fact.scope, str(fact.evidence[0])) == ("decision", "5", ["api/**"], "PR #4")


def test_a_link_is_not_followed(team, repo, tmp_path):
    (tmp_path / "outside.json").write_text(json.dumps(note()))
    put(repo, note(id="good", text="Good"))
    (repo.root / ".tenure/memory/note.json").symlink_to(tmp_path / "outside.json")
    assert team.texts() == ["Good"]


@pytest.mark.parametrize("damage", [b"", b"not a database" * 100])
def test_a_damaged_projection_rebuilds_itself(user, damage):
    user.remember("Kept")
    (user.root / ".git/tenure/facts.db").write_bytes(damage)
    assert user.texts() == ["Kept"]


def test_a_projection_that_fails_in_the_middle_of_a_read_is_rebuilt(user):
    user.remember("Kept")
    with closing(sqlite3.connect(user.root / ".git/tenure/facts.db")) as connection:
        connection.execute("DROP TABLE word_counts")
    assert user.texts("kept") == ["Kept"]


def test_a_damaged_log_is_named_and_left_alone(user):
    user.remember("Kept")
    log = user.root / ".git/tenure/memory.db"
    log.write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match=r"memory\.db is damaged"):
        user.remember("More")
    assert log.read_bytes() == b"not a database" * 100


def test_a_read_folds_nothing_and_a_write_only_what_it_reaches(team, monkeypatch):
    for number in range(5):
        team.set(f"topic{number}", "a")
    folded, fold = [], projector.fold
    monkeypatch.setattr(projector, "fold", lambda events, *rest: fold(folded.extend(events) or folded, *rest))
    team.recall("topic1")
    assert folded == []
    team.set("topic1", "b")
    assert [event.topic for event in folded] == ["topic1", "topic1"]
