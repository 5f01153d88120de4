"""Work on one project from several processes at once, for a long time, and check that nothing is lost or wrong.

Usage: python benchmarks/soak.py [--minutes N] [--seed N] [--share FRACTION] [--sabotage CHECK]

Edits, commits, switches, rebases, hooks, writes, queries and killed commands come in bursts, with rests that keep the
load to a share of one core. The seed fixes what each does, but not how they interleave. It needs a POSIX system.

  lost       a write that was acknowledged is missing, in either working tree
  doubled    a write is there twice
  graph      at a quiet point, the graph or the MCP server's view of it differs from a rebuild
  facts      likewise the facts, written and learned
  growth     the MCP server's memory, files or threads grow between the second quarter of the run and the last
  process    a process is left behind
  traceback  a command, a hook or the server crashed
  failure    a command of Tenure's or git's failed or hung

--sabotage does the damage that one check looks for, to show that it can fail.
"""

import argparse
import json
import os
import shutil
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from random import Random

import psutil
import soak_actors as actors
from scratch import Scratch, print_table, progress
from soak_actors import Server, Soak

CHECKS = ("lost", "doubled", "graph", "facts", "growth", "process", "traceback", "failure")
_BURSTS_BETWEEN_CHECKS = 8
_ALLOWED_GROWTH = {"MB": 5, "open files": 2, "threads": 2}
_LEAKING_SERVER = """
import tenure.cli, tenure.mcp.calls as calls
kept, execute = [], calls.execute
calls.execute = lambda *arguments: kept.append(b"x" * 1_000_000) or execute(*arguments)
tenure.cli.main()
"""
_CRASHING_COMMAND = "import tenure.cli, tenure.cli.commands as c; c.execute = None; tenure.cli.main()"


def set_up(soak: Soak, random: Random) -> None:
    settings = "[user]\nname = soak\nemail = soak@example.invalid\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    (soak.scratch.home / ".gitconfig").write_text(settings)
    for folder, suffix, front in (("shop", "py", "__init__"), ("web", "ts", "index")):
        (soak.scratch.root / folder).mkdir(parents=True)
        (soak.scratch.root / folder / f"{front}.{suffix}").touch()
        for number in range(actors.MODULES):
            (soak.scratch.root / folder / f"m{number}.{suffix}").write_text(actors.module(random, number, suffix))
    soak.run("git", "init", "--quiet", "--initial-branch=main")
    soak.run(soak.tenure, "init", "--yes", "--no-embed", "--client=claude")
    soak.run("git", "add", "--all")
    soak.run("git", "commit", "--quiet", "--message", "Start")
    soak.run("git", "commit", "--quiet", "--allow-empty", "--message", "Give the branches a commit to amend")
    for branch in actors.BRANCHES:
        soak.run("git", "switch", "--quiet", "--create", branch)
    soak.run("git", "worktree", "add", "--quiet", str(soak.worktree), "main")


def check_writes(soak: Soak) -> None:
    for folder in (soak.scratch.root, soak.worktree):
        events = soak.lines("export", "events", cwd=folder)
        written = Counter(each["text"] for each in events if each["type"] == "remember" and "origin" not in each)
        written.update(each["fact"] for each in events if each["type"] == "retract")
        folded = {each["text"] for each in soak.lines("export", "facts", cwd=folder)}
        lost = [each for each in soak.acknowledged + soak.retracted if each not in written]
        if lost := lost or [text for text in soak.acknowledged if text not in folded]:
            soak.fault("lost", f"{len(lost)} in {folder.name}, such as {lost[0]}")
        if doubled := [each for each, times in written.items() if times > 1]:
            soak.fault("doubled", f"{len(doubled)} in {folder.name}, such as {doubled[0]}")


def check_against_a_rebuild(soak: Soak, server: Server) -> None:
    """The copy has the working tree, git's history and the log, but nothing that Tenure derived."""
    root, copy = soak.scratch.root, soak.scratch.root.with_name("rebuilt")
    shutil.copytree(root, copy, ignore=shutil.ignore_patterns("tenure", "worktrees"))
    shutil.copytree(root / ".claude", copy / ".claude", dirs_exist_ok=True)
    (copy / ".git" / "tenure").mkdir()
    for file in (root / ".git" / "tenure").glob("memory.db*"):
        shutil.copy(file, copy / ".git" / "tenure")
    for check, export in (("graph", ("graph", "--guesses")), ("facts", ("facts",))):
        kept, rebuilt = (soak.lines("export", *export, cwd=folder) for folder in (root, copy))
        if kept != rebuilt or not rebuilt:
            only = (
                [each for each in kept if each not in rebuilt][:1],
                [each for each in rebuilt if each not in kept][:1],
            )
            soak.fault(check, f"{len(kept)} kept, {len(rebuilt)} rebuilt. Only kept, only rebuilt: {only}")
    name = min((root / "shop").glob("m*.py")).relative_to(root).as_posix()
    [served] = server.call(("traverse", {"name": name, "direction": "in"}))
    if f"{served}\n" != (rebuilt := soak.run(soak.tenure, "traverse", name, "--direction=in", cwd=copy)):
        soak.fault("graph", f"The server says:\n{served}\nA rebuild says:\n{rebuilt}")
    shutil.rmtree(copy)


