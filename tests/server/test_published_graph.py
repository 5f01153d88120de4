import gzip
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from publishing import packed, publish, send

from tenure import to_json
from tenure.graph import open_graph
from tenure.model.errors import InvalidInputError, NoGraphError
from tenure.operations import catalog
from tenure.operations.execute import execute
from tenure.operations.workspace import Workspace
from tenure.repo.project import find_project
from tenure.store import published_format

SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["fastapi", "unused"]\n'
    '[project.scripts]\nshop = "shop.api:run"',
    "README.md": "# Shop\n\nIt sells things to people who want them.\n",
    "schema.sql": "CREATE TABLE orders (id INT);",
    "shop/__init__.py": "",
    "shop/broken.py": "def broken(:\n    total(\n",
    "shop/orders.py": '''
        import datetime
        from typing_extensions import deprecated
        def total(db):
            """Add up the orders."""
            return db.execute("SELECT id FROM orders"), datetime.datetime.utcnow()
        @deprecated("Use total instead.")
        def old_total(db):
            return total(db)
        ''',
    "shop/api.py": """
        from fastapi import FastAPI
        from shop.orders import gone, old_total
        app = FastAPI()
        @app.get("/orders")
        def orders(db):
            return old_total(db)
        def run(): ...
        """,
    "tests/test_api.py": "def test_orders(client):\n    client.get('/orders')\n",
}
QUESTIONS = [
    ("explore", {}),
    *(("explore", {"name": name}) for name in ("total", "old_total", "shop", "README.md", "fastapi", "unused")),
    *(("impact", {"names": [name]}) for name in ("total", "table:orders", "fastapi", "shop/orders.py::gone")),
    ("traverse", {"name": "route:GET /orders", "depth": 5}),
    ("path", {"from": "route:GET /orders", "to": "table:orders"}),
    ("routes", {}),
    ("tables", {}),
]
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture
def shop(repo):
    repo.write(SHOP).commit()
    return repo


def local(repo, operation, **arguments):
    return execute(catalog.load(operation), Workspace(find_project(repo.root)), arguments)


def edited(content, **changes):
    return gzip.compress(json.dumps(json.loads(gzip.decompress(content)) | changes).encode())


def test_a_base_with_nothing_published_has_an_empty_graph(replica):
    with open_graph(replica.base("shop")) as graph:
        assert graph.counts() == (0, 0, 0)
        assert (graph.find("total"), graph.files(), graph.packages(), graph.listing.paths) == ([], [], {}, [])
    assert not replica.cache.exists()


@on_sqlite
def test_with_no_graph_the_answers_say_how_to_publish_one(replica):
    for operation, arguments in QUESTIONS:
        with pytest.raises(NoGraphError, match="tenure publish"):
            replica("shop", operation, **arguments)
    with pytest.raises(NoGraphError):
        list(replica("shop", "export graph"))
    replica("shop", "remember", text="Prices are in cents.")
    text = replica("shop", "brief", task="change prices", files=["a.py"]).text
    assert "tenure publish" in text
    assert "Prices are in cents." in text


def test_any_replica_answers_as_the_repository_does_with_no_tree_and_no_git(shop, replica, other_replica, monkeypatch):
    expected = [to_json(local(shop, operation, **arguments)) for operation, arguments in QUESTIONS]
    edges, commit = list(local(shop, "export graph", guesses=True)), shop.git("rev-parse", "HEAD")
    publish(replica, "shop", shop)
    shutil.move(shop.root, shop.root.with_name("moved"))
    monkeypatch.setattr(subprocess, "Popen", None)
    looked_at, lstat = [], os.lstat
    monkeypatch.setattr(os, "lstat", lambda path, **options: looked_at.append(str(path)) or lstat(path, **options))
    for (operation, arguments), answer in zip(QUESTIONS, expected, strict=True):
        result = other_replica("shop", operation, **arguments)
        assert to_json(result) | {"published": None} == answer
        assert commit[:12] in result.render()
    assert list(other_replica("shop", "export graph", guesses=True)) == edges
    brief = other_replica("shop", "brief", task="add up orders", files=["shop/api.py"])
    assert all(part in brief.text for part in ("# shop", "It sells things", commit[:12], "Needs: fastapi"))
    assert (brief.start_from, brief.tests) == (["shop/orders.py"], ["tests/test_api.py"])
    assert not [path for path in looked_at if "no-tree" in path]


def test_the_same_graph_changes_nothing_and_an_older_one_is_held_back(shop, replica):
    first = packed(shop)
    shop.write({"new.py": "def new(): ..."}).commit()
    published = publish(replica, "shop", shop).published
    assert publish(replica, "shop", shop).status == "unchanged"
    late = send(replica, "shop", first)
    assert (late.status, late.published) == ("behind", published)
    assert replica("shop", "explore", name="new.py::new").published == published
    assert send(replica, "shop", first, force=True).status == "published"
    assert replica("shop", "explore").published.commit == shop.git("rev-parse", "HEAD~")
    assert len(list(replica.cache.glob("*/graph-*"))) == 1


@on_sqlite
def test_shallow_clones_are_ordered_by_their_parents_and_else_by_time(shop, replica, make_repo, monkeypatch):
    graphs = []
    for number, year in enumerate((2030, 2020, 2031, 2032)):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{year}-01-01T00:00:00Z")
        shop.commit()
        clone = make_repo(f"clone{number}")
        clone.git("pull", "--quiet", "--depth=1", shop.root.as_uri(), "main")
        graphs.append(packed(clone))
    statuses = [send(replica, "shop", graphs[at]).status for at in (0, 1, 0, 3, 1)]
    assert statuses == ["published", "published", "behind", "published", "behind"]


