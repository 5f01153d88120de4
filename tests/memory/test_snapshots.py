import os

import pytest

from tenure.model.errors import InvalidInputError, UnknownNameError


def statuses(user):
    return {fact["text"]: fact["status"] for fact in user.export_facts()}


def test_a_restore_undoes_my_writes_not_a_teammates_and_can_be_undone(team, repo, checkout):
    team.set("db", "mysql")
    queue, mistake = team.set("queue", "sqs"), team.set("cache", "none")
    team.retract(mistake.id)
    team.snapshot_create("start")
    repo.commit()
    team.set("db", "postgres")
    team.retire(queue.id)
    team.confirm(mistake.id)
    clone, teammate = checkout("clone")
    teammate.set("ci", "actions")
    clone.commit()
    repo.git("pull", "--quiet", str(clone.root), "main")
    before, events = statuses(team), list(team.export_events())

    preview = team.snapshot_restore("start", dry_run=True)
    assert {fact.text for fact in preview.undone} == {"db is postgres", "cache is none"}
    assert {fact.text for fact in preview.restored} == {"db is mysql", "queue is sqs"}
    assert list(team.export_events()) == events

    done = team.snapshot_restore("start")
    assert sorted(team.texts()) == ["ci is actions", "db is mysql", "queue is sqs"]
    assert list(team.export_events())[: len(events)] == events
    assert team.snapshot_restore("start").undo is None
    team.snapshot_restore(done.undo)
    assert statuses(team) == before
    team.snapshot_restore("start")
    repo.commit()
    assert sorted(checkout("later")[1].texts()) == ["ci is actions", "db is mysql", "queue is sqs"]


def test_with_a_terminal_it_shows_the_plan_and_asks(user):
    user.snapshot_create("start")
    user.set("db", "postgres")
    questions = []
    user.confirms = lambda question: bool(questions.append(question))
    assert user.snapshot_restore("start").undo is None
    assert "db is postgres" in questions[0]
    assert user.texts() == ["db is postgres"]


def test_names_are_checked(user):
    user.snapshot_create("start")
    with pytest.raises(InvalidInputError, match="already"):
        user.snapshot_create("start")
    with pytest.raises(UnknownNameError, match="start"):
        user.snapshot_restore("strat")
    assert [each.name for each in user.snapshot_list().snapshots] == ["start"]


def tree(root):
    files = (path for path in root.rglob("*") if path.is_file() and not {".git", ".tenure"} & set(path.parts))
    return {path.relative_to(root).as_posix(): (path.read_bytes(), os.access(path, os.X_OK)) for path in files}


def test_files_are_checkpointed_and_put_back_without_touching_git(team, repo):
    repo.write({".gitignore": "build/\n", ".gitattributes": "* text=auto\n", "a.py": "1", "gone.py": "2"}).commit()
    repo.write({"a.py": "staged"}).git("add", "a.py")
    repo.write({"a.py": b"edited\r\n", "new dir/é.sh": "3", ".env": "KEY=1", "id_rsa": "k", "build/out": "4"})
    (repo.root / "new dir/é.sh").chmod(0o755)
    team.set("db", "postgres")
    files, index = tree(repo.root), (repo.root / ".git/index").read_bytes()
    head = repo.git("for-each-ref")

    commit = team.snapshot_create("start", files=True).snapshot.commit
    saved = repo.git("-c", "core.quotePath=false", "ls-tree", "-r", "--name-only", commit).splitlines()
    assert saved == [".gitattributes", ".gitignore", "a.py", "gone.py", "new dir/é.sh"]

    repo.write({"a.py": "broken", "gone.py": None, "gone.py/x.py": "", "new dir/é.sh": None, ".env": "KEY=2"})
    changed = tree(repo.root)
    done = team.snapshot_restore("start")
    assert tree(repo.root) == files | {".env": (b"KEY=2", False)}
    assert (repo.root / ".git/index").read_bytes() == index
    assert repo.git("for-each-ref", "refs/heads", "refs/stash") == head
    team.snapshot_restore(done.undo)
    assert tree(repo.root) == changed


def test_a_file_that_is_now_ignored_is_not_overwritten(user, repo):
    repo.write({"notes.txt": "old"})
    user.snapshot_create("start", files=True)
    repo.write({".git/info/exclude": "notes.txt\n", "notes.txt": "in no checkpoint"})
    user.snapshot_restore("start")
    assert (repo.root / "notes.txt").read_text() == "in no checkpoint"
    assert "notes.txt was left alone" in user.warnings[0]
