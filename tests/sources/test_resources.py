import os
import shutil
import sqlite3

import pytest

from tenure import InvalidInputError, NewerFormatError, Tenure, UnknownNameError


def counts(result):
    return result.added, result.updated, result.unchanged, result.removed


def found(tenure, query):
    return [hit.text for hit in tenure.search(query).hits]


def test_running_again_updates_in_place(tenure, save, repo):
    folder = os.path.dirname(save("a.md", "alpha"))
    gone, _ = save("deep/b.md", "beta"), save("c.md", "gamma")
    save("node_modules/d.md", "no"), save("package.json", '{"name": "no"}'), save("e.csv", "a,b\n1,2")
    assert counts(first := tenure.ingest([folder])) == (3, 0, 0, 0)
    assert (found(tenure, "alpha"), first.skipped) == (["alpha"], [])
    save("a.md", "delta"), os.remove(gone)
    assert counts(tenure.ingest([f"{folder}/deep/../"])) == (0, 1, 1, 1)
    assert [found(tenure, word) for word in ("alpha", "beta", "delta")] == [[], [], ["delta"]]
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_what_cannot_be_read_this_time_is_kept(tenure, save):
    path, other = save("a.md", "alpha"), save("b.md", "beta")
    tenure.ingest([folder := os.path.dirname(path)])
    save("a.md", b"\0\0\0")
    assert counts(tenure.ingest([folder])) == (0, 0, 1, 0)
    shutil.rmtree(folder)
    with pytest.raises(InvalidInputError, match="no such file"):
        tenure.ingest([folder])
    assert [each.name for each in tenure.ingest(list=True).resources] == [path, other]


def test_resources_are_listed_and_removed_by_id_name_or_folder(tenure, save):
    a, b, c = save("a.md", "# Alpha"), save("x/b.md", "beta"), save("x/c.md", "gamma")
    tenure.ingest([a, b, c])
    [first] = tenure.ingest([a], list=True).resources
    assert (first.title, first.sections) == ("Alpha", 1)
    with pytest.raises(UnknownNameError):
        tenure.ingest([first.id, "nothing"], remove=True)
    assert tenure.ingest([first.id], remove=True).removed == 1
    assert tenure.ingest([os.path.dirname(b)], remove=True).removed == 2
    assert found(tenure, "beta") == []


def test_a_link_in_the_repository_is_not_followed_out_of_it(tenure, save, repo):
    repo.write({"docs/a.md": "alpha"})
    (repo.root / "docs/b.md").symlink_to(save("private.md", "hidden"))
    assert [each.path for each in tenure.ingest(["docs", "docs/b.md"]).skipped] == ["docs/b.md"] * 2
    assert found(tenure, "hidden") == []


def test_restoring_a_snapshot_brings_back_the_resources_and_can_be_undone(tenure, save):
    tenure.snapshot_create("empty")
    a, b = save("a.md", "alpha"), save("b.md", "beta")
    tenure.ingest([a, b])
    tenure.snapshot_create("two")
    tenure.ingest([save("a.md", "delta"), c := save("c.md", "gamma")])
    tenure.ingest([b], remove=True)
    words = ("alpha", "beta", "gamma", "delta")

    def present():
        return [word for word in words if found(tenure, word)]

    plan = tenure.snapshot_restore("two", dry_run=True)
    assert (plan.resources_removed, plan.resources_restored, present()) == ([c], [a, b], ["gamma", "delta"])
    undo = tenure.snapshot_restore("two").undo
    assert present() == ["alpha", "beta"]
    assert tenure.snapshot_restore("two").undo is None
    tenure.snapshot_restore("empty")
    assert present() == []
    tenure.snapshot_restore(undo)
    assert present() == ["gamma", "delta"]


def test_forgetting_erases_every_version_and_the_proposals_that_quote_it(tenure, save, on_disk, warnings):
    path = save("a.md", "We decided to keep the quokka in the shed.\n\nNever feed wombats after dark.")
    tenure.ingest([path])
    tenure.snapshot_create("one")
    _, wombats = tenure.extract(path).facts
    tenure.confirm(wombats.id)
    tenure.ingest([save("a.md", "The numbat moved in.")])
    assert found(tenure, "numbat")
    assert on_disk("quokka")
    [resource] = tenure.ingest(list=True).resources
    assert tenure.forget(resource.id).resources == [resource.id]
    assert not any(map(on_disk, ("quokka", "numbat")))
    assert wombats.id in warnings[-1]
    tenure.snapshot_restore("one")
    assert tenure.ingest(list=True).resources == []
    with pytest.raises(InvalidInputError, match="forgotten"):
        tenure.ingest([path])
    assert tenure.ingest([path], revive=True).added == 1


def test_resources_are_shared_by_worktrees_and_outlive_git_init(tmp_path, make_repo, save):
    (root := tmp_path / "plain").mkdir()
    Tenure(root).ingest([save("a.md", "alpha")])
    repo = make_repo("plain")
    repo.commit()
    assert found(Tenure(root), "alpha") == ["alpha"]
    repo.git("worktree", "add", "--quiet", str(tmp_path / "second"))
    assert found(Tenure(tmp_path / "second"), "alpha") == ["alpha"]


def test_a_store_from_a_later_release_is_refused_and_memory_still_answers(tenure, save, repo, warnings):
    tenure.ingest([path := save("a.md", "alpha")])
    tenure.remember("Use cents", evidence=["#1"])
    store = sqlite3.connect(repo.root / ".git/tenure/resources.db")
    store.execute("PRAGMA user_version = 99")
    store.close()
    with pytest.raises(NewerFormatError):
        tenure.ingest([path])
    repo.write({"README.md": "beta"})
    assert (len(tenure.recall("cents").facts), found(tenure, "beta")) == (1, ["beta"])
    assert "Upgrade" in warnings[-1]
