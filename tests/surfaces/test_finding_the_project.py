import os

import pytest

from tenure.model.errors import GitError, ProjectError
from tenure.repo.project import find_project


def test_any_folder_inside_a_repository_finds_its_top(repo):
    repo.write({"web/package.json": "{}", "web/src/a.js": ""})
    assert find_project(repo.root / "web/src").root == repo.root


def test_worktrees_share_the_clones_folder_but_not_their_own(repo, tmp_path):
    repo.commit()
    repo.git("worktree", "add", "--quiet", str(tmp_path / "other"))
    main, other = find_project(repo.root), find_project(tmp_path / "other")
    assert main.clone_folder == other.clone_folder
    assert main.tree_folder != other.tree_folder


def test_outside_git_the_nearest_manifest_marks_the_top(tmp_path):
    (tmp_path / "plain/src").mkdir(parents=True)
    (tmp_path / "plain/pyproject.toml").touch()
    project = find_project(tmp_path / "plain/src")
    assert (project.root, project.git_dir) == (tmp_path / "plain", None)


def test_a_project_that_a_repository_ignores_stands_alone(repo):
    repo.write({".gitignore": "scratch/", "scratch/app/pyproject.toml": ""})
    assert find_project(repo.root / "scratch/app").root == repo.root / "scratch/app"


def test_a_home_directory_kept_in_git_does_not_own_the_folders_below_it(make_repo, monkeypatch):
    home = make_repo("home").write({"notes/a.py": ""}).root
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    assert find_project(home / "notes").root == home / "notes"


def test_the_home_directory_and_the_root_are_refused(home):
    for folder, said in ((home, "home directory"), (home.parent, "home directory"), (home.anchor, "root")):
        with pytest.raises(ProjectError, match=said):
            find_project(folder)


def test_a_missing_folder_and_a_file_are_told_apart(repo):
    repo.write({"a.py": ""})
    for name, said in (("gone", "does not exist"), ("a.py", "is not a folder")):
        with pytest.raises(ProjectError, match=said):
            find_project(repo.root / name)


def test_a_missing_git_is_named(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GitError, match="git program was not found"):
        find_project(repo.root)


def test_gits_own_folder_is_explained(repo):
    with pytest.raises(ProjectError, match="no working tree"):
        find_project(repo.root / ".git")


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot delete the current folder")
def test_a_deleted_current_folder_is_explained(tmp_path, monkeypatch):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    with pytest.raises(ProjectError, match="Cannot open"):
        find_project()
