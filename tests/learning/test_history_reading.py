import os
import random
import sqlite3
from contextlib import closing, contextmanager

import pytest

from tenure import Tenure
from tenure.learning import history_reading
from tenure.learning.history import open_history
from tenure.learning.source import Source
from tenure.repo import history_diffs
from tenure.repo.history_messages import parse_commit
from tenure.repo.project import find_project


class Watcher:
    """A source that notes every commit's paths, and remembers what it was shown."""

    def __init__(self):
        self.shown = {}
        self.asked = []

    def note(self, commit, changes, read):
        self.asked.append(commit.subject)
        self.shown[commit.subject] = changes
        return sorted(change.path or change.old_path for change in changes)

    @contextmanager
    def history(self, repo, most=None, progress=lambda *_: None):
        sources = {"all": Source(lambda study: "", lambda study: [], self.note)}
        with open_history(find_project(repo.root), sources, progress, most=most) as history:
            yield history

    def notes(self, repo, most=None):
        with self.history(repo, most) as history:
            return {commit.subject: note for commit, note in history.notes("all")}

    def gaps(self, repo, most=None):
        with self.history(repo, most) as history:
            return " ".join(history.gaps)


@pytest.fixture
def watcher():
    return Watcher()


def add(repo, *names):
    return [repo.write({f"{name}.py": f"{name} = 1\n"}).commit(name) for name in names]


def lose(repo, name):
    id = repo.git("rev-parse", name)
    path = repo.root / ".git/objects" / id[:2] / id[2:]
    content = path.read_bytes()
    path.chmod(0o644)
    path.unlink()
    return lambda: path.write_bytes(content)


def test_each_commit_is_read_once_through_branches_and_rebases(repo, watcher):
    add(repo, "a", "b")
    repo.git("switch", "-qc", "side", "HEAD~")
    add(repo, "c")
    assert list(watcher.notes(repo)) == ["a", "c"]
    repo.git("switch", "-q", "main")
    assert list(watcher.notes(repo)) == ["a", "b"]
    repo.git("switch", "-q", "side")
    repo.git("rebase", "-q", "main")
    assert list(watcher.notes(repo)) == ["a", "b", "c"]
    assert sorted(watcher.asked) == ["a", "b", "c", "c"]


def test_a_stamp_changes_with_the_notes_alone(repo):
    sources = {"b": Source(lambda _: "", lambda _: [], lambda commit, *_: True if commit.subject == "b" else None)}
    stamps = []
    for name in "abc":
        add(repo, name)
        with open_history(find_project(repo.root), sources, most=5) as history:
            stamps.append(history.stamp("b"))
    assert stamps[0] == "" != stamps[1] == stamps[2]


def test_reading_resumes_where_it_was_stopped(repo, watcher, monkeypatch):
    monkeypatch.setattr(history_reading, "_BATCH", 2)
    add(repo, *"abcde")

    def stop(stage, done, total):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), watcher.history(repo, progress=stop):
        pass
    assert "1 commit of 5 not read yet" in watcher.gaps(repo, most=0)
    assert list(watcher.notes(repo)) == [*"abcde"]
    assert sorted(watcher.asked) == [*"abcde"]


def test_many_unread_commits_wait_for_learn_and_hide_nothing(repo, watcher):
    [first, *_] = add(repo, *"abc")
    with watcher.history(repo, most=2) as history:
        assert "tenure learn" in history.gaps[0]
        assert (history.notes("all"), history.head.subject, history.last_commit("a.py").hash) == ([], "c", first)
    assert watcher.gaps(repo) == ""
    add(repo, *"def")
    assert list(watcher.notes(repo, most=2)) == [*"abc"]
    assert list(watcher.notes(repo, most=3)) == [*"abcdef"]


def test_no_commits_and_no_git_say_so(repo, watcher, tmp_path):
    assert "no commits" in watcher.gaps(repo)
    (tmp_path / "plain").mkdir()
    with open_history(find_project(tmp_path / "plain"), {}, most=None) as history:
        assert "no git repository" in history.gaps[0]
        assert (history.head, history.last_commit("a"), history.blob_at_head("a")) == (None, None, "")


def test_the_end_of_a_shallow_clone_adds_nothing_until_it_is_deepened(repo, make_repo, watcher):
    add(repo, *"abc")
    clone = make_repo("clone")
    clone.git("pull", "-q", "--depth=2", repo.root.as_uri(), "main")
    assert watcher.notes(clone) == {"b": [], "c": ["c.py"]}
    assert "shallow clone of 2 commits" in watcher.gaps(clone)
    clone.git("fetch", "-q", "--unshallow", repo.root.as_uri())
    assert watcher.notes(clone) == {"a": ["a.py"], "b": ["b.py"], "c": ["c.py"]}


