"""Facts, queries and writes, generated from a seed.

Their words follow Zipf's law, as a language's do, so some are in a third of all facts. Half of the facts give a value
to a topic, of which a third are superseded and a tenth depend on another topic. Each query takes two to five words from
one fact, and half of the writes supersede a value.
"""

import itertools
import random

from tenure.memory.drafts import Statement
from tenure.model.events import Event
from tenure.model.times import shifted

VOCABULARY = 20_000
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


class Corpus:
    def __init__(self, size, seed=None):
        self.chance = random.Random(size if seed is None else seed)
        self.words = ["".join(self.chance.choices(SYLLABLES, k=3)) for _ in range(VOCABULARY)]
        self.weights = list(itertools.accumulate(1 / (rank + 2) for rank in range(VOCABULARY)))
        self.topics, self.latest = [], {}
        self.events = [self.event(number) for number in range(size)]

    def sentence(self):
        return " ".join(self.chance.choices(self.words, cum_weights=self.weights, k=self.chance.randint(8, 20)))

    def event(self, number):
        recorded_at = shifted("2020-01-01T00:00:00.000000Z", minutes=number)
        event = Event(id=f"f{number:011}", type="remember", recorded_at=recorded_at, kind="note", text=self.sentence())
        if number % 2:
            return event
        if self.topics and self.chance.random() < 1 / 3:
            event.topic = self.chance.choice(self.topics)
            event.saw = [self.latest[event.topic]]
        else:
            event.topic = f"{self.chance.choice(self.words)}.{self.chance.choice(self.words)}{number}"
            event.depends_on = [self.chance.choice(self.topics)] if self.topics and self.chance.random() < 0.1 else []
            self.topics.append(event.topic)
        event.kind, event.value, self.latest[event.topic] = "decision", self.chance.choice(self.words), event.id
        return event

    def query(self):
        """Some words of one note."""
        note = self.events[self.chance.randrange(1, len(self.events), 2)]
        return " ".join(self.chance.sample(note.text.split(), self.chance.randint(2, 5)))

    def statement(self):
        if self.chance.random() < 0.5:
            return Statement(text=self.sentence())
        return Statement(
            text=self.sentence(), topic=self.chance.choice(self.topics), value=self.chance.choice(self.words)
        )
