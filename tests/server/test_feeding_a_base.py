import json
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from local_servers import GitHub, Model
from publishing import publish
from sources.test_documents import PAGES, pdf

from tenure import InvalidInputError, Tenure, UnknownNameError
from tenure.operations import catalog
from tenure.operations.execute import execute
from tenure.operations.idle_work import index_bases
from tenure.operations.upkeep import tend
from tenure.operations.workspace import Workspace
from tenure.repo.project import find_project
from tenure.store.team.requests import Claim, RepeatedError

REFUNDS = "# Refunds\n\nA refund over 500 euros needs a second signature from Zanzibar."
DECISION = "We decided to use Postgres for billing, because it has transactions."
TALK = f"{DECISION}\n\nWe decided to keep invoices in S3, because it is cheap."


def paths(run, base, query, **options):
    return [hit.path for hit in run(base, "search", query=query, **options).hits]


def everything(replica, *others):
    """All that the database's tables and the replicas' caches hold."""
    tables = ("events", "resource_versions", "resource_names", "requests", "checkpoints", "webhook_parts")
    rows = repr([replica.database.rows(f"SELECT * FROM {table}") for table in tables]).encode()
    files = [path for each in (replica, *others) for path in each.cache.rglob("*")]
    files += replica.cache.parent.glob("server.db*")
    return rows + b"".join(path.read_bytes() for path in files if path.is_file())


def test_what_one_replica_ingests_another_finds_in_that_base_alone(replica, other_replica):
    assert paths(other_replica, "shop", "signature") == []
    assert replica("shop", "ingest", name="refunds.md", content=REFUNDS).added == 1
    replica("bank", "ingest", name="refunds.md", content="Nothing is ever given back.")
    assert paths(other_replica, "shop", "signature") == ["refunds.md"]
    assert paths(other_replica, "bank", "signature") == []
    assert replica("shop", "ingest", name="refunds.md", content=REFUNDS).unchanged == 1
    assert replica("shop", "ingest", name="refunds.md", content="Refunds are automatic.").updated == 1
    assert paths(other_replica, "shop", "signature") == []
    assert replica("shop", "ingest", sources=["refunds.md"], remove=True).removed == 1
    assert paths(other_replica, "shop", "automatic") == []
    assert [each.name for each in replica("bank", "ingest", list=True).resources] == ["refunds.md"]


def test_an_idle_replica_builds_its_index_so_that_no_search_has_to(replica, other_replica, monkeypatch):
    replica("shop", "ingest", name="refunds.md", content=REFUNDS)
    done = {}
    for is_idle in (False, True):
        index_bases(other_replica.database, other_replica.cache, lambda is_idle=is_idle: is_idle, done)
        assert len(done) == is_idle
    monkeypatch.setattr("tenure.search.indexing.cut_prose", lambda *_: pytest.fail("It was cut again."))
    assert paths(other_replica, "shop", "signature") == ["refunds.md"]


def test_a_published_graph_is_searched_by_its_names_and_documentation(replica, other_replica, repo):
    source = 'def resend(callback):\n    """Post the event again, until it is acknowledged."""\n    return "heron"\n'
    publish(replica, "shop", repo.write({"delivery.py": source, "refunds.md": REFUNDS}))
    [hit] = other_replica("shop", "search", query="acknowledged").hits
    assert (hit.symbol, hit.line, "resend(callback)" in hit.text) == ("delivery.py::resend", 1, True)
    assert paths(other_replica, "shop", "heron") == paths(other_replica, "shop", "signature") == []
    replica("shop", "ingest", name="refunds.md", content=REFUNDS)
    assert paths(other_replica, "shop", "signature") == ["refunds.md"]
    publish(replica, "shop", repo.write({"delivery.py": "import os\n" + source.replace("resend", "repost")}))
    [hit] = other_replica("shop", "search", query="acknowledged").hits
    assert (hit.symbol, hit.line) == ("delivery.py::repost", 2)