@on_sqlite
def test_uncommitted_changes_are_owned_up_to(shop, replica):
    assert not publish(replica, "shop", shop).published.dirty
    publish(replica, "shop", shop.write({"shop/broken.py": None}))
    assert "with uncommitted changes" in replica("shop", "routes").render()


def test_no_body_and_no_secret_is_published(repo):
    token = "ghp_" + "a1B2" * 9
    repo.write(
        {
            "package.json": json.dumps({"name": "a", "scripts": {"test": f"TOKEN={token} jest"}}),
            "a.py": f'''
                SALT = "plain-one"
                LONG = "{"plain-two " * 60}"
                PAIRS = {{"a": ["plain-three"]}}
                def connect(password: str = "plain-four", other=b'plain-five', n=3):
                    """Log in with {token}."""
                    return "in-the-body"
                ''',
            "a.ts": f"""
                export const key = `plain-six`
                export const get = () => fetch("https://me:plain-seven@example.com/a/{token}?key=plain-eight")
                export const hide = () => "plain-nine"
                """,
        }
    )
    text = gzip.decompress(packed(repo)).decode()
    assert "def connect(password: str = " in text
    assert [word for word in ("plain-", token, "in-the-body") if word in text] == []


@on_sqlite
def test_what_is_not_a_graph_is_refused_and_the_old_one_stays(shop, replica, monkeypatch):
    good = packed(shop)
    send(replica, "shop", good)
    digest, symbols = replica.base("shop").row.graph, json.loads(gzip.decompress(good))["symbols"]
    monkeypatch.setattr(published_format, "LARGEST_UNPACKED", 1_000_000)
    monkeypatch.setattr(published_format, "MOST_ROWS", 10_000)
    for content, cause in [
        (b"SQLite format 3\0", "not a published graph"),
        (good[:-20], "cut short"),
        (gzip.compress(b" " * 2_000_000), "larger than 1 MB"),
        (gzip.compress(b"[" * 20_000), "more than 10,000 rows"),
        (gzip.compress(b'{"x":' + b"[" * 9_000), "not a published graph"),
        (edited(good, version=2, files=7), "Upgrade Tenure"),
        (edited(good, edges=[[0, 9999, "calls", 1]]), "not listed"),
        (edited(good, edges=[[-1, 0, "calls", 1]]), r"edges\[0\]"),
        (edited(good, symbols=symbols * 2), "twice"),
        (edited(good, commit="main"), "commit"),
        (edited(good, name="a\0"), "NUL"),
        (edited(good, name="\ud800"), "not a published graph"),
    ]:
        with pytest.raises(InvalidInputError, match=cause):
            send(replica, "shop", content)
    for arguments in ({}, {"graph": "not base64!"}, {"graph": "é"}):
        with pytest.raises(InvalidInputError):
            replica("shop", "publish", **arguments)
    assert replica.base("shop").row.graph == digest


@on_sqlite
def test_the_first_format_is_still_read_with_what_later_releases_may_add(replica):
    document = json.loads(Path(__file__).with_name("graph-1.json").read_text(encoding="utf-8"))
    document |= {"later": 1, "edges": [[*edge, "later"] for edge in document["edges"]]}
    send(replica, "shop", gzip.compress(json.dumps(document).encode()))
    result = replica("shop", "impact", names=["total"])
    assert [route.id for route in result.routes] == ["route:GET /orders"]
    assert result.tests[0] == "tests/test_api.py"
    assert [mark.id for mark in result.deprecated] == ["shop/orders.py::old_total"]


@on_sqlite
@pytest.mark.parametrize("damage", [lambda content: b"junk", lambda content: content[:16384].ljust(len(content), b"x")])
def test_a_damaged_cache_is_made_again(shop, replica, damage):
    publish(replica, "shop", shop)
    before = replica("shop", "routes")
    [index] = replica.cache.glob("*/graph-*")
    index.write_bytes(damage(index.read_bytes()))
    assert replica("shop", "routes") == before


def test_facts_follow_the_published_code(shop, replica):
    publish(replica, "shop", shop)
    for text, about in (("Totals are in cents.", "total"), ("The readme is for buyers.", "./README.md")):
        replica("shop", "remember", text=text, about=[about])
    replica("shop", "remember", text="This package has no global state.", about=["shop/"])

    def statuses():
        return {fact.about[0]: fact.status for fact in replica("shop", "recall").facts}

    assert statuses() == {"shop/orders.py::total": "current", "README.md": "current", "shop": "current"}
    publish(replica, "shop", shop.write({"README.md": None, "shop/orders.py": "def total(): return 1"}))
    assert statuses() == {"shop/orders.py::total": "stale", "README.md": "stale", "shop": "current"}


@on_sqlite
@pytest.mark.parametrize(
    ("old", "places"),
    [("old_total", ["shop/api.py:6"]), ("datetime.utcnow", ["shop/orders.py:5"]), ("total(db)", None)],
)
def test_remaining_uses_are_counted_where_the_graph_can_tell(shop, replica, old, places):
    publish(replica, "shop", shop)
    replica("shop", "remember", text="Do not use it.", kind="deprecation", about=[old])
    left = replica("shop", "recall", kinds=["deprecation"]).remaining
    assert ([f"{use.path}:{use.line}" for use in left[0].uses] if left else None) == places
