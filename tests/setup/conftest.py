import os
import subprocess
import sys

import pytest

from tenure import Tenure


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])


@pytest.fixture
def tenure(repo):
    return Tenure(repo.root, warn=pytest.fail)


@pytest.fixture
def picture():
    """Every file, link and folder of a project with its bytes and mode: git's hooks too, but not its other files."""

    def picture(root):
        found = {}
        for path in root.rglob("*"):
            name = path.relative_to(root).as_posix()
            if not name.startswith(".git/") or name.startswith(".git/hooks"):
                content = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
                found[name] = (content, path.lstat().st_mode)
        return found

    return picture


@pytest.fixture
def clone(tmp_path):
    def clone(repo, *options):
        folder = tmp_path / "another name"
        subprocess.run(["git", "clone", "--quiet", *options, repo.root.as_uri(), str(folder)], check=True)
        return folder

    return clone
