import os
import sys
import tempfile
from pathlib import Path

import pytest

from tenure import Tenure

CODE = 'def old():\n    """Deprecated: use `new`."""\n\ndef new():\n    pass\n'


@pytest.fixture
def lock(monkeypatch, tmp_path):
    """Permissions do not bind every user, so the folders only claim to be read-only, and the tests watch them."""
    access, locked = os.access, []
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))

    def guarded(path, mode, **options):
        return not (mode & os.W_OK and any(map(Path(path).is_relative_to, locked))) and access(path, mode, **options)

    monkeypatch.setattr(os, "access", guarded)
    return locked


def holders(folder, text):
    return [path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


@pytest.mark.parametrize("is_home_locked", [False, True] if sys.platform != "win32" else [False])
def test_questions_are_answered_without_writing_to_the_checkout(repo, lock, home, is_home_locked):
    repo.write({"a.py": CODE}).commit()
    repo.write({"b.py": "from a import old\nold()\n"})
    lock += [repo.root, *[home] * is_home_locked]
    tenure = Tenure(repo.root)
    assert [fact.about for fact in tenure.recall("old").facts] == [["a.py::old"]]
    assert [(each.path, each.level) for each in tenure.check().findings] == [("b.py", "error")]
    assert tenure.search("new").hits
    assert not (repo.root / ".git/tenure").exists()
    assert (home / "tenure/read-only").exists() != is_home_locked


def test_forget_reaches_what_was_kept_meanwhile(repo, lock, home):
    repo.write({"a.py": CODE}).commit()
    fact = Tenure(repo.root).remember("The staging host is quokka").fact
    lock.append(repo.root)
    assert Tenure(repo.root).recall("quokka").facts[0].id == fact.id
    assert holders(home, "quokka")
    lock.clear()
    Tenure(repo.root).forget(fact.id)
    assert holders(home, "quokka") == []
