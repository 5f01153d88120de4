import subprocess
import sys
from contextlib import closing

import pytest
from memory.test_recall import FACTS, FRAMES

from tenure.store.search_vectors import VectorFile

pytestmark = pytest.mark.usefixtures("model")

MONEY = "Money is kept as integer cents, never as floats"
PRICES = "How should I represent prices?"
BACKUPS = "Backups are taken nightly and kept for 35 days"


def texts(tenure, query, **options):
    return [fact.text for fact in tenure.recall(query, **options).facts]


def test_a_fact_is_found_in_other_words_and_a_neighbour_is_not(tenure):
    for fact in (*FACTS.values(), {"text": MONEY}, {"text": BACKUPS}):
        tenure.remember(**fact)
    expected = {
        PRICES: [MONEY],
        "How far back can we restore lost data?": [BACKUPS],
        "Which HTTP client should I use?": [FACTS["http"]["text"]],
        "How do we encrypt backups?": [],
        "Which message queue do we use?": [],
        "What database does billing use?": [],
        "Which HTTP server do we run?": [],
        "How do we deploy to Kubernetes?": [],
        "KeyError: 'customer_id'": [],
        f"{FRAMES}\nZeroDivisionError: division by zero": [],
        "what is it?": [],
    }
    assert {query: texts(tenure, query) for query in expected} == expected
    assert tenure.recall(PRICES).notices == ["Found by meaning, not by its words: check that it answers the question."]


def test_meaning_obeys_time_and_status(tenure):
    old = tenure.remember(MONEY, since="2020-01-01").fact
    assert texts(tenure, PRICES) == [MONEY]
    new = tenure.remember("Use Decimal", supersedes=[old.id], since="2022-01-01").fact
    assert texts(tenure, PRICES) == ["Use Decimal"]
    assert texts(tenure, PRICES, as_of="2021-01-01") == [MONEY]
    for fact in (new, old):
        tenure.retract(fact.id)
    assert texts(tenure, PRICES) == []


def test_recall_does_not_wait_for_a_backlog(tenure):
    for text in (MONEY, *(f"Shelf {number} is dusty" for number in range(33))):
        tenure.remember(text)
    assert tenure.recall(PRICES).render().startswith("Nothing recorded.\n34 facts were matched by their words alone")
    assert tenure.embed().embedded == 34
    assert texts(tenure, PRICES) == [MONEY]


@pytest.mark.parametrize("personal", [False, True])
def test_forgetting_erases_the_vector(repo, tenure, home, stored, personal):
    fact = tenure.remember(MONEY, personal=personal).fact
    assert texts(tenure, PRICES) == [MONEY]
    [path] = (path for path in stored() if path.name == "fact-vectors.db")
    assert path.is_relative_to(home if personal else repo.root)
    with closing(VectorFile(path)) as vectors:
        [(vector,)] = vectors._rows("SELECT vector FROM vectors")
    assert vector in stored()[path]
    tenure.forget(fact.id)
    assert not any(vector in content for content in stored().values())
    assert texts(tenure, PRICES) == []


@pytest.mark.parametrize(
    ("arguments", "loads"),
    [(["recall", "integer cents"], False), (["brief", "--task", PRICES], False), (["recall", PRICES], True)],
)
def test_the_model_is_loaded_only_when_words_do_not_answer_a_recall(repo, tenure, arguments, loads):
    tenure.remember(MONEY)
    command = [sys.executable, "-X", "importtime", "-m", "tenure", *arguments]
    imports = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=True).stderr
    assert (" numpy\n" in imports) == loads