def test_a_missing_blob_costs_only_its_file_and_is_read_once_it_is_there(repo, watcher):
    repo.write({"kept.py": "x = 1\n", "lost.py": "y = 2\n"}).commit("both")
    restore = lose(repo, "HEAD:lost.py")
    assert watcher.notes(repo) == {"both": ["kept.py"]}
    assert "lacks some of the files" in watcher.gaps(repo)
    restore()
    assert (watcher.notes(repo), watcher.gaps(repo)) == ({"both": ["kept.py", "lost.py"]}, "")


def test_a_missing_tree_or_commit_gives_a_partial_result(repo, watcher, make_repo):
    add(repo, *"abcd")
    lose(repo, "HEAD~3^{tree}")
    assert watcher.notes(repo) == {"a": [], "b": [], "c": ["c.py"], "d": ["d.py"]}
    assert "2 commits read only in part" in watcher.gaps(repo)
    broken = make_repo("broken")
    add(broken, *"ab")
    lose(broken, "HEAD~")
    assert "History cannot be read" in watcher.gaps(broken)


def test_vendored_generated_and_secret_files_and_huge_commits_are_left_out(repo, watcher, monkeypatch):
    monkeypatch.setattr(history_diffs, "MAX_FILES", 2)
    left_out = ["vendor/x.py", "web/node_modules/y.js", "a.min.js", ".env", "dist/b.js"]
    repo.write(dict.fromkeys(["own.py", "yarn.lock", *left_out], "text\n")).commit("mixed")
    repo.write({"yarn.lock": "more\n", **{f"{n}.py": f"{n}\n" for n in range(3)}}).git("mv", "own.py", "moved.py")
    repo.commit("huge")
    assert watcher.notes(repo) == {"mixed": ["own.py", "yarn.lock"], "huge": ["moved.py"]}
    assert [len(change.hunks) for change in watcher.shown["mixed"]] == [1, 0]
    assert "too large" in watcher.gaps(repo)


@pytest.mark.skipif(os.name == "nt", reason="needs a shell")
def test_no_setting_of_the_repository_runs_or_fetches_anything(repo, watcher, tmp_path):
    repo.write({".gitattributes": "* diff=odd\n", "a.py": "a = 1\n", "lost.py": "b = 2\n"}).commit("first")
    lose(repo, "HEAD:lost.py")
    script = tmp_path / "run.sh"
    script.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    script.chmod(0o755)
    for name in ("diff.external", "diff.odd.textconv", "diff.odd.command", "core.pager", "gpg.program"):
        repo.git("config", name, str(script))
    settings = {"remote.origin.url": f"ext::{script}", "remote.origin.promisor": "true", "log.showSignature": "true"}
    for name, value in {**settings, "protocol.ext.allow": "always", "diff.noprefix": "true"}.items():
        repo.git("config", name, value)
    with watcher.history(repo) as history:
        assert history.blob(history.blob_at_head("lost.py")) is None
        assert history.blob(history.blob_at_head("a.py")) == b"a = 1\n"
        assert history.last_commit("lost.py").subject == "first"
    assert not (tmp_path / "ran").exists()


def test_a_commit_gets_the_nearest_pull_request(repo, watcher):
    add(repo, "direct")
    repo.git("switch", "-qc", "release")
    add(repo, "on_release")
    repo.git("switch", "-qc", "feature")
    add(repo, "inner")
    repo.git("switch", "-q", "main")
    repo.commit('Revert "Other (#3)" (#4)')
    repo.git("switch", "-q", "feature")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge main", "main")
    for branch, merged, number in (("release", "feature", 7), ("main", "release", 8)):
        repo.git("switch", "-q", branch)
        repo.git("merge", "-q", "--no-ff", "-m", f"Merge pull request #{number} from someone/{merged}", merged)
    with watcher.history(repo) as history:
        prs = {commit.subject: commit.pr for commit, _ in history.notes("all")}
    assert [prs[each] for each in ("direct", "on_release", "inner", 'Revert "Other (#3)" (#4)')] == [
        None,
        "8",
        "7",
        "4",
    ]


def test_no_person_and_no_secret_is_stored(repo):
    key = "ghp_" + "a1B2" * 9
    message = f"Use {key}\n\nAsk ann@corp.example about lodash@4.17.21.\n\nSigned-off-by: Bo Lee <bo@corp.example>"
    repo.write({"a.py": f"key = '{key}'  # cy@corp.example\n"}).commit(message + "\nCo-authored-by: Di Ng")
    sources = {"lines": Source(lambda _: "", lambda _: [], lambda commit, changes, read: {"all": changes})}
    with open_history(find_project(repo.root), sources, most=None) as history:
        assert history.head.body == "Ask [address] about lodash@4.17.21."
    with closing(sqlite3.connect(repo.root / ".git/tenure/history.db")) as connection:
        stored = "\n".join(connection.iterdump())
    assert "key = " in stored
    assert [word for word in (key, ".example", "example.com", "Bo Lee", "Di Ng") if word in stored] == []


