"""The search index follows the tree, keeps no secret, and can be lost or erased."""

import random
from contextlib import closing, contextmanager

import pytest

from tenure import Tenure
from tenure.model.passages import Feed, Passage
from tenure.operations import searching
from tenure.repo.project import find_project
from tenure.search import indexing
from tenure.search.erasure import erase
from tenure.search.passages import vector_file

WORDS = ["amber", "basalt", "cobalt", "dune", "ember", "fjord"]


def test_edits_new_files_and_deletions_show_at_once(shop, found):
    assert found("thumbnail") == ["shop/pictures.py::make_thumbnail"]
    shop.write({"shop/pictures.py": "def make_preview():\n    pass\n", "tool.lua": "function thumbnail() end\n"})
    assert found("thumbnail") == ["tool.lua"]
    shop.write({"tool.lua": "function thumbnaix() end\n"})
    assert found("thumbnail") == []
    shop.write({"shop/pictures.py": None})
    assert found("preview") == []


def test_an_index_that_followed_random_edits_answers_as_a_new_one(repo, tenure):
    chance, paths = random.Random(3), ["a.py", "b.py", "c.go", "docs/d.md"]
    for _ in range(15):
        path, (one, other) = chance.choice(paths), chance.sample(WORDS, 2)
        is_deleted = (repo.root / path).exists() and chance.random() < 0.3
        repo.write({path: None if is_deleted else f"def {one}_{other}():\n    return {chance.choice(WORDS)}\n"})
        tenure.search(one)
    followed = [tenure.search(word).hits for word in WORDS]
    (repo.root / ".git/tenure/search.db").unlink()
    assert any(followed)
    assert [tenure.search(word).hits for word in WORDS] == followed


def test_only_what_changed_is_read_again(shop, found, monkeypatch):
    found("thumbnail")
    read, cut = [], indexing.cut_code
    monkeypatch.setattr(indexing, "cut_code", lambda path, *rest: read.append(path) or cut(path, *rest))
    shop.write({"shop/pictures.py": "def crop():\n    pass\n"})
    assert found("crop") == ["shop/pictures.py::crop"]
    assert read == ["shop/pictures.py"]


def test_indexing_the_graph_does_no_work_for_search(shop, tenure):
    tenure.index()
    assert not list(shop.root.glob(".git/tenure/search*"))


@pytest.mark.parametrize("name", ["search.db", "vectors.db"])
@pytest.mark.parametrize("start", [0, 8192])
def test_a_damaged_file_is_made_again(shop, model, found, name, start):
    expected = found("shrink a photo")
    path = shop.root / ".git/tenure" / name
    content = path.read_bytes()
    path.write_bytes(content[:start] + b"\xa5" * (len(content) - start))
    assert found("shrink a photo") == expected != []


def test_secrets_are_never_stored_and_lines_keep_their_numbers(repo, tenure, stored):
    token, password, key = "ghp_" + "Zq8x" * 9, "wombat77marsupial", "MIIEvQIBADANBgkqhki"
    block = f"-----BEGIN PRIVATE KEY-----\n{key}\n{key}\n-----END PRIVATE KEY-----"
    repo.write(
        {
            "deploy.sh": f"export GITHUB={token}\n{block}\n" + "true\n" * 5 + "echo launch\n",
            "README.md": f"# Launch\n\nThe password is {password} today.\n",
            ".env": f"LAUNCH={key}\n",
            "config/.env.production": f"LAUNCH={key}\n",
            **dict.fromkeys((".env-local", ".dev.vars", "prod.env.bak", "keys/id_rsa", "id_rsa_old"), f"launch {key}"),
            "app.properties": "spring.datasource.password=swordfish\n",
            "keys/server.PEM": f"launch {key}\n",
        }
    )
    hits = tenure.search("launch").hits
    assert {(hit.path, hit.line) for hit in hits} >= {("deploy.sh", 11)}
    assert {hit.path for hit in hits} == {"deploy.sh", "README.md"}
    assert "[REDACTED]" in tenure.search("password").render()
    kept = b"".join(content for path, content in stored().items() if path.name.startswith("search")).lower()
    assert b"launch" in kept
    assert not any(secret.lower().encode() in kept for secret in (token[4:12], password[:6], key[:10], "swordfish"))


def test_a_link_is_not_followed(repo, found, tmp_path):
    (tmp_path / "outside.go").write_text("func outsider() {}\n")
    (repo.root / "link.go").symlink_to(tmp_path / "outside.go")
    assert found("outsider") == []


@pytest.fixture
def notes(monkeypatch):
    """A feed of its own: {key: text}."""
    held = {}

    @contextmanager
    def open_feeds(workspace, graph):
        def passages(keys):
            return ((key, [Passage(held[key], f"https://wiki.example/{key}", page=2)]) for key in keys)

        yield {
            "notes": Feed(area="docs", stamps=lambda: {key: str(hash(held[key])) for key in held}, passages=passages)
        }

    monkeypatch.setattr(searching, "open_feeds", open_feeds)
    return held


def test_erasing_leaves_no_text_or_vector_in_any_working_tree(shop, model, tenure, notes, stored):
    shop.commit()
    shop.git("worktree", "add", "--quiet", str(shop.root.parent / "other"))
    notes |= {"kept": "The canteen opens at noon."}
    tenure.search("canteen")
    with closing(vector_file(project := find_project(shop.root))) as vectors:
        before = vectors.count()
    for text in ("The quokka merger is planned.", "The quokka merger is confidential."):
        notes["merger"] = text
        for each in (tenure, Tenure(shop.root.parent / "other")):
            assert each.search("quokka").render().startswith("https://wiki.example/merger page 2\n")
    with closing(vector_file(project)) as vectors:
        assert vectors.count() == before + 2
    del notes["merger"]
    erase(project, "notes", ["merger"])
    assert [path for path, content in stored().items() if b"uokka" in content] == []
    with closing(vector_file(project)) as vectors:
        assert vectors.count() == before
    assert [hit.text for hit in tenure.search("quokka canteen", in_=["docs"]).hits] == [notes["kept"]]
