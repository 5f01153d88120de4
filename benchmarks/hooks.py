"""Time each hook against F, the time of `python -c "import sqlite3, json"`, on a copy of a project.

Usage: python benchmarks/hooks.py PROJECT [--runs N] [--cpu]

The copy gets 200 facts and a session of 100 turns. Each run of a hook is followed by a run of F, and the medians are
compared. A hook that fails, or that does not give the answer that it should, ends the benchmark.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

from scratch import Scratch, copy_of, print_table, progress, tenure_program

RECORDS, ANSWERS, EDITS = 2, 10, 20
GIT_SECONDS = 0.5
HELPERS = "def old_helper():\n    return 1\n\n\ndef new_helper():\n    return 2\n"
FACTS = """
import sys
from tenure import Tenure
tenure = Tenure(".")
tenure.remember("old_helper is deprecated, use new_helper")
tenure.remember("We moved from requests to httpx because of HTTP/2")
tenure.remember("ModuleNotFoundError: No module named 'yaml' means that the extras are missing", kind="fix")
kinds = ["convention", "decision", "note", "rejected", "fix"]
for number, path in enumerate(sys.argv[1:]):
    tenure.remember(f"Part {number} keeps its own ledger{number}", kind=kinds[number % 5], about=[path])
"""
FINDING = "The root cause is that refunds are rounded twice."


class Bench:
    def __init__(self, scratch: Scratch, runs: int, by_cpu: bool) -> None:
        self.scratch = scratch
        self.runs = runs
        self.by_cpu = by_cpu
        self.program = str(Path(tenure_program()).with_stem("tenure-hook"))
        self.transcript = scratch.home / "transcript.jsonl"
        self.numbers = count()
        self.rows = [["Hook", "Median, ms", "F, ms", "Ratio", "Target"]]

    def timed(self, command: list[str], content: str = "") -> tuple[float, str]:
        environment = {name: value for name, value in self.scratch.environment.items() if "_PROJECT_DIR" not in name}
        started = self.clock()
        done = subprocess.run(
            command, input=content, cwd=self.scratch.root, env=environment, capture_output=True, text=True, check=True
        )
        return self.clock() - started, done.stdout

    def clock(self) -> float:
        if not self.by_cpu:
            return time.perf_counter()
        import resource

        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def hook(self, event: str, expected: str = "", **fields: object) -> float:
        own = {} if "session_id" in fields else {"session_id": "long", "transcript_path": str(self.transcript)}
        payload = {"cwd": str(self.scratch.root), **own}
        seconds, answer = self.timed([self.program, "claude", event], json.dumps(payload | fields))
        if expected not in answer or (not expected and json.loads(answer)):
            sys.exit(f"{event} should have answered {expected!r}, and gave: {answer}")
        return seconds

    def tool(self, name: str, expected: str = "", response: object = "", **arguments: str) -> float:
        return self.hook("after-tool", expected, tool_name=name, tool_input=arguments, tool_response=response)

    def talk(self, number: int) -> None:
        """One turn of the transcript: about 20 KB, most of it a tool's result."""
        said = FINDING if number == 20 else f"I found that `part_{number}` reads its settings only once."
        result = [{"type": "tool_result", "content": "x = 1\n" * 3000}]
        turns = [("user", f"Look at part {number}, and keep its tests passing."), ("user", result), ("assistant", said)]
        with self.transcript.open("a", encoding="utf-8") as file:
            for role, content in turns:
                file.write(json.dumps({"type": role, "message": {"role": role, "content": content}}) + "\n")

    def row(self, name: str, target: float | None, once: Callable[[int], float]) -> None:
        progress(name)
        once(next(self.numbers))
        pairs = [
            (once(next(self.numbers)), self.timed([sys.executable, "-c", "import sqlite3, json"])[0])
            for _ in range(self.runs)
        ]
        own, floor = (statistics.median(each) for each in zip(*pairs, strict=True))
        wanted = f"{target}" if target else f"{GIT_SECONDS * 1000:.0f} ms"
        self.rows.append([name, f"{own * 1000:.0f}", f"{floor * 1000:.0f}", f"{own / floor:.1f}", wanted])


