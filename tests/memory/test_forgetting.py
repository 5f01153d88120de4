import json

from tenure.memory.reader import open_memory
from tenure.repo.project import find_project

WORD = "zanzibar"


def traces(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file() and "objects" not in path.parts)
    return [path for path in files if WORD.encode() in path.read_bytes().lower()]


def test_nothing_is_left_in_any_read_or_any_byte(team, repo, checkout):
    old = team.set("region", "paris")
    team.set("latency", "20", depends_on=["region"])
    fact = team.remember(f"Moved to {WORD} " * 400, topic="region", value=WORD, why=WORD, about=[WORD]).fact
    team.confirm(fact.id, why=f"{WORD} again")
    team.snapshot_create("with it", files=True)
    tree, agent = checkout("other", worktree=True)
    assert agent.texts(WORD)
    with open_memory(find_project(tree.root)):  # another process that has the files open
        erased = team.forget(fact.id)
        assert traces(repo.root, tree.root) == []
    assert (len(erased.events), len(erased.files), erased.warnings) == (2, 2, [])
    team.snapshot_restore("with it")
    for user in (team, agent):
        reads = [*user.export_events(), *user.export_facts(), user.recall(known_at=fact.recorded_at).render()]
        assert WORD not in json.dumps(reads)
    assert traces(repo.root, tree.root) == []
    assert team.values("region", history=True) == [(old.value, "retired")]
    [tombstone] = [event for event in team.export_events() if event["type"] == "forget"]
    assert tombstone.keys() == {"format", "id", "type", "recorded_at", "fact"}


def test_it_warns_of_git_history_and_an_old_branch_does_not_bring_it_back(team, repo):
    fact = team.remember(f"The key is under {WORD}").fact
    repo.commit()
    repo.git("branch", "old")
    assert "git history still has" in team.forget(fact.id).warnings[0]
    repo.commit()
    repo.git("switch", "--quiet", "old")
    assert team.texts(WORD, history=True) == []
    assert traces(repo.root / ".git/tenure") == []


def test_a_teammates_forget_hides_and_only_mine_erases(team, repo, checkout):
    fact = team.remember(f"The key is under {WORD}").fact
    repo.commit()
    clone, teammate = checkout("clone")
    teammate.forget(fact.id)
    clone.commit()
    repo.git("pull", "--quiet", str(clone.root), "main")
    assert WORD not in json.dumps([*team.export_events(), *team.export_facts()])
    repo.git("switch", "--quiet", "--detach", "HEAD~")
    assert team.texts(WORD) == [fact.text]
    repo.git("switch", "--quiet", "main")
    assert team.forget(fact.id).events == [fact.id]
    assert traces(repo.root) == []


def test_an_import_does_not_bring_it_back(user, tmp_path):
    fact = user.remember(WORD).fact
    (tmp_path / "backup.jsonl").write_text(user.export_events().render())
    user.forget(fact.id)
    assert user.import_(str(tmp_path / "backup.jsonl")).imported == 0
    assert traces(user.root) == []


def test_a_personal_fact_is_erased_too(user, home):
    user.forget(user.remember(WORD, personal=True).fact.id)
    assert traces(user.root, home) == []
