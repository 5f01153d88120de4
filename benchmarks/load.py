"""Load two replicas on one PostgreSQL, over loopback, and then break things under that load.

    python benchmarks/load.py [--bases 100] [--facts 1000000] [--clients 32] [--seconds 60]

PostgreSQL's programs are found as the tests find them, and it flushes every commit. The facts, queries and writes are
those of corpus.py, spread evenly over the bases. Each client sends its next request as soon as it has an answer: one in
ten is a `remember`, the rest are `recall`. It takes the replicas in turn, and on a failure tries the other with the
same idempotency key, as a load balancer would. A request's time includes those tries. Embeddings are off.

In a second run each request goes to the replica with fewer waiting, as with nginx's least_conn.

In the third run one replica is killed, and started again with an empty cache. Then the database is crashed, and started
again. The exit status is 1 if a write was lost or doubled, or a race left anything but one current fact.
"""

import argparse
import http.client
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import count, pairwise
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from corpus import Corpus

from tenure.bases.hosted import hosted
from tenure.memory.hosted import keep_checkpoint
from tenure.store.event_log import Entry, Placement
from tenure.store.team.bases import find_base
from tenure.store.team.log import BaseLog
from tenure.store.team.opening import open_database

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from databases import Postgres, find_programs, free_port

REQUESTS_FOR_EACH_BASE = 2_000
RACES = 200
GIVE_UP = 60
RUNS = count()
MARK = re.compile(r"\bmark\d+\b")


class Base(NamedTuple):
    name: str
    token: str
    queries: list
    statements: list


class Answered(NamedTuple):
    at: float
    took: float
    tries: int
    base: Base
    mark: str | None


