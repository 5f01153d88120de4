import shutil


def test_before_init_nothing_reaches_the_tree_until_it_is_shared(user, repo):
    kept, mistake = user.set("db", "postgres"), user.set("editor", "vim")
    user.retract(mistake.id)
    assert repo.git("status", "--porcelain") == ""
    assert user.init().review().unshared == 1
    assert user.share().files == [f".tenure/memory/{kept.id}.json"]
    assert user.share().files == []


def test_a_fresh_clone_knows_what_was_committed_and_keeps_no_copy(team, repo, checkout):
    team.set("db", "mysql")
    team.set("db", "postgres")
    repo.commit()
    clone, teammate = checkout("clone")
    assert list(teammate.export_facts()) == list(team.export_facts())
    clone.git("switch", "--quiet", "--detach", "HEAD~")
    assert list(teammate.export_events()) == []


def test_branches_merge_without_conflict_and_a_clash_is_contested(team, repo):
    team.set("db", "mysql")
    team.set("driver", "any", depends_on=["db"])
    repo.commit()
    repo.git("switch", "--quiet", "--create", "feature")
    theirs = team.set("db", "sqlite")
    team.remember("Keep it simple")
    repo.commit()
    repo.git("switch", "--quiet", "main")
    assert team.values("db") == [("mysql", "current"), ("sqlite", "pending")]
    assert team.values("driver") == [("any", "current")]
    team.set("db", "postgres")
    team.remember("Keep it simple")
    repo.commit()
    repo.git("merge", "--quiet", "--no-edit", "feature")
    assert sorted(team.values("db")) == [("postgres", "contested"), ("sqlite", "contested")]
    assert len(team.recall("sqlite").facts) == 2
    assert team.texts("simple") == ["Keep it simple"]
    assert [fact.status for fact in team.review().facts] == ["contested", "contested", "uncertain"]
    team.confirm(theirs.id)
    assert team.values("db") == [("sqlite", "current")]


def test_a_squash_merge_changes_nothing(team, repo):
    repo.git("switch", "--quiet", "--create", "feature")
    team.set("db", "mysql")
    repo.commit()
    team.set("db", "postgres")
    repo.commit()
    before = list(team.export_facts())
    repo.git("switch", "--quiet", "main")
    assert team.values("db") == [("postgres", "pending")]
    repo.git("merge", "--squash", "feature")
    repo.commit()
    repo.git("branch", "-D", "feature")
    assert list(team.export_facts()) == before


def test_a_rejected_pull_request_changes_nothing_for_its_author(team, repo):
    kept, ended = team.set("db", "mysql"), team.set("queue", "sqs")
    repo.commit()
    repo.git("switch", "--quiet", "--create", "rejected")
    team.set("db", "postgres")
    team.retire(ended.id)
    repo.commit()
    repo.git("switch", "--quiet", "main")
    repo.git("branch", "-D", "rejected")
    current, pending = team.recall(topic="db").facts
    assert (current.id, current.status, pending.status) == (kept.id, "current", "pending")
    assert "branch rejected" in pending.reason
    assert team.values("queue") == [("sqs", "current")]
    assert (team.share().files, repo.git("status", "--porcelain")) == ([], "")
    repo.git("reflog", "expire", "--expire=now", "--all")
    (repo.root / ".git/tenure/facts.db").unlink()
    assert team.values("db") == [("mysql", "current"), ("postgres", "pending")]
    team.confirm(pending.id)
    assert team.values("db") == [("postgres", "current")]
    assert team.file(pending).exists()


def test_a_pending_fact_names_the_branch_that_committed_it(team, repo):
    team.set("db", "postgres")
    repo.git("switch", "--quiet", "--create", "feature")
    repo.commit()
    repo.git("switch", "--quiet", "main")
    assert "branch feature" in team.recall().facts[0].reason


def test_a_fact_first_committed_by_a_merge_counts_as_committed(team, repo):
    repo.git("switch", "--quiet", "--create", "feature")
    repo.commit("Feature")
    repo.git("merge", "--no-commit", "--no-ff", repo.git("commit-tree", "-p", "main", "-m", "Other", "main^{tree}"))
    team.set("db", "postgres")
    repo.commit()
    repo.git("switch", "--quiet", "main")
    assert team.values("db") == [("postgres", "pending")]


def test_a_reviewers_edit_wins_and_a_deletion_holds(team, repo):
    first, second, third = (team.set("db", value) for value in ("mysql", "sqlite", "postgres"))
    repo.commit()
    team.file(third).write_text(team.file(third).read_text().replace("postgres", "mariadb!"))
    team.file(second).unlink()
    assert team.values("db") == [("mariadb!", "current")]
    team.file(third).unlink()
    repo.commit()
    assert [fact.id for fact in team.recall(topic="db").facts if fact.status != "pending"] == [first.id]


def test_writes_survive_git_clean_and_stash(team, repo):
    team.set("db", "mysql")
    fact = team.set("db", "postgres")
    content = team.file(fact).read_bytes()
    repo.git("stash", "--include-untracked")
    assert team.values("db") == [("postgres", "current")]
    repo.git("stash", "pop")
    repo.git("clean", "-fdx")
    assert team.values("db") == [("postgres", "current")]
    assert len(team.share().files) == 2
    assert team.file(fact).read_bytes() == content


def test_another_worktree_sees_pending_even_once_the_first_is_removed(team, repo, checkout):
    team.set("db", "mysql")
    repo.commit()
    tree, agent = checkout("experiment", worktree=True)
    fact = agent.set("db", "postgres")
    tree.git("clean", "-fdx")
    assert agent.values("db") == [("postgres", "current")]
    repo.git("worktree", "remove", "--force", str(tree.root))
    _, newcomer = checkout("experiment", worktree=True)
    assert newcomer.values("db") == team.values("db") == [("mysql", "current"), ("postgres", "pending")]
    assert [each.id for each in team.share().pending] == [fact.id]
    team.share([fact.id])
    assert team.values("db") == [("postgres", "current")]


def test_a_folder_name_is_no_identity(make_repo, user_in):
    one, other = make_repo("a/app"), make_repo("b/app")
    user_in(one.root).set("db", "postgres")
    assert user_in(other.root).values("db") == []
    moved = shutil.move(one.root, one.root.with_name("renamed"))
    assert user_in(moved).values("db") == [("postgres", "current")]


def test_memory_from_before_git_comes_along(tmp_path, make_repo, user_in):
    (tmp_path / "plain").mkdir()
    user = user_in(tmp_path / "plain")
    user.set("db", "postgres")
    user.init().set("queue", "sqs")
    repo = make_repo("plain")
    assert user.values("db") == [("postgres", "current")]
    repo.git("clean", "-fdx")
    assert user.values("db") + user.values("queue") == [("postgres", "current"), ("sqs", "current")]


def test_a_log_that_comes_with_a_repository_is_not_adopted(tmp_path, make_repo, user_in):
    (tmp_path / "plain").mkdir()
    user_in(tmp_path / "plain").set("db", "postgres")
    make_repo("plain").git("add", "--force", ".tenure")
    assert user_in(tmp_path / "plain").values("db") == []