def measure(bench: Bench, edited: Path) -> None:
    root, path, original = bench.scratch.root, str(edited), edited.read_text(encoding="utf-8")

    def edit(text: str, expected: str = "") -> float:
        # Clients write a new file and rename it, so the folder changes too, and git must list the files again.
        draft = edited.with_suffix(".draft")
        draft.write_text(f"{original}\n\n{text}", encoding="utf-8")
        draft.replace(edited)
        return bench.tool("Edit", expected, file_path=path)

    def compact(number: int) -> float:
        for turn in range(10):
            bench.talk(1000 + 10 * number + turn)
        return bench.hook("pre-compact", trigger="auto")

    def end(number: int) -> float:
        bench.hook("prompt", session_id=f"short{number}", prompt=f"From now on, always keep ledger{number} in cents.")
        return bench.hook("session-end", "proposed", session_id=f"short{number}")

    def start(number: int, after_death: bool = False) -> float:
        if after_death:
            bench.hook("prompt", session_id=f"dead{number}", prompt=f"From now on, never round ledger{number}.")
            edited.write_text(f"{original}\n\nCHANGED = {number}\n", encoding="utf-8")
        return bench.hook("session-start", "Facts in force", session_id=f"new{number}")

    def commit(number: int) -> float:
        edited.write_text(f"{original}\n\nCOMMITTED = {number}\n", encoding="utf-8")
        bench.scratch.commit()
        return bench.timed([bench.program, "git", "post-commit"])[0]

    def uses(number: int) -> str:
        return "from helpers import old_helper\n" + "old_helper()\n" * (number + 1)

    passed = {"stdout": "test_part ... ok\n" * 500, "stderr": ""}
    failed = {"stdout": "ModuleNotFoundError: No module named 'yaml'", "exit_code": 1}
    reply = "I found that the settings are read once, because of the cache. Nothing else needed a change. " * 5
    for number in range(100):
        bench.talk(number)
    bench.hook("session-start", "Facts in force", source="startup")
    bench.row("Records a file that was read", RECORDS, lambda _: bench.tool("Read", response=original, file_path=path))
    bench.row("Records a command", RECORDS, lambda n: bench.tool("Bash", "", passed, command=f"make test{n} | tail"))
    bench.row("Records a question", RECORDS, lambda n: bench.hook("prompt", prompt=f"Why does part {n} fail?"))
    bench.row("Records the end of a turn", RECORDS, lambda n: bench.hook("stop", last_assistant_message=f"{n} {reply}"))
    bench.row("A request with nothing against it", ANSWERS, lambda n: bench.hook("prompt", prompt=f"Add column {n}"))
    bench.row("Warns of a proposal", ANSWERS, lambda n: bench.hook("prompt", "httpx", prompt=f"Use requests for {n}"))
    bench.row("Offers a fix", ANSWERS, lambda n: bench.tool("Bash", "extras", failed, command=f"python run{n}.py"))
    bench.row("Checkpoints ten more turns", ANSWERS, compact)
    bench.row("Restores after a compaction", ANSWERS, lambda _: bench.hook("session-start", FINDING, source="compact"))
    bench.row("Starts a session", ANSWERS, start)
    bench.row("Starts after an edit, and finishes a dead session", ANSWERS, lambda n: start(n, after_death=True))
    bench.row("Ends a session, and proposes a fact", ANSWERS, end)
    edit("", "ledger0")
    bench.row("After a harmless edit", EDITS, lambda n: edit(f"def added():\n    return {n}\n"))
    first = next(bench.numbers)
    bench.row("After an edit that draws a warning", EDITS, lambda n: edit(uses(n - first), "new_helper"))
    bench.row("Git's post-commit", None, commit)
    if (log := root / ".git" / "tenure" / "hooks.log").exists():
        sys.exit(log.read_text(encoding="utf-8"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path, help="an unpacked Python project, such as Django")
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a machine that is busy")
    options = parser.parse_args()
    with copy_of(options.project) as scratch:
        (scratch.root / "helpers.py").write_text(HELPERS, encoding="utf-8")
        scratch.commit()
        sources = [path for path in scratch.run("git", "ls-files", "*.py").splitlines() if "test" not in path]
        # The file that is edited is larger than nine in ten.
        sources.sort(key=lambda path: os.path.getsize(scratch.root / path))
        chosen = sources[: len(sources) * 9 // 10 + 1][::-1][:197]
        progress(f"Indexing, learning and remembering. The edits are to {chosen[0]}.")
        scratch.run(tenure_program(), "learn")
        scratch.run(sys.executable, "-c", FACTS, *chosen)
        bench = Bench(scratch, options.runs, options.cpu)
        measure(bench, scratch.root / chosen[0])
        print_table(*bench.rows)


if __name__ == "__main__":
    main()