def seed(url, number, size, cache):
    name, corpus = f"base{number}", Corpus(size, number)
    command = [sys.executable, "-m", "tenure", "base", "create", name, "--database", url, "--json"]
    token = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["token"]
    with closing(open_database(url)) as database:
        log = BaseLog(database, find_base(database, name))
        with log.writing():
            log.append(Entry(each.id, each.type, each.subject, each.packed(), Placement()) for each in corpus.events)
        keep_checkpoint(hosted(database, find_base(database, name), cache))
    queries = [corpus.query() for _ in range(REQUESTS_FOR_EACH_BASE)]
    statements = [vars(corpus.statement()) for _ in range(REQUESTS_FOR_EACH_BASE // 10)]
    return Base(name, token, queries, [{key: value for key, value in each.items() if value} for each in statements])


class Replica:
    def __init__(self, url, folder):
        self.url, self.folder, self.port = url, folder, free_port()
        self.waiting = set()
        """The clients that it has not answered yet."""
        self.start()

    def start(self):
        """Always with an empty cache."""
        cache = tempfile.mkdtemp(dir=self.folder)
        options = ["--database", self.url, "--port", str(self.port), "--cache", cache]
        with open(self.folder / f"{self.port}.log", "ab") as log:
            self.process = subprocess.Popen([sys.executable, "-m", "tenure", "serve", *options], stdout=log, stderr=log)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def megabytes(self):
        """Apart from the cache's files, which it maps."""
        return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) / 1024


class Client:
    def __init__(self, replicas, first=0, least_busy=False):
        self.replicas, self.least_busy = replicas, least_busy
        self.connections = [http.client.HTTPConnection("127.0.0.1", each.port, timeout=GIVE_UP) for each in replicas]
        self.turn = first

    def send(self, method, path, body=None, headers=None):
        """The answer, and the number of tries. A write that was made, but whose reply is gone, gives None."""
        deadline = time.monotonic() + GIVE_UP
        tries = 0
        while time.monotonic() < deadline:
            tries += 1
            self.turn += 1
            chosen = self.turn % len(self.replicas)
            if self.least_busy and tries == 1:
                chosen = self.turn = min(range(len(self.replicas)), key=lambda at: len(self.replicas[at].waiting))
            connection, waiting = self.connections[chosen], self.replicas[chosen].waiting
            waiting.add(self)
            try:
                connection.request(method, path, body, headers or {})
                reply = connection.getresponse()
                content = reply.read()
            except (OSError, http.client.HTTPException):
                connection.close()
            else:
                if reply.status == 200:
                    return content, tries
                if reply.status == 409 and json.loads(content)["error"]["type"] == "repeated":
                    return None, tries
                if reply.status != 503:
                    raise RuntimeError(f"{path} gave {reply.status}: {content[:300]}")
            finally:
                waiting.remove(self)
            time.sleep(0.1 * (tries > 1))
        raise RuntimeError(f"{path} had no answer for {GIVE_UP} seconds.")

    def call(self, base, operation, arguments, key=None):
        headers = {"Authorization": f"Bearer {base.token}", "Content-Type": "application/json"}
        headers |= {"Idempotency-Key": key} if key else {}
        return self.send("POST", f"/v1/bases/{base.name}/{operation}", json.dumps(arguments).encode(), headers)

    def recall(self, base, **question):
        return json.loads(self.call(base, "recall", question)[0])["facts"]


def drive(replicas, clients, seconds, step, meanwhile=lambda: None, least_busy=False):
    """Run `step(client, chance)` in each client until the time is up."""
    end, run = time.monotonic() + seconds, next(RUNS)

    def work(number):
        client, chance, done = Client(replicas, number, least_busy), random.Random(f"{number} {run}"), []
        while (start := time.monotonic()) < end:
            outcome = step(client, chance)
            done.append(Answered(now := time.monotonic(), now - start, *outcome))
        return done

    with ThreadPoolExecutor(clients) as pool:
        working = pool.map(work, range(clients))
        meanwhile()
        return sorted((each for done in working for each in done), key=lambda each: each.at)


def mixed(bases, marks):
    def step(client, chance):
        base = chance.choice(bases)
        if chance.random() >= 0.1:
            return client.call(base, "recall", {"query": chance.choice(base.queries)})[1], base, None
        mark, said = f"mark{next(marks)}", chance.choice(base.statements)
        said = said | {"text": f"{said['text']} {mark}"} | ({"value": mark} if "value" in said else {})
        return client.call(base, "remember", said, mark)[1], base, mark

    return step


def health(client, chance):
    return client.send("GET", "/healthz")[1], None, None


def break_things(replicas, cluster, seconds):
    steps = [(0.15, replicas[0].kill), (0.2, replicas[0].start), (0.6, cluster.stop), (0.65, cluster.start)]
    start = time.monotonic()
    for share, step in steps:
        time.sleep(max(0, start + share * seconds - time.monotonic()))
        step()


def lost_and_doubled(url, replicas, writes):
    """An acknowledged write must be in the database once, and be recalled from each replica."""
    with closing(open_database(url)) as database:
        bodies = database.rows("SELECT body FROM events WHERE body LIKE '%mark%'")
    stored = Counter(mark for (body,) in bodies for mark in set(MARK.findall(body)))

    def unread(replica):
        client = Client([replica])
        return {each.mark for each in writes if not client.recall(each.base, query=each.mark, history=True)}

    with ThreadPoolExecutor() as pool:
        lost = {each.mark for each in writes if not stored[each.mark]}.union(*pool.map(unread, replicas))
    return len(lost), sum(times > 1 for times in stored.values())


def races_won_by_one(replicas, base):
    clients, together = [Client([replica]) for replica in replicas], threading.Barrier(len(replicas))

    def write(number):
        for race in range(RACES):
            together.wait(GIVE_UP)
            said = {"text": f"Race {race} goes to {number}", "topic": f"race.{race}", "value": f"side{number}"}
            clients[number].call(base, "remember", said)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, range(len(replicas))))
    answers = ([client.recall(base, topic=f"race.{race}") for client in clients] for race in range(RACES))
    return sum(one == other and [fact["status"] for fact in one] == ["current"] for one, other in answers)


