import os
from contextlib import closing

import pytest
from local_servers import GitHub, Model, Server

from tenure import Tenure
from tenure.memory.resources import open_store
from tenure.repo.project import find_project


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    for name in os.environ:
        if name.startswith(("GH_", "GITHUB_", "OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def tenure(repo, warnings):
    return Tenure(repo.root, warn=warnings.append)


@pytest.fixture
def stored(repo):
    """The resources, by name."""

    def stored():
        with open_store(find_project(repo.root)) as store:
            return {each.name: each for each in store.resources(store.digests())}

    return stored


@pytest.fixture
def save(tmp_path):
    """Write a file outside the project, and give its path."""

    def save(name, content):
        path = tmp_path / "outside" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path.resolve().as_posix()

    return save


@pytest.fixture
def on_disk(repo):
    """Whether any of Tenure's files has these bytes."""
    return lambda text: any(
        text.encode() in path.read_bytes() for path in (repo.root / ".git/tenure").rglob("*") if path.is_file()
    )


@pytest.fixture
def configure(home):
    def configure(text):
        (home / "tenure").mkdir(exist_ok=True)
        (home / "tenure/config.toml").write_text(text, encoding="utf-8")

    return configure


@pytest.fixture
def github(configure):
    with closing(GitHub()) as server:
        configure(f'[github."{server.HOST}"]\napi_url = "{server.url}/api/v3"\n')
        yield server


@pytest.fixture
def model(configure):
    with closing(Model()) as server:
        configure(f'[extract]\nurl = "{server.url}/v1"\nmodel = "small"\n')
        yield server


@pytest.fixture
def bystander():
    with closing(Server()) as server:
        yield server
