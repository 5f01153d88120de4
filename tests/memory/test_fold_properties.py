"""Random histories, held against a model that works out each day from scratch."""

import random
from dataclasses import replace
from itertools import permutations

import pytest

from tenure.memory.fold import fold
from tenure.memory.projector import Projector, Seen
from tenure.memory.vocabulary import Vocabulary
from tenure.model.events import Event
from tenure.model.facts import IN_FORCE
from tenure.store.projection import Projection

VOCABULARY = Vocabulary()
TOPICS = ["a", "b", "c"]
DAYS = range(1, 16)


def on(day, second=0):
    return f"2024-01-{day:02}T00:00:{second:02}.000000Z"


def write_logs(chance, *, everything=False):
    """Three writers, whose clocks disagree, each write and now and then pull another's log."""
    logs, known = [[], [], []], [{}, {}, {}]
    for step in range(chance.randint(3, 22)):
        writer = chance.randrange(3)
        if chance.random() < 0.5:
            known[writer] |= known[chance.randrange(3)]
        event = Event(id=f"e{chance.randrange(10**9):09}", type="remember", recorded_at=on(5 + writer, step))
        facts = [each for each in known[writer].values() if each.type == "remember"]
        roll = chance.random()
        if facts and roll < 0.35:
            event.type, event.fact = chance.choice(["retire", "retract", "confirm"]), chance.choice(facts).id
            setattr(event, "valid_to" if event.type == "retire" else "valid_from", on(chance.choice(DAYS)))
        else:
            state_a_value(chance, event, facts)
        if everything:
            add_the_rest(chance, event, facts, list(known[writer]))
        logs[writer].append(event)
        known[writer][event.id] = event
    return logs


def state_a_value(chance, event, facts):
    event.kind, event.text, event.valid_from = "decision", "A text", on(chance.choice(DAYS))
    event.topic, event.value = chance.choice(TOPICS), chance.choice("xyz")
    same = [each.id for each in facts if each.topic == event.topic]
    # The last facts that a writer saw must stand for all that those saw.
    event.saw = [name for name in same if not any(name in other.saw for other in facts)]
    if event.topic != "a" and chance.random() < 0.8:
        event.depends_on = [TOPICS[TOPICS.index(event.topic) - 1]]
        event.rules = chance.choice([[], [{"then": "z"}], [{"then": "x", "when": "y"}]])


def add_the_rest(chance, event, facts, ids):
    """What the model leaves out: undos, merges, scopes, branches, cycles, tombstones and supersession by id."""
    roll = chance.random()
    if roll < 0.1 and ids:
        event.type, event.fact, event.undoes = "undo", None, chance.sample(ids, min(len(ids), 3))
    elif roll < 0.15:
        event.type, event.fact, (event.topic, event.other_topic) = "merge", None, chance.sample([*TOPICS, "d"], 2)
    elif roll < 0.2 and event.fact:
        event.type = "forget"
    elif roll < 0.4 and facts:
        event.supersedes = [chance.choice(facts).id]
    elif roll < 0.5:
        event.scope = ["api/**"]
    elif roll < 0.6:
        event.pending = "elsewhere"
    elif roll < 0.7:
        event.topic, event.value, event.rules = "d", chance.choice([None, "x"]), []
    elif roll < 0.8:
        event.depends_on = chance.sample(TOPICS, 2)
    elif roll < 0.9:
        event.kind, event.about = "deprecation", [chance.choice("xyz")]
    event.premises = [each.id for each in facts if each.topic in event.depends_on][-1:]


