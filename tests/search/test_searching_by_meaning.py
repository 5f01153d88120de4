import asyncio
import os
import shutil
import sys
from contextlib import closing

import pytest
from mcp import Client, StdioServerParameters

from tenure import Tenure
from tenure.repo.project import find_project
from tenure.search.encoder import Encoder
from tenure.search.passages import vector_file
from tenure.search.state import search_state

pytestmark = pytest.mark.usefixtures("model")

RETRY = "Where do we retry failed webhooks?"
RESEND = "shop/delivery.py::resend_with_backoff"
BACKLOG = {"shop/fields.py": "".join(f"def column_{number}():\n    return {number}\n" for number in range(60))}


@pytest.fixture
def embedded(monkeypatch):
    """The cards that are given to the model."""
    cards, card = [], Encoder.card
    monkeypatch.setattr(Encoder, "card", lambda self, each: cards.append(each) or card(self, each))
    return cards


def test_a_question_finds_code_and_prose_that_have_none_of_its_words(shop, tenure, found, monkeypatch):
    shop.write({"docs/billing.md": "# Billing\n\nCard charges moved to their own service, to shrink the PCI audit.\n"})
    expected = {
        RETRY: RESEND,
        "how do we verify login credentials": "shop/accounts.py::Accounts.check_password",
        "shrinking a photo": "shop/pictures.py::make_thumbnail",
        "cost of a purchase including VAT": "web/cart.ts::basketTotal",
        "Why was payments split out?": "docs/billing.md",
    }
    assert {query: found(query)[0] for query in expected} == expected
    assert tenure.search(RETRY).notices == []
    assert found("medieval French poetry") == []
    monkeypatch.setenv("TENURE_MODEL", "none")
    assert found(RETRY) == []


def test_one_rare_word_finds_the_passage_that_has_it_before_one_that_looks_like_it(repo, found):
    prose = (
        "# Refunds\n\nA refund takes five working days, and the quokkapay ledger is told of it by the nightly job.\n"
    )
    repo.write({"docs/refunds.md": prose, "docs/names.md": "quokkaplay\n"})
    assert found("quokkapay")[0] == "docs/refunds.md"


def test_a_query_does_not_wait_for_a_backlog_and_embed_goes_on_where_it_stopped(shop, tenure, found, embedded):
    shop.write(BACKLOG)
    result = tenure.search("thumbnail")
    assert (result.hits[0].path, embedded) == ("shop/pictures.py", [])
    assert result.notices == ["By keyword only: 68 of 68 passages have no vector yet. `tenure embed` makes them."]
    assert search_state(find_project(shop.root)).pending == 68
    total = tenure.embed(seconds=0).pending  # with what was learned

    def interrupt(stage, done, total):
        if stage == "Embedding" and done >= 16:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setenv("TENURE_JOBS", "1")
        Tenure(shop.root, progress=interrupt).embed()
    assert tenure.search(RETRY).notices[0].startswith("Partly by keyword: 52 of 68")
    done = tenure.embed()
    assert (done.embedded, done.pending, len(embedded)) == (52, 0, total)
    assert found(RETRY)[0] == RESEND


def test_vectors_are_kept_by_content(shop, tenure, found, embedded):
    shop.commit()
    tenure.embed()
    embedded.clear()
    source = (shop.root / "shop/delivery.py").read_text()
    shop.write({"shop/delivery.py": f"\n\n{source}\ndef archive_old_orders():\n    pass\n".encode()})
    assert found("put stale purchases in storage", in_=["code"])[0] == "shop/delivery.py::archive_old_orders"
    assert len(embedded) == 1
    shop.write({"shop/delivery.py": source})
    assert "shop/delivery.py::archive_old_orders" not in found("put stale purchases in storage")
    (shop.root / ".git/tenure/search.db").unlink()
    shop.git("worktree", "add", "--quiet", str(shop.root.parent / "other"))
    assert tenure.embed().embedded == Tenure(shop.root.parent / "other").embed().embedded == 0


def test_another_model_has_vectors_of_its_own(shop, tenure, found, model, tmp_path, monkeypatch):
    total = tenure.embed().embedded
    shutil.copytree(model, copy := tmp_path / "copy")
    monkeypatch.setenv("TENURE_MODEL", str(copy))
    assert tenure.embed().embedded == 0
    (copy / "config_sentence_transformers.json").write_text('{"prompts": {"query": "find: "}}')
    assert tenure.embed().embedded == total > 0
    assert found("verify login credentials")[0] == "shop/accounts.py::Accounts.check_password"


def test_an_idle_server_works_off_the_backlog(shop):
    shop.write(BACKLOG)
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "tenure", "mcp"], cwd=shop.root, env=dict(os.environ)
    )

    async def ask():
        async with Client(server) as client, asyncio.timeout(120):
            first = await client.call_tool("search", {"query": RETRY, "in": "code"})
            with closing(vector_file(find_project(shop.root))) as vectors:
                while vectors.count() < 68:
                    await asyncio.sleep(0.2)
            return first.content[0].text, (await client.call_tool("search", {"query": RETRY})).content[0].text

    before, after = asyncio.run(ask())
    assert before.startswith("Nothing found.\nBy keyword only")
    assert after.startswith("shop/delivery.py:3 resend_with_backoff")
    assert "keyword" not in after
