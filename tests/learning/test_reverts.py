import random

import pytest
from learning.dated import cited, learned, on

from tenure import Tenure
from tenure.learning.reverts.claims import claim_of
from tenure.model.history import Commit

PLAIN = "def price(item):\n    total = item.cost * item.count\n    return round(total, 2)\n"
CACHED = PLAIN.replace(
    "    total =",
    "    if item.sku in price_cache:\n        return price_cache.lookup(item.sku, stale=True)\n    total =",
)
WHY = "Customers saw stale prices after a sale ended."


@pytest.fixture
def tried(repo):
    with on("2024-01-01"):
        repo.write({"shop.py": PLAIN}).commit("Add prices")
    with on("2024-02-01"):
        return repo.write({"shop.py": CACHED}).commit("Cache prices by SKU (#10)")


def revert(repo, tried, message=None):
    message = message or f'Revert "Cache prices by SKU (#10)" (#11)\n\nThis reverts commit {tried}.\n\n{WHY} See PAY-7.'
    with on("2024-03-05"):
        return repo.write({"shop.py": PLAIN}).commit(message)


def test_a_revert_says_what_was_tried_why_when_and_where(repo, tried):
    hash = revert(repo, tried)
    [fact] = learned(repo.root, "rejected")
    assert fact["text"].startswith("Tried and reverted: Cache prices by SKU (the revert took out `return price_cache")
    assert fact["why"].startswith(WHY)
    assert (fact["status"], fact["valid_from"][:10], fact["about"]) == ("current", "2024-03-05", ["shop.py::price"])
    assert cited(fact) == [f"commit:{hash}", "pr:11", "ticket:PAY-7", f"commit:{tried}", "pr:10"]


@pytest.mark.parametrize(
    "message",
    [
        'Revert "Cache prices by SKU (#10)"',
        "Reverted #10",
        "revert: {tried}",
        "Roll back that change",
        "Fix it\n\nReverts #10",
    ],
)
def test_the_reverted_commit_is_found_however_it_is_named(repo, tried, message):
    revert(repo, tried, message.format(tried=tried[:8]))
    [fact] = learned(repo.root, "rejected")
    assert "Cache prices by SKU" in fact["text"]
    assert f"commit:{tried}" in cited(fact)


@pytest.mark.parametrize(
    "files",
    [
        {"shop.py": CACHED},
        {"shop.py": CACHED.replace("True)", "True) /* fast */")},
        {"shop.py": CACHED.replace("if item.sku in price_cache", "if price_cache.has(item.sku)").replace("True", "1")},
        {"shop.py": None, "src/shop.py": CACHED + "".join(f"rate_{n} = {n}\n" for n in range(30))},
    ],
    ids=["as it was", "with a comment", "reworded", "in a file that was moved and rewritten"],
)
def test_a_change_that_came_back_is_not_rejected(repo, tried, files):
    revert(repo, tried)
    assert len(learned(repo.root, "rejected")) == 1
    repo.write(files).commit("Speed up the basket")
    assert learned(repo.root, "rejected") == []


def test_only_the_last_of_several_flips_counts(repo, tried):
    revert(repo, tried)
    for count in (0, 1):
        repo.git("revert", "--no-edit", "HEAD")
        assert [fact["text"][:39] for fact in learned(repo.root, "rejected")] == [
            "Tried and reverted: Cache prices by SKU"
        ] * count


def test_uncommitted_return_leaves_the_fact_and_fails_the_check(repo, tried):
    revert(repo, tried)
    repo.write({"shop.py": CACHED})
    [fact] = learned(repo.root, "rejected")
    assert [(each.rule, each.fact) for each in Tenure(repo.root).check().findings] == [("reverted-code", fact["id"])]


def test_a_revert_that_deleted_its_file_is_still_told_in_a_brief(repo):
    repo.write({"shop.py": PLAIN}).commit("Add prices")
    repo.write({"cache.py": "def remembered(key):\n    return backend.get(key)\n"}).commit("Cache prices in memcached")
    repo.git("revert", "--no-edit", "HEAD")
    assert "Tried and reverted: Cache prices in memcached" in Tenure(repo.root).brief(task="cache the prices").text


@pytest.mark.parametrize(
    ("message", "files"),
    [
        ('Revert "Reword the guide"', {"docs/guide.md": "Some other words\n"}),
        ("Rollback the transaction on errors", {"shop.py": CACHED + "def save(db):\n    db.rollback()\n"}),
        ('Revert "Cache prices"\n\nThat commit landed on main accidentally.', {"shop.py": PLAIN}),
        ('Tidy (#12)\n\n* Try a table\n\n* Revert "Try a table"\n\nThis reverts commit 1234abc.', {"shop.py": PLAIN}),
    ],
)
def test_what_is_no_verdict_on_the_code_is_left_out(repo, tried, message, files):
    repo.write(files).commit(message)
    assert learned(repo.root, "rejected") == []


def test_a_reverted_removal_holds_until_it_is_removed_again(repo, tried):
    repo.write({"shop.py": PLAIN}).commit("Drop the cache")
    repo.git("revert", "--no-edit", "HEAD")
    assert "put back" in learned(repo.root, "rejected")[0]["text"]
    repo.write({"shop.py": PLAIN}).commit("Simplify")
    assert learned(repo.root, "rejected") == []


def test_any_subject_can_be_read():
    chance = random.Random(11)
    pieces = ["Revert", "revert(", '"', "'", " ", ":", "#1", "abc1234", "fix", "Undo", "[x]", ")", "Reapply", "a" * 200]
    claims = [claim_of(Commit("a", [], "", "".join(chance.choices(pieces, k=6)), "")) for _ in range(3000)]
    assert all(commit.isalnum() for claim in claims if claim for commit in claim.commits)
    assert sum(map(bool, claims)) > 100


@pytest.mark.parametrize("subject", ["Revert button for prices", "feat: revert a sale", "Add drafts, and revert them"])
def test_a_feature_that_reverts_things_is_no_revert(repo, tried, subject):
    repo.write({"shop.py": CACHED + "\n\ndef revert_price(item):\n    item.cost = item.last_cost\n"}).commit(subject)
    assert learned(repo.root, "rejected") == []


def test_a_revert_that_leaves_most_of_the_change_says_so(repo, tried):
    kept = CACHED + "".join(f"\n\ndef rate_{n}(item):\n    return item.tax * {n}\n" for n in range(3))
    hash = repo.write({"shop.py": kept + "\n\nwarm_all_rates(eager=True)\n"}).commit("Add tax rates")
    repo.write({"shop.py": kept}).commit(f'Revert "Add tax rates"\n\nThis reverts commit {hash}.')
    [fact] = learned(repo.root, "rejected")
    assert fact["text"] == "Reverted in part: Add tax rates (the revert took out `warm_all_rates(eager=True)`)"


def test_a_file_that_was_written_again_is_not_rejected(repo, tried):
    hash = repo.write({"codes.py": "def send_code(box):\n    mail(box, digits(6))\n"}).commit("Verify by a code")
    repo.write({"codes.py": None}).commit(f'Revert "Verify by a code"\n\nThis reverts commit {hash}.\n\n{WHY}')
    assert len(learned(repo.root, "rejected")) == 1
    repo.write({"codes.py": "class Activation:\n    tries = 3\n"}).commit("Activate mailboxes")
    assert learned(repo.root, "rejected") == []
