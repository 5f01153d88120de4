"""A write and its entry in the audit trail are made together, or neither is."""

import json

import pytest

from tenure.model.errors import UnavailableError
from tenure.operations import catalog
from tenure.repo.project import find_project
from tenure.server.access import Caller
from tenure.server.operations import perform
from tenure.store.team import audit, tokens

EVENT = {"format": 1, "id": "event", "type": "remember", "recorded_at": "2024-01-01", "kind": "note", "text": "Cents"}


class Killed(BaseException):
    pass


def die_after(served, base, operation, **arguments):
    """The replica ends as soon as the operation has run. Gives the newest entry."""

    def die(result, warnings):
        raise Killed

    found = tokens.present(served.database, tokens.digest_of(served.token(base, "admin", name="CI")), base)
    caller = Caller(found.token, "127.0.0.1", found.base, found.granted)
    with pytest.raises(Killed):
        perform(served.service, caller, catalog.load(operation), arguments, die)
    entry = audit.entries(served.database, 1)[0]
    return entry.token_name, entry.action, entry.subject


def test_a_replica_that_dies_after_a_write_leaves_its_entry(served):
    remembered = die_after(served, "shop", "remember", text="Prices are in cents")
    id = served.call("shop", "recall")["facts"][0]["id"]
    assert remembered == ("CI", "remember", id)
    for operation, arguments in [
        ("retire", {"id": id}),
        ("forget", {"id": id}),
        ("import", {"content": json.dumps(EVENT)}),
        ("ingest", {"content": "# Ledger\n\nIt keeps cents.", "name": "ledger.md"}),
        ("ingest", {"sources": ["ledger.md"], "remove": True}),
        ("snapshot create", {"name": "start"}),
    ]:
        assert die_after(served, "shop", operation, **arguments) == ("CI", operation, arguments.get("id"))


def test_so_does_one_that_serves_a_working_tree_where_a_refused_write_leaves_none(serve, repo):
    served = serve(project=find_project(repo.root))
    assert die_after(served, "local", "remember", text="Prices are in cents")[:2] == ("CI", "remember")
    assert served.post("/v1/bases/local/retire", served.operator, {"id": "absent"}).is_client_error
    assert audit.entries(served.database, 1)[0].action == "remember"


def test_a_write_whose_entry_cannot_be_made_is_not_made(served, monkeypatch):
    def fail(*_, **__):
        raise UnavailableError("The database is away.")

    token = served.token("shop")
    with monkeypatch.context() as patch:
        patch.setattr(audit, "record", fail)
        assert served.post("/v1/bases/shop/remember", token, {"text": "Prices are in cents"}).status_code == 503
    assert served.call("shop", "recall")["facts"] == []