def test_a_cited_resource_is_the_background_of_a_fact(replica):
    ticket = {"key": "ENG-318", "fields": {"summary": "Slow requests", "description": "We need HTTP/2."}}
    replica("shop", "ingest", name="jira.json", content=json.dumps({"issues": [ticket]}))
    replica("shop", "remember", text="Call services with httpx", evidence=["ENG-318"])
    assert [each.title for each in replica("shop", "recall", query="httpx").sources] == ["Slow requests"]


def test_a_snapshot_has_the_resources(replica, other_replica):
    replica("shop", "snapshot create", name="empty")
    replica("shop", "ingest", name="refunds.md", content=REFUNDS)
    replica("shop", "snapshot create", name="first")
    replica("shop", "ingest", name="refunds.md", content="Refunds are automatic.")
    assert paths(other_replica, "shop", "signature") == []
    replica("shop", "snapshot restore", name="first")
    assert paths(other_replica, "shop", "signature") == ["refunds.md"]
    replica("shop", "snapshot restore", name="empty")
    assert paths(other_replica, "shop", "refunds") == []
    replica("shop", "snapshot restore", name="before-restore-1")
    assert paths(other_replica, "shop", "automatic") == ["refunds.md"]


def test_forgetting_a_resource_leaves_no_byte_of_it(replica, other_replica):
    replica("shop", "remember", text="Deploy on Tuesdays")
    replica("shop", "ingest", name="talk.md", content=f"{REFUNDS}\n\n{DECISION}")
    [proposed] = replica("shop", "extract", file="talk.md").facts
    replica("shop", "snapshot create", name="first")
    for each in (replica, other_replica):
        assert paths(each, "shop", "Zanzibar") == ["talk.md"]
    assert b"Zanzibar" in everything(replica)
    result = replica("shop", "forget", id="talk.md")
    assert (len(result.resources), result.events, result.warnings) == (1, [proposed.id], [])
    tend(other_replica.database, other_replica.cache)
    assert not any(word in everything(replica, other_replica).lower() for word in (b"zanzibar", b"has transactions"))
    assert paths(other_replica, "shop", "Zanzibar") == []
    assert [fact.text for fact in other_replica("shop", "recall").facts] == ["Deploy on Tuesdays"]
    with pytest.raises(InvalidInputError, match="forgotten"):
        replica("shop", "ingest", name="talk.md", content=REFUNDS)


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("ingest", {"name": "refunds.md", "content": "Other words."}),
        ("ingest", {"sources": ["refunds.md"], "remove": True}),
        ("extract", {"content": TALK}),
        ("forget", {"id": "refunds.md"}),
    ],
)
def test_a_late_repeat_of_a_write_changes_nothing(replica, operation, arguments):
    claim = Claim("key", "digest")
    replica("shop", "ingest", name="refunds.md", content=REFUNDS)
    replica(replica.base("shop", claim=claim), operation, **arguments)
    replica("shop", "ingest", name="refunds.md", content=REFUNDS, revive=True)
    with pytest.raises(RepeatedError):
        replica(replica.base("shop", claim=claim), operation, **arguments)
    assert paths(replica, "shop", "signature") == ["refunds.md"]


def test_a_repeat_finishes_an_extraction_that_was_cut_short(replica):
    def stop(stage, done, total):
        if stage == "Proposing" and done:
            raise KeyboardInterrupt

    claim = Claim("key", "digest")
    with pytest.raises(KeyboardInterrupt):
        execute(catalog.load("extract"), Workspace(replica.base("shop", claim=claim), stop), {"content": TALK})
    result = replica(replica.base("shop", claim=claim), "extract", content=TALK)
    assert (len(result.facts), len(result.known)) == (1, 1)


def test_racing_uploads_leave_one_version(replica, other_replica):
    replica.base("shop")
    content = b64encode(pdf(*PAGES)).decode()

    def upload(run):
        return run("shop", "ingest", name="rules.pdf", content=content, base64=True).added

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(upload, [replica, other_replica] * 3)) == 1
    assert replica("shop", "search", query="refund approvals").hits[0].page == 2


