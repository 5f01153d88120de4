"""Requests that wait for a thread: their order, and the one read that checks all their tokens."""

import asyncio
import threading
from contextlib import ExitStack, closing

import pytest

from tenure.server import lanes, token_checks
from tenure.server.lanes import Relay
from tenure.server.token_checks import TokenChecks
from tenure.store.team import tokens
from tenure.store.team.bases import create_base

PATIENCE = 30


def outcomes(jobs, threads=4):
    async def run():
        with closing(Relay("reads", threads, 100)) as lane:
            found = asyncio.gather(*map(lane.run, jobs), return_exceptions=True)
            return await asyncio.wait_for(found, PATIENCE)

    return asyncio.run(run())


def test_quick_jobs_run_in_order_and_never_together(monkeypatch):
    monkeypatch.setattr(lanes, "_SLOW", PATIENCE)
    steps = []

    def job(number):
        steps.append(number)
        threading.Event().wait(0.001)
        steps.append(number)

    outcomes([lambda number=number: job(number) for number in range(20)])
    assert steps == sorted(2 * list(range(20)))


def test_slow_jobs_do_not_hold_up_those_behind_them():
    released = threading.Event()
    assert outcomes([*3 * [lambda: released.wait(PATIENCE)], released.set]) == [True, True, True, None]


def test_jobs_that_only_wait_run_together(monkeypatch):
    monkeypatch.setattr(lanes, "_SLOW", 0.05)
    monkeypatch.setattr(lanes.time, "process_time", lambda: 0)
    running = []

    def job():
        running.append(None)
        threading.Event().wait(0.005)
        together = len(running)
        running.pop()
        return together

    assert max(outcomes(80 * [job])) > 1


def test_jobs_go_on_when_every_thread_has_been_slow():
    jobs = [*4 * [lambda: threading.Event().wait(0.05)], lambda: "last"]
    assert outcomes(jobs, threads=2) == [False, False, False, False, "last"]


def test_a_job_that_fails_fails_alone():
    failure, after = outcomes([lambda: 1 / 0, lambda: "after"])
    assert (type(failure), after) == (ZeroDivisionError, "after")


@pytest.fixture
def token_of(database):
    def make(name):
        row, secret = tokens.create_token(database, name, {create_base(database, name).id: "write"})
        return row, tokens.digest_of(secret)

    return make


def test_one_read_gives_each_waiting_request_its_own_answer(database, token_of, monkeypatch):
    (_, shop), (_, bank) = token_of("shop"), token_of("bank")
    monkeypatch.setattr(token_checks, "_HOLDS", PATIENCE)
    asked = [(shop, "shop"), (bank, "shop"), (bank, "bank"), (shop, "none"), ("0" * 64, "shop"), (shop, "shop")]
    checks, reads, rows = TokenChecks(database), [], database.rows
    monkeypatch.setattr(database, "rows", lambda *given: reads.append(given) or rows(*given))
    with ExitStack() as stack:
        found = [check() for check in [stack.enter_context(checks.waiting(*each)) for each in asked]]
    assert [each and (each.token.name, each.base and each.base.name, each.granted) for each in found] == [
        ("shop", "shop", "write"),
        ("bank", "shop", None),
        ("bank", "bank", "write"),
        ("shop", None, None),
        None,
        ("shop", "shop", "write"),
    ]
    assert len(reads) == 1


def test_a_request_that_comes_after_a_revocation_does_not_share_an_earlier_check(database, token_of):
    (row, digest), checks = token_of("shop"), TokenChecks(database)
    with checks.waiting(digest, "shop") as before:
        assert before()
        tokens.revoke(database, row.id)
        with checks.waiting(digest, "shop") as after:
            assert after() is None


def test_a_request_that_has_waited_long_since_its_check_is_checked_again(database, token_of, monkeypatch):
    (row, digest), checks = token_of("shop"), TokenChecks(database)
    monkeypatch.setattr(token_checks, "_HOLDS", 0)
    with checks.waiting(digest, "shop") as first, checks.waiting(digest, "shop") as second:
        assert first()
        tokens.revoke(database, row.id)
        assert second() is None