def test_messages_in_other_encodings_are_read(repo, watcher, tmp_path):
    (tmp_path / "message").write_bytes("Café".encode("latin-1"))
    repo.write({"a.py": b"s = '\xe9'\r\n"}).git("add", "-A")
    repo.git("-c", "i18n.commitEncoding=latin-1", "commit", "-qF", str(tmp_path / "message"))
    assert watcher.notes(repo) == {"Café": ["a.py"]}
    assert watcher.shown["Café"][0].hunks[0].added == ["s = '\ufffd'"]


def test_a_file_is_followed_through_renames_both_ways(repo, watcher):
    body = "".join(f"name_{n} = {n}\n" for n in range(20))
    first = repo.write({"a.py": body}).commit("add")
    repo.write({"a.py": None, "b.py": body + "more = 1\n"}).commit("move")
    repo.write({"b.py": None, "src/c.py": body + "more = 1\n"}).commit("move again")
    other = repo.write({"a.py": "unrelated = 1\n"}).commit("reuse the name")
    with watcher.history(repo) as history:
        assert (history.path_now("a.py", first), history.path_now("a.py", other)) == ("src/c.py", "a.py")
        assert [each.path for each in history.versions("src/c.py")] == ["a.py", "b.py", "src/c.py"]
        assert (history.last_commit("src/c.py").subject, history.commit(first[:8]).subject) == ("move again", "add")


def test_a_damaged_file_is_read_again_and_a_failing_source_is_reported(repo, watcher):
    add(repo, "a")
    watcher.notes(repo)
    (repo.root / ".git/tenure/history.db").write_bytes(b"not a database" * 100)
    assert watcher.notes(repo) == {"a": ["a.py"]}
    sources = {"odd": Source(lambda _: "", lambda _: [], lambda *_: 1 / 0)}
    with open_history(find_project(repo.root), sources, most=None) as history:
        assert "odd: ZeroDivisionError" in history.gaps[0]


def test_a_repository_with_longer_hashes_is_read(tmp_path, repo, watcher):
    repo.git("init", "-q", "--object-format=sha256", str(tmp_path / "long"))
    repo.root = tmp_path / "long"
    add(repo, "a", "b")
    assert watcher.notes(repo) == {"a": ["a.py"], "b": ["b.py"]}


def test_hunks_turn_each_old_file_into_the_new_one(repo, watcher):
    chance = random.Random(5)
    lines = [
        "diff --git a/x b/x",
        "@@ -1 +1 @@",
        "-- a",
        "++ b",
        "\\ No",
        "\x01" + "a" * 40,
        "",
        ":100644 x",
        "a\rb",
        "é",
    ]
    names = ["a b.py", "é.py", "[x].py", "plain.py", *(['q"\t.py'] if os.name != "nt" else [])]
    for step in range(25):
        texts = ("\n".join(chance.choices(lines, k=chance.randrange(12))) + chance.choice(["", "\n"]) for _ in names)
        repo.write({name: text.encode() for name, text in zip(names, texts, strict=True) if chance.random() < 0.6})
        repo.commit(f"step {step}")
    with watcher.history(repo) as history:

        def split(id):
            text = (history.blob(id) or b"").decode()
            return text.removesuffix("\n").split("\n") if text else []

        changes = [change for each in watcher.shown.values() for change in each]
        assert {change.path for change in changes} == set(names)
        for change in changes:
            text = split(change.old_blob)
            for hunk in reversed(change.hunks):
                at = hunk.old_line - bool(hunk.removed)
                assert text[at : at + len(hunk.removed)] == hunk.removed
                text[at : at + len(hunk.removed)] = hunk.added
            assert text == split(change.blob)


def test_any_message_gives_a_commit_without_addresses():
    chance = random.Random(3)
    pieces = [
        "\n",
        "\r\n",
        " ",
        "(#12)",
        "Acked-by: ",
        "<",
        ">",
        "x@y.org",
        "Merge pull request #1 from a/b",
        "é" * 9000,
    ]
    for _ in range(200):
        message = " ".join(chance.choices(pieces, k=chance.randrange(12)))
        commit = parse_commit("a", [], chance.choice([0, 10**15]), message)
        assert "@y.org" not in commit.subject + commit.body
        assert "\n" not in commit.subject


def test_messages_are_searched_before_history_is_learned(repo):
    hash = repo.write({"a.py": "a = 1\n"}).commit("Slow the poller\n\nThe upstream throttles zealously.")
    hits = Tenure(repo.root).search("upstream throttles zealously", in_=["history"]).hits
    assert [hit.path for hit in hits] == [f"commit:{hash}"]