def test_odd_names_and_text_are_data(replica):
    for name in ("größe 🙂.md", "50% ? @x IN ?.md", "../../outside.md", "x" * 5_000):
        replica("shop", "ingest", name=name, content="Plain words about herons.")
        [listed] = replica("shop", "ingest", list=True).resources
        assert len(paths(replica, "shop", "herons")) == 1
        assert replica("shop", "ingest", sources=[listed.name], remove=True).removed == 1
    with pytest.raises(UnknownNameError):
        replica("shop", "ingest", sources=["nothing"], list=True)


@pytest.fixture(params=["hosted", "local"])
def base(request, serve, repo, tmp_path):
    """A server, and the name of a base on it."""
    repo.write({"notes.md": DECISION})
    if request.param == "local":
        return serve(project=find_project(repo.root)), "local"
    served = serve(database=f"sqlite:///{tmp_path / 'server.db'}")
    served.token("shop")
    return served, "shop"


def test_no_request_reads_a_path_or_fetches_anything(base, repo, home, monkeypatch):
    served, name = base
    monkeypatch.chdir(repo.root)
    with closing(GitHub()) as github, closing(Model()) as model:
        github.pull(1, "Use httpx")
        (home / "tenure").mkdir(exist_ok=True)
        (home / "tenure/config.toml").write_text(
            f'[github."{github.HOST}"]\napi_url = "{github.url}/api/v3"\n'
            f'[extract]\nurl = "{model.url}/v1"\nmodel = "small"\n'
        )
        for source in ("notes.md", str(repo.root / "notes.md"), ".", "-", f"github:{github.HOST}/acme/shop", "mcp:x"):
            asked = [("ingest", {"sources": [source], "name": "x"}), ("extract", {"file": source})]
            asked += [("ingest", {"sources": [source], task: True}) for task in ("list", "remove")]
            replies = [served.post(f"/v1/bases/{name}/{each}", served.operator, body) for each, body in asked]
            assert [reply.status_code for reply in replies] == [400, 404, 404, 404]
        served.call(name, "ingest", name=str(repo.root / "notes.md"), content=TALK.replace("Postgres", "MySQL"))
        result = served.call(name, "extract", file=str(repo.root / "notes.md"))
        assert ("MySQL" in result["facts"][0]["text"], result["spent"]) == (True, None)
        assert github.requests == model.requests == []


def test_no_request_downloads_the_model(base, monkeypatch):
    served, name = base
    monkeypatch.setattr("tenure.server.chores.IDLE_CHORES", [])
    monkeypatch.setenv("TENURE_MODEL", "acme/small")
    monkeypatch.setattr("tenure.operations.embedding.fetch", lambda model: pytest.fail("It was fetched."))
    served.call(name, "ingest", name="refunds.md", content=REFUNDS)
    assert served.post(f"/v1/bases/{name}/embed", served.operator).status_code == 409
    found = served.call(name, "search", query="signature")
    assert (len(found["hits"]), "no embedding model yet" in found["notices"][0]) == (1, True)


def test_a_served_tree_keeps_its_sessions_to_itself(serve, repo, tmp_path):
    said = {"type": "user", "sessionId": "s1", "message": {"role": "user", "content": f"{DECISION} Ask Zanzibar."}}
    (transcript := tmp_path / "talk.jsonl").write_text(json.dumps(said) + "\n")
    tenure = Tenure(repo.root)
    tenure.ingest([str(transcript)])
    assert [hit.source for hit in tenure.search("Zanzibar").hits] == ["sessions"]
    [listed] = tenure.ingest(list=True).resources
    served = serve(project=find_project(repo.root))
    for areas in ([], ["sessions"], ["sessions", "docs"]):
        assert served.call("local", "search", query="Zanzibar", **{"in": areas})["hits"] == []
    assert served.post("/v1/bases/local/extract", served.operator, {"file": listed.id}).status_code == 404