class Model:
    def __init__(self, events):
        self.events = sorted(events, key=lambda event: event.recorded_at)
        self.by_id = {event.id: event for event in events}
        self.facts = [each for each in self.events if each.type == "remember" and not self.about(each, "retract")]

    def about(self, fact, kind):
        return [event for event in self.events if event.fact == fact.id and event.type == kind]

    def seen_by(self, fact):
        direct = {name for name in fact.saw if name in self.by_id}
        return direct.union(*(self.seen_by(self.by_id[name]) for name in direct))

    def place(self, fact):
        return fact.valid_from, len(self.seen_by(fact)), fact.recorded_at

    def holds(self, fact, day):
        if fact.valid_from > on(day) or any(each.valid_to <= on(day) for each in self.about(fact, "retire")[-1:]):
            return False
        return not any(
            other.topic == fact.topic
            and self.place(fact) < self.place(other)
            and other.valid_from <= on(day)
            and (other.value == fact.value or fact.id in self.seen_by(other) or other.id in self.seen_by(fact))
            for other in self.facts
        )

    def days(self):
        """For each day, the value and status of each fact that holds."""
        states, answers, last_definite = {}, {}, {}
        for day in DAYS:
            answers[day], signals = {}, {}
            for topic in TOPICS:
                holding = [fact for fact in self.facts if fact.topic == topic and self.holds(fact, day)]
                for fact in holding:
                    parent = fact.depends_on[0] if fact.depends_on else None
                    state = states.setdefault(fact.id, {"value": fact.value, "known": last_definite.get(parent)})
                    if parent and fact.valid_from < on(day):
                        self.follow(fact, state, signals[parent])
                    state["signal"] = signals.get(parent)
                    if any(each.valid_from == on(day) for each in self.about(fact, "confirm")):
                        state["broken"] = state["doubted"] = False
                    is_contested = any(other.value != fact.value for other in holding)
                    is_uncertain = state.get("broken") or state.get("doubted")
                    status = "contested" if is_contested else "uncertain" if is_uncertain else "current"
                    answers[day][fact.id] = (state["value"], status)
                shown = {answers[day][fact.id] for fact in holding}
                is_unknown = len(shown) > 1 or any(status != "current" for _, status in shown)
                signals[topic] = "?" if is_unknown else next(iter(shown), (None,))[0]
                if not is_unknown:
                    last_definite[topic] = signals[topic]
        return answers

    @staticmethod
    def follow(fact, state, signal):
        if signal == "?":
            state["doubted"] = state.get("doubted") or state["signal"] != "?"
            return
        before, state["known"], state["doubted"] = state["known"], signal, False
        waiting = [rule for rule in fact.rules if signal and rule.get("when") == signal]
        if signal == before or not (before or waiting):
            return
        rules = waiting or [rule for rule in fact.rules if "when" not in rule and not state.get("spent")]
        state["spent"], state["broken"] = True, not rules
        state["value"] = rules[0]["then"] if rules else state["value"]


def in_force(records, day):
    facts = ((record.root, record.at(on(day))) for record in records)
    return {root: (fact.value, fact.status) for root, fact in facts if fact.status in IN_FORCE}


@pytest.mark.parametrize("seed", range(4))
def test_the_fold_agrees_with_the_model_on_every_day_as_known_at_any_time(seed):
    chance = random.Random(seed)
    statuses = set()
    for _ in range(60):
        events = [event for log in write_logs(chance) for event in log]
        for known_at in (on(30), chance.choice(events).recorded_at):
            known = [event for event in events if event.recorded_at <= known_at]
            chance.shuffle(known)
            records = fold(known, VOCABULARY)
            assert {day: in_force(records, day) for day in DAYS} == Model(known).days(), known
            statuses |= {phase.status for record in records for phase in record.phases}
    assert statuses >= {"current", "contested", "uncertain", "superseded", "retired", "retracted"}


def test_a_crowd_of_rivals_is_contested_but_not_all_named():
    facts = (Event(id=f"e{n}", type="remember", recorded_at=on(1 + n % 9), value=str(n)) for n in range(200))
    records = fold((replace(each, kind="note", text="x", topic="a") for each in facts), VOCABULARY)
    assert {record.at(on(20)).status for record in records} == {"contested"}
    assert max(len(record.packed()) for record in records) < 1_000


def projected(view):
    return sorted(view.all_bodies())


@pytest.mark.parametrize("seed", range(2))
def test_the_projection_is_the_fold_whatever_order_logs_merge_and_leave_in(seed):
    chance = random.Random(seed)
    view = Projection(None)
    projector = Projector(view, VOCABULARY, "remembered")
    for _ in range(15):
        logs = write_logs(chance, everything=True)
        for order in permutations(logs):
            view.reset({})
            present = []
            for log in order:
                for batch in (log[: len(log) // 2], *([event] for event in log[len(log) // 2 :])):
                    projector.apply({event.id: Seen(event, "file") for event in batch})
                present += log
                assert projected(view) == sorted(record.packed() for record in fold(present, VOCABULARY)), present
        for event in chance.sample(present, len(present)):
            if event.type != "forget":
                present.remove(event)
                projector.apply({event.id: None})
                assert projected(view) == sorted(record.packed() for record in fold(present, VOCABULARY)), present
        assert view.word_counts(["text"]) == (0, {})
    view.close()
