"""The list of files is kept between runs, and given up whenever git would list something else."""

import time

import pytest

from tenure.graph import open_graph
from tenure.repo import files
from tenure.repo.project import find_project

CHANGES = {
    "a new file": lambda repo: repo.write({"app/new.py": ""}),
    "a deleted file": lambda repo: repo.write({"app/loose.py": None}),
    "a file in a folder that was empty": lambda repo: repo.write({"empty/deeper/new.py": ""}),
    "a file beside ignored ones": lambda repo: repo.write({"logs/new.py": ""}),
    "a renamed file": lambda repo: (repo.root / "app/loose.py").rename(repo.root / "app/fast.py"),
    "a file that became a folder": lambda repo: repo.write({"app/loose.py": None}).write({"app/loose.py/in.py": ""}),
    "a .gitignore saved by renaming": lambda repo: save_by_renaming(repo.root / ".gitignore"),
    "an edited .gitignore": lambda repo: repo.write({".gitignore": ""}),
    "a .gitignore that ignores itself": lambda repo: repo.write({"hidden/.gitignore": ""}),
    "an edited .gitattributes": lambda repo: repo.write({".gitattributes": "app/a.py linguist-generated"}),
    "the clone's own exclusions": lambda repo: repo.write({".git/info/exclude": "loose.py"}),
    "a forced add": lambda repo: repo.git("add", "--force", "out/built.py"),
    "the user's exclusions": lambda repo: repo.write({"../excludes": "loose.py"}),
    "a nested repository that is one no more": lambda repo: (repo.root / "nested/.git").rename(repo.root / "../moved"),
}


def save_by_renaming(file, text=""):
    draft = file.with_name("draft")
    draft.write_text(text)
    draft.replace(file)


def listed(project):
    time.sleep(0.03)  # a tick of the file system's clock
    with open_graph(project) as graph:
        return graph.listing


@pytest.mark.parametrize("change", CHANGES)
def test_a_kept_listing_is_given_up(repo, make_repo, monkeypatch, change):
    monkeypatch.setattr(files, "SETTLED_NS", 20_000_000)
    repo.write({"app/a.py": "", ".gitignore": "out/\n*.log", ".gitattributes": "", "../excludes": ""}).commit()
    repo.write({"app/loose.py": "", "out/built.py": "", "logs/a.log": "", "hidden/.gitignore": "*", "hidden/b.py": ""})
    (repo.root / "empty/deeper").mkdir(parents=True)
    make_repo("project/nested").write({"c.py": ""})
    repo.git("config", "core.excludesFile", str(repo.root.parent / "excludes"))
    project = find_project(repo.root)
    before = listed(project)
    with monkeypatch.context() as patch:
        patch.delattr(files, "list_files")
        assert listed(project) == before
        save_by_renaming(repo.root / "app/a.py", "def saved(): pass")
        with open_graph(project) as graph:
            assert graph.listing == before
            assert graph.symbol("app/a.py::saved")
    CHANGES[change](repo)
    assert listed(project) == files.list_files(project) != before