def check_processes(soak: Soak, server: Server) -> None:
    """Whatever Tenure or git starts works in the scratch folder, even once its parent has gone."""
    folder = soak.scratch.root.parent
    found = [
        process
        for process in psutil.process_iter(["cwd"])
        if Path(process.info["cwd"] or "/").is_relative_to(folder) and process.pid != server.process.pid
    ]
    # What a killed command started ends when it finds its pipe closed.
    for process in psutil.wait_procs(found, timeout=5)[1]:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                soak.fault("process", f"{process.pid}: {' '.join(process.cmdline())}")
    if server.process.poll() is None and (children := psutil.Process(server.process.pid).children()):
        soak.fault("process", f"The idle server has children: {children}")


def check_hook_log(soak: Soak) -> None:
    log = soak.scratch.root / ".git" / "tenure" / "hooks.log"
    text = log.read_text() if log.exists() else ""
    log.unlink(missing_ok=True)
    # On a busy machine a hook runs out of time, and answers with what it has.
    soak.done["hook out of time"] += text.count("Gave up")
    others = "\n".join(line for line in text.splitlines() if "Gave up" not in line)
    if others and not soak.look_for_crash("hooks.log", others):
        soak.fault("failure", f"hooks.log: {others}")


def check_growth(soak: Soak, samples: list[tuple[float, ...]]) -> None:
    quarter = max(len(samples) // 4, 1)
    for (unit, allowed), values in zip(_ALLOWED_GROWTH.items(), zip(*samples, strict=True), strict=True):
        early, late = statistics.median(values[quarter : 2 * quarter] or values), statistics.median(values[-quarter:])
        print(f"MCP server, {unit}: {early:.1f} in the second quarter, {late:.1f} in the last")
        if late > early + allowed:
            soak.fault("growth", f"{unit}: from {early:.1f} to {late:.1f}")


def sabotage(soak: Soak, check: str | None) -> None:
    own = soak.scratch.root / ".git" / "tenure"
    if check == "lost":
        for file in [*own.glob("memory.db*"), *(soak.scratch.root / ".tenure" / "memory").glob("*.json")]:
            file.unlink()
    elif check == "doubled":
        event = next(each for each in soak.lines("export", "events") if each.get("text") in soak.acknowledged)
        soak.run(soak.tenure, "import", "-", given=json.dumps(event | {"id": "again"}))
    elif check in ("graph", "facts"):
        soak.lines("export", check)
        name, statement = ("index", "DELETE FROM edges") if check == "graph" else ("facts", "DELETE FROM facts")
        with closing(sqlite3.connect(own / f"{name}.db")) as database, database:
            database.execute(statement)
    elif check == "process":
        soak.run("sh", "-c", "sleep 20 >/dev/null 2>&1 &")
    elif check == "traceback":
        soak.run(sys.executable, "-c", _CRASHING_COMMAND, "brief")
    elif check == "failure":
        soak.run(soak.tenure, "retract", "nothing")


def work(soak: Soak, server: Server, options: argparse.Namespace) -> None:
    cast = (actors.edit, actors.git, actors.write, actors.write, actors.ask, actors.hook, actors.die, server.act)
    randoms = [Random(f"{options.seed} {number}") for number in range(len(cast))]
    watched, samples, started = psutil.Process(server.process.pid), [], time.monotonic()

    def play(actor, random: Random) -> list[str]:
        done = []
        for _ in range(6 if actor is actors.edit else random.randint(1, 2)):
            time.sleep(random.uniform(0, 0.4))
            done.append(actor(soak, random))
        return done

    def spent() -> float:
        return sum(os.times()[:4]) + sum(watched.cpu_times()[:4])

    is_over, reported, before = False, 0, spent()
    while not is_over:
        with ThreadPoolExecutor(len(cast)) as pool:
            soak.done.update(action for actions in pool.map(play, cast, randoms) for action in actions)
        samples.append((watched.memory_info().rss / 1e6, watched.num_fds(), watched.num_threads()))
        is_over = time.monotonic() - started > options.minutes * 60
        if is_over:
            sabotage(soak, options.sabotage)
        if is_over or len(samples) % _BURSTS_BETWEEN_CHECKS == 0:
            check_processes(soak, server)
            check_against_a_rebuild(soak, server)
            check_writes(soak)
            check_hook_log(soak)
            soak.done["quiet point"] += 1
            minutes = (time.monotonic() - started) / 60
            progress(f"{minutes:.1f} minutes: {len(soak.acknowledged)} writes, server at {samples[-1][0]:.1f} MB")
        for check, detail in soak.faults[reported:]:
            progress(f"{check}: {detail}")
        reported = len(soak.faults)
        time.sleep(0 if is_over else max(0, (spent() - before) / options.share - (time.monotonic() - started)))
    check_growth(soak, samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--share", type=float, default=0.25, help="of one core")
    parser.add_argument("--sabotage", choices=CHECKS)
    options = parser.parse_args()
    os.nice(5)
    folder = Path(tempfile.mkdtemp(prefix="tenure-soak-")).resolve()
    (folder / "home").mkdir()
    soak = Soak(Scratch(folder / "project", folder / "home"))
    set_up(soak, Random(options.seed))
    program = [sys.executable, "-c", _LEAKING_SERVER] if options.sabotage == "growth" else [soak.tenure]
    with closing(Server(soak, [*program, "mcp"])) as server:
        work(soak, server, options)
    check_processes(soak, server)
    soak.done["write acknowledged"] = len(soak.acknowledged) + len(soak.retracted)
    print_table(["Done", "Times"], *([name, f"{times:,}"] for name, times in sorted(soak.done.items())))
    faults = Counter(check for check, _ in soak.faults)
    print_table(["Check", "Faults"], *([check, str(faults[check])] for check in CHECKS))
    if faults:
        sys.exit(f"The project is kept in {folder}.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