def row(name, answers):
    took = [1000 * each.took for each in answers]
    rate = len(answers) / (answers[-1].at - min(each.at - each.took for each in answers))
    cells = (len(answers), rate, median(took), *(quantiles(took, n=100)[at] for at in (94, 98)))
    return f"| {name} | {' | '.join(f'{cell:,.0f}' for cell in cells)} |"


def measure(options, cluster, folder, stack):
    url = cluster.new_database()
    print(f"Folding {options.facts:,} facts", file=sys.stderr)
    with ProcessPoolExecutor() as pool, tempfile.TemporaryDirectory(dir=folder) as cache:
        size = options.facts // options.bases
        seeding = [pool.submit(seed, url, number, size, Path(cache)) for number in range(options.bases)]
        bases = [each.result() for each in seeding]
    if options.pause:
        input("Press Enter when the machine is quiet.\n")
    replicas = [Replica(url, folder) for _ in range(2)]
    for replica in replicas:
        stack.callback(replica.kill)
    firsts = []
    for client in (Client([replica]) for replica in replicas):
        health(client, None)
        for base in bases:
            start = time.monotonic()
            client.recall(base, query=base.queries[0])
            firsts.append(time.monotonic() - start)
    with suppress(AttributeError):
        os.sync()  # Or a commit's flush would wait for all that seeding has left unwritten.
    print("Measuring", file=sys.stderr)
    step, seconds = mixed(bases, count()), options.seconds
    bare = drive(replicas, options.clients, 5, health)
    steady = drive(replicas, options.clients, seconds, step)
    balanced = drive(replicas, options.clients, seconds, step, least_busy=True)
    broken = drive(replicas, options.clients, seconds, step, lambda: break_things(replicas, cluster, seconds))
    writes = [each for each in steady + balanced + broken if each.mark]
    lost, doubled = lost_and_doubled(url, replicas, writes)
    won = races_won_by_one(replicas, bases[0])
    print("| Run | Requests | A second | Median, ms | 95th percentile | 99th |\n|---|---|---|---|---|---|")
    print(row("`/healthz` alone", bare), row("Replicas in turn", steady), sep="\n")
    print(row("Of those, the writes", [each for each in steady if each.mark]))
    print(row("The less busy replica", balanced), row("In turn, with faults", broken), sep="\n")
    print(row("Its last tenth", [each for each in broken if each.at > broken[-1].at - seconds / 10]))
    silence = max(later.at - earlier.at for earlier, later in pairwise(broken))
    print(f"\nTried again: {sum(each.tries > 1 for each in steady):,} steady,", end=" ")
    print(f"{sum(each.tries > 1 for each in broken):,} with faults. Longest with no answer: {silence:.1f} s,", end=" ")
    print(f"of which the database was stopped for {0.05 * seconds:.1f} s.")
    print(f"Acknowledged writes: {len(writes):,}; lost {lost}; doubled {doubled}.")
    print(f"Races that left one current fact: {won} of {RACES}.")
    print(f"A base's first answer from an empty cache: median {1000 * median(firsts):,.0f} ms.")
    with suppress(OSError):
        print(f"A replica's memory at the end: {max(each.megabytes() for each in replicas):,.0f} MB.")
    return bool(lost or doubled or won < RACES)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("bases", 100), ("facts", 1_000_000), ("clients", 32), ("seconds", 60)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--pause", action="store_true", help="wait for Enter between seeding and measuring")
    options = parser.parse_args()
    programs, why_not = find_programs()
    if not programs:
        sys.exit(f"This needs PostgreSQL: {why_not}.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tenure-benchmark-")))
        os.environ.update(TENURE_HOME=str(folder / "home"), TENURE_MODEL="none")
        cluster = Postgres(programs)
        stack.callback(cluster.remove)
        sys.exit(measure(options, cluster, folder, stack))


if __name__ == "__main__":
    main()
