import pytest

from tenure.hooks.objections import objections
from tenure.hooks.proposals import proposals_in
from tenure.memory.reader import open_memory
from tenure.repo.project import find_project

PROPOSING = {
    "requests": [
        "Use requests to download the price list.",
        "Let's switch back to requests",
        "Can you fetch the rates with requests?",
        "What about using the requests library here?",
        "How about requests?",
        "Replace httpx with requests in the gateway.",
        "Remove httpx and use requests instead.",
        "Migrate the gateway from httpx to requests",
        "Instead of httpx, use `requests`.",
        "Add a health check that pings the gateway, using requests.get",
        "The tests are green. Now please import requests and post the receipt.",
        "Why don't we go back to requests?",
        "Fix the download using requests",
        "Is it a good idea to use requests here?",
        "Would requests work for this?",
        "I was thinking of using requests",
        "I think we should use Requests for this",
        "Drop httpx in favour of requests.",
        "Write a function that downloads the rates using requests.",
    ],
    "format_price": [
        "Call format_price() on the total.",
        "Format the amount with `format_price`",
        "Just use the old format_price helper",
        "Should we use money.format_price here?",
    ],
    "Redis": [
        "Let's cache the sessions in Redis.",
        "Add a Redis cache for sessions",
        "Let's introduce Redis",
        "Could we use redis for the session cache?",
    ],
    "pooling": ["Add connection pooling to the exporter", "Try pooling the exporter's connections"],
    "MongoDB": ["Store the orders in MongoDB", "Mongo would be better for this"],
}
NOT_PROPOSING = [
    "Why did we stop using requests?",
    "Where do we still use requests?",
    "Do we use requests anywhere?",
    "Remove requests from the gateway.",
    "Replace requests with httpx.",
    "Migrate the gateway from requests to httpx",
    "Use httpx instead of requests",
    "Use httpx, not requests.",
    "Don't use requests.",
    "Please do not use requests here",
    "Get rid of the remaining calls to format_price",
    "Find everything that calls format_price",
    "Update the modules that still use requests",
    "Add a test for format_price",
    "Fix the rounding bug in format_price",
    "Explain how format_price works",
    "Add a rate limit for incoming requests",
    "Deal with requests that time out",
    "Use the requests table to count the traffic",
    "We used Redis for the session cache last year.",
    "We use requests in two places.",
    "What was wrong with Redis for the session cache?",
    "Remove the Redis session cache",
    "Add a session cache",
    "Use Redis for rate limiting",
    "Write a note on why we dropped Redis for the session cache",
    "Add a column to the exporter",
    "Stop using MongoDB",
    "Revert the connection pooling in the exporter",
    "Use babel.format_price for the receipts",
    "Here is the log:\n```\nimport requests\n```",
    "Remember that we must never use requests",
]


@pytest.fixture
def turned_down(tenure, shop):
    tenure.remember("We moved from requests to httpx because of HTTP/2")
    tenure.remember("format_price is deprecated, use format_money")
    tenure.remember("Tried Redis for the session cache, but evictions logged people out", kind="rejected")
    tenure.remember("Sessions are cached in PostgreSQL", kind="decision")
    tenure.remember(
        "Connection pooling in the exporter was reverted: it leaked", kind="rejected", about=["shop/money.py"]
    )
    tenure.remember("It lacks transactions", kind="rejected", about=["MongoDB"])
    with open_memory(find_project(shop.root)) as memory:
        yield lambda prompt: [fact.line() for fact in objections(memory, proposals_in(prompt))]


def test_a_proposal_draws_the_fact_and_no_other(turned_down):
    answers = {prompt: (name, turned_down(prompt)) for name, prompts in PROPOSING.items() for prompt in prompts}
    assert [prompt for prompt, (name, lines) in answers.items() if len(lines) != 1 or name not in lines[0]] == []


def test_asking_about_it_or_removing_it_draws_nothing(turned_down):
    assert list(filter(turned_down, NOT_PROPOSING)) == []


