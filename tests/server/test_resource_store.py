"""One suite for the resources in a clone's file, and in a server's database of each kind."""

from contextlib import ExitStack, closing

import pytest

from tenure.bases.hosted import hosted
from tenure.memory.resources import open_if_usable, open_store
from tenure.model.facts import Evidence
from tenure.model.resources import Resource, Section
from tenure.repo.project import Project
from tenure.store.team.bases import create_base, find_base
from tenure.store.team.opening import open_database

PULL = Evidence("pr", "#7")


def note(name, text="Words.", **fields):
    return Resource(name=name, sections=[Section(text)], **fields)


def put(store, *resources, source="docs"):
    with store.writing():
        return store.put_all(source, resources)


def texts(store):
    return {each.name: each.sections[0].text for each in store.resources(store.digests())}


@pytest.fixture(params=["file", "sqlite", "postgres"])
def opened(request, tmp_path):
    """Opens the store with this name, as a new request would."""
    with ExitStack() as stack:
        if request.param == "file":
            yield lambda name: stack.enter_context(open_store(Project(tmp_path / name), to_write=True))
            return
        is_sqlite = request.param == "sqlite"
        url = f"sqlite:///{tmp_path / 'db'}" if is_sqlite else request.getfixturevalue("postgres").emptied_database()
        database = stack.enter_context(closing(open_database(url)))
        yield (
            lambda name: hosted(database, find_base(database, name) or create_base(database, name), tmp_path).resources
        )


@pytest.fixture
def store(opened):
    """Beside another that has the same names, and must be left as it is."""
    other = opened("other")
    put(other, note("a", "Theirs.", cited_as=[PULL]), note("b", "Theirs."), note("c"))
    with other.writing():
        other.erase([note("c").id])
        other.mark("first")
        other.set_cursor("docs", {"at": "theirs"})
    state = other.state()
    yield opened("shop")
    other = opened("other")
    assert (other.state(), texts(other)) == (state, {"a": "Theirs.", "b": "Theirs."})
    assert other.cursor("docs") == {"at": "theirs"}
    assert other.is_forgotten(note("c").id) and not other.is_forgotten(note("a").id)
    assert other.differences("first") == ([], [])
    assert other.named([PULL]) == {PULL: [note("a").id]}


def test_a_new_store_is_empty(store):
    assert (store.state(), store.listed(), store.named([PULL]), store.differences("first")) == ("", [], {}, ([], []))


def test_a_resource_is_added_updated_in_place_and_read_back_whole(store, opened):
    rich = Resource(
        name="a", file="a", title="Ünï ? 100% @x", sections=[Section("é", "H", 3)], links=[PULL], cited_as=[]
    )
    assert put(store, note("a"), note("a"), rich) == ["added", "unchanged", "updated"]
    for reader in (store, opened("shop")):
        assert reader.resources([rich.id]) == [rich]
        assert [(each.name, each.source, each.sections) for each in reader.listed()] == [("a", "docs", 1)]
        assert reader.files() == {"a": rich.id}


def test_the_state_changes_with_the_resources_and_only_then(store, opened):
    states = []
    for resource in (note("a"), note("a", stamp="2"), note("a", "Other.")):
        put(store, resource)
        assert store.state() == opened("shop").state()
        states.append(store.state())
    assert states[0] == states[1] != states[2]


def test_a_failed_write_keeps_nothing(store):
    put(store, note("a"))
    state = store.state()
    with pytest.raises(ZeroDivisionError), store.writing():
        put(store, note("b"), note("a", "Other."))
        raise ZeroDivisionError
    assert (store.state(), texts(store)) == (state, {"a": "Words."})
    put(store, note("b"))
    assert store.state() != state


def test_evidence_finds_the_present_version_however_long_it_is(store):
    long = Evidence("url", "https://example.test/" + "".join(chr(0x4E00 + 7 * n) for n in range(980)))
    put(store, note("a", cited_as=[PULL, PULL, long]), note("b", cited_as=[PULL]))
    assert store.named([PULL, long]) == {PULL: [note("a").id, note("b").id], long: [note("a").id]}
    put(store, note("a", "Other."))
    assert store.named([PULL, long]) == {PULL: [note("b").id]}


def test_the_listing_goes_by_the_bytes_of_the_source(store):
    for source in ("b", "B", "a", "_"):
        put(store, note(f"from {source}", file=f"{source}.md"), source=source)
    assert [each.source for each in store.listed()] == ["B", "_", "a", "b"]
    assert [each.source for each in store.brought_by("b", ["a.md"])] == ["a", "b"]


def test_removing_drops_the_cursor_of_the_source(store):
    put(store, note("a"))
    with store.writing():
        for source in ("docs", "docs", "wiki"):
            store.set_cursor(source, {"at": 1})
        store.remove([note("a").id])
    assert (store.cursor("docs"), store.cursor("wiki"), store.ever_listed()) == ({}, {"at": 1}, [])


def test_a_snapshot_brings_back_what_it_had(store):
    put(store, note("a", cited_as=[PULL]), note("b"), note("same"))
    with store.writing():
        store.mark("first")
        put(store, note("a", "Second."), note("a", "Third."), note("c"))
        store.remove([note("b").id])
        store.mark("second")
    assert len(store.resources([note("a").id], with_old=True)) == 2
    assert store.differences("first") == (["c"], ["a", "b"])
    with store.writing():
        store.revert("first")
    assert texts(store) == dict.fromkeys(["a", "b", "same"], "Words.")
    assert store.named([PULL]) == {PULL: [note("a").id]}
    with store.writing():
        store.revert("second")
    assert texts(store) == {"a": "Third.", "c": "Words.", "same": "Words."}


def test_erasing_reaches_the_snapshots(store):
    put(store, note("a"), note("b"))
    with store.writing():
        store.mark("first")
        put(store, note("a", "Second."))
        for _ in range(2):
            store.erase([note("a").id])
        store.revert("first")
    store.scrub()
    assert [each.name for each in store.ever_listed()] == ["b"]
    assert store.is_forgotten(note("a").id)
    put(store, note("a"))
    assert not store.is_forgotten(note("a").id)


def test_a_base_without_resources_costs_no_query_and_no_file(replica, monkeypatch):
    base = replica.base("shop")
    monkeypatch.setattr(replica.database, "rows", pytest.fail)
    with open_if_usable(base, pytest.fail) as store:
        assert store is None
    assert base.resources.differences("first") == ([], [])
    assert not replica.cache.exists()


def test_a_state_never_comes_round_again_after_a_restore(replica):
    put(replica.base("shop").resources, note("a"))
    lost = replica.base("shop").resources.state()
    for statement in ("DELETE FROM resource_versions", "DELETE FROM resource_store", "UPDATE bases SET resources = 0"):
        replica.database.rows(statement)
    put(replica.base("shop").resources, note("b"))
    assert replica.base("shop").resources.state() not in ("", lost)
