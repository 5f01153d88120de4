import os
import subprocess
import textwrap

import pytest
from databases import VARIABLE, Postgres, find_programs


class Repo:
    """A scratch git repository."""

    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Write `{path: text}`. Text is dedented, bytes are kept as they are, and None deletes."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return self

    def commit(self, message="Change"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the real home directory or git configuration."""
    folder = tmp_path_factory.mktemp("home")
    for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("TENURE_HOME", str(folder / "tenure"))
    monkeypatch.setenv("TENURE_MODEL", "none")  # few tests ask for the model
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    return folder


@pytest.fixture(scope="session")
def model_folder(request, tmp_path_factory):
    """The real default model. It is downloaded once, and kept in pytest's cache."""
    from tenure.search.model import DEFAULT, Model, fetch

    cache = getattr(request.config, "cache", None)
    model = Model(DEFAULT, (cache.mkdir("model") if cache else tmp_path_factory.mktemp("model")) / "default", True)
    if not model.is_fetched:
        fetch(model)
    return model.folder


@pytest.fixture
def make_repo(tmp_path):
    return lambda name: Repo(tmp_path / name)


@pytest.fixture
def repo(make_repo):
    return make_repo("project")


@pytest.fixture
def edges(repo):
    """Write files, and give the graph's edges of one kind as a set of "source -> target"."""
    from tenure.graph import open_graph
    from tenure.repo.project import find_project

    def edges(files, kind="calls"):
        repo.write(files)
        with open_graph(find_project(repo.root)) as graph:
            assert graph.unread() == []
            return {f"{edge.source} -> {edge.target}" for edge, _, _ in graph.all_edges() if edge.kind == kind}

    return edges


@pytest.fixture(scope="session")
def postgres():
    programs, why_not = find_programs()
    if not programs:
        # Whoever names a PostgreSQL, as CI does, wants these tests run.
        (pytest.fail if VARIABLE in os.environ else pytest.skip)(f"PostgreSQL was not tested: {why_not}.")
    cluster = Postgres(programs, ["fsync=off"])
    yield cluster
    cluster.remove()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'server.db'}"
    return request.getfixturevalue("postgres").emptied_database()
