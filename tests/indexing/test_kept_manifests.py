import pytest

from tenure.graph import open_graph
from tenure.graph.manifests import manifests_of, project_manifests
from tenure.repo.project import find_project

SHOP = '[project]\nname = "shop"\ndependencies = ["httpx"]\n[project.scripts]\nshop = "shop:main"\n'


@pytest.fixture
def manifests(repo):
    project = find_project(repo.write({"pyproject.toml": SHOP, "Makefile": "test:\n\tpytest\n"}).root)

    def read():
        with open_graph(project) as graph:
            first, again = manifests_of(graph, project), manifests_of(graph, project)
        assert repr(first) == repr(again) == repr(project_manifests(project))
        return first

    return read


@pytest.mark.parametrize(
    "change",
    [
        {"pyproject.toml": SHOP.replace("httpx", "attrs")},
        {"pyproject.toml": None},
        {"pyproject.toml": "[project"},
        {"pyproject.toml": b"#" * 2_100_000},
        {"requirements.txt": "flask\n"},
    ],
    ids=["edited", "deleted", "broken", "unreadable", "added"],
)
def test_kept_manifests_follow_their_files(repo, manifests, change):
    repo.commit()
    before = manifests()
    repo.write(change)
    assert manifests() != before
    repo.git("reset", "--hard")
    repo.git("clean", "-f")
    assert manifests() == before


@pytest.mark.parametrize("damage", [b"", b'["cut', b"7", b"\xff"])
def test_damage_to_what_was_kept_is_only_a_miss(repo, manifests, damage):
    before = manifests()
    [kept] = repo.root.rglob("manifests.json")
    kept.write_bytes(damage)
    assert manifests() == before
