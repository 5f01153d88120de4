import pytest

from tenure.model.errors import InvalidInputError, NewerFormatError


@pytest.fixture
def newcomer(make_repo, user_in):
    return user_in(make_repo("new").root)


def test_everything_makes_the_round_trip(team, repo, newcomer):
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

    assert newcomer.import_("all.jsonl").imported == len(list(team.export_events()))
    assert newcomer.import_("all.jsonl").imported == 0
    assert list(newcomer.export_events()) == list(team.export_events())
    assert list(newcomer.export_facts()) == list(team.export_facts())
    assert newcomer.snapshot_list() == team.snapshot_list()
    statuses = {fact["status"] for fact in newcomer.export_facts()}
    assert statuses == {"current", "superseded", "retired", "retracted", "pending"}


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