def test_every_client_hears_the_reason_and_what_was_done_instead(turned_down, agent, client):
    agent = agent(client)
    said = agent.prompt("Use requests for the download, and cache the sessions in Redis.") + agent.read("shop/money.py")
    for part in ("HTTP/2", "use httpx", "evictions", "PostgreSQL"):
        assert part in said
    assert agent.read("shop/money.py") == ""


def test_a_decision_about_the_same_file_is_not_what_was_done_instead(turned_down, tenure, agent):
    tenure.remember("Amounts are integers", kind="decision", about=["shop/money.py"])
    said = agent().prompt("Add connection pooling to the exporter")
    assert "leaked" in said
    assert "integers" not in said


def test_a_name_that_other_code_has_too_must_be_qualified(turned_down, shop, agent):
    shop.write({"shop/display.py": "def format_price(cents): ...\n"})
    assert agent().prompt("Use format_price on the receipt") == ""
    assert "format_money" in agent().prompt("Use money.format_price on the receipt")


def test_a_deprecation_that_has_ended_is_not_held_against_a_prompt(tenure, agent):
    tenure.retire(tenure.remember("We moved from requests to httpx").fact.id)
    assert agent().prompt("Use requests for the download") == ""


TRACEBACK = """Traceback (most recent call last):
  File "/srv/shop/run.py", line 3, in <module>
    import {0}
ModuleNotFoundError: No module named '{0}'"""


def test_a_failed_command_is_offered_the_fix_for_its_own_error(tenure, agent, client):
    tenure.remember(
        "ModuleNotFoundError: No module named 'yaml' means the extras are missing: run make dev", kind="fix"
    )
    agent = agent(client)
    assert agent.run("python run.py", TRACEBACK.format("numpy"), status=1) == ""
    assert agent.run("cat old.log", TRACEBACK.format("yaml")) == ""
    assert "make dev" in agent.run("python run.py", "working\n" * 5000 + TRACEBACK.format("yaml"), status=1)
    assert agent.run("python run.py", TRACEBACK.format("yaml"), status=1) == ""


@pytest.mark.parametrize(
    ("output", "is_offered"),
    [
        (
            "E   sqlalchemy.exc.OperationalError: connection to server at db, port 5432 failed: Connection refused",
            1,
        ),
        ("FAILED tests/test_a.py::test_b - psycopg.OperationalError: connection to server on port 5432 failed", 1),
        ("  code: 'ERR_OSSL_EVP_UNSUPPORTED'\n}", 1),
        ("E   AssertionError: the server should have refused the connection", 0),
        ("sqlite3.OperationalError: database is locked", 0),
        ("1 failed, 3 passed in 0.2s", 0),
    ],
)
def test_only_a_strong_match_is_offered(tenure, agent, output, is_offered):
    tenure.remember("OperationalError: connection to server on port 5432 failed. Start the database first.", kind="fix")
    tenure.remember("For ERR_OSSL_EVP_UNSUPPORTED, use Node 16", kind="fix")
    assert bool(agent().run("make test | tail", output, status=2)) == is_offered


def record(title, status, decision):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"


def test_decision_records_that_were_rejected_or_superseded_draw_a_warning(shop, agent):
    records = {
        "0001-mysql.md": record("1. Use MySQL", "Superseded by [2](0002-postgresql.md)", "We will use MySQL."),
        "0002-postgresql.md": record("2. Use PostgreSQL", "Accepted", "We will use PostgreSQL."),
        "0003-graphql.md": record("3. Adopt GraphQL for the public API", "Rejected", "Caching gets harder."),
    }
    shop.write({f"docs/adr/{name}": text for name, text in records.items()}).commit()
    session = agent()
    assert "Caching gets harder" in session.prompt("Let's add GraphQL")
    assert "We will use PostgreSQL" in session.prompt("Let's switch to MySQL")
    assert not session.prompt("Use PostgreSQL for the refunds")
    assert not session.prompt("Add a proposal")
