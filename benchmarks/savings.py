"""What Tenure saves an agent that is finding its way: tokens, calls and right answers, beside scripted grep and read.

    python benchmarks/savings.py FOLDER [--set first|fresh|third] [--work DIR] [--replies FILE]

This measures retrieval, not a live agent: each side has one fixed strategy for each kind of question, and no model
reads what comes back. savings_score.py has the scoring rule, and savings_grep.py the baseline.

FOLDER holds a clone of each repository that savings_repositories.json lists for the set, named OWNER+NAME. They are
only read. With --work, their work trees and vectors are kept there for the next run. Tenure has what `learn` and
`embed` give it, and no written fact.

The questions are model-labelled, from the code and its history, and were committed before either side ran. Symbols and
commits were taken from a seeded shuffle, passing over those with no clear answer; the patterns were chosen. Tests were
labelled by reading them, not by running them.

A token is four characters, of requests and replies alike. A session asks one repository's questions, and pays once
for its start: for Tenure the server's instructions, every tool's definition and the brief; for the baseline a
listing and the head of the README. The definitions of grep and read are not counted, since both agents would have
them.
"""

import argparse
import asyncio
import json
import os
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from mcp import Client, StdioServerParameters
from savings_grep import Grepper
from savings_score import KINDS, Call, Question, load, subject
from scratch import print_table, progress, run, tenure_program

REPOSITORIES = json.loads(Path(__file__).with_name("savings_repositories.json").read_bytes())
TENURE, READER, LEAN = SIDES = ("Tenure", "Grep and read", "Grep alone")


@dataclass(frozen=True)
class Session:
    side: str
    start: list[Call]
    answers: list[tuple[Question, list[Call]]]


def tool_calls(kind: str, question: str) -> list[tuple[str, dict[str, object]]]:
    """What the server's instructions and the tools' descriptions tell an agent to call."""
    if kind in ("where", "pattern", "why"):
        return [("search", {"query": question})]
    name, path = subject(question)
    if kind == "callers":
        return [("explore", {"name": f"{path}::{name}", "callers": True})]
    narrowed = {"depth": 2, "only": ["dependents"]} if kind == "breaks" else {"only": ["tests"]}
    return [("impact_analysis", {"names": [f"{path}::{name}"], **narrowed})]


async def ask_tenure(root: Path, questions: list[Question]) -> Session:
    server = StdioServerParameters(command=tenure_program(), args=["-C", str(root), "mcp"], env=dict(os.environ))
    async with Client(server) as client:

        async def call(tool: str, arguments: dict[str, object]) -> Call:
            result = await client.call_tool(tool, arguments)
            return Call(f"{tool} {json.dumps(arguments)}", "\n".join(part.text for part in result.content))

        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
            for tool in (await client.list_tools()).tools
        ]
        brief = await call("brief", {})
        # These come with the connection, so they cost tokens but no call.
        given = client.instructions + json.dumps(tools, separators=(",", ":"))
        answers = [(each, [await call(*made) for made in tool_calls(each.kind, each.question)]) for each in questions]
    return Session(TENURE, [Call(brief.request, f"{given}\n{brief.reply}")], answers)


def check_out(clone: Path, commit: str, root: Path) -> None:
    if not root.exists():
        if not clone.is_dir():
            sys.exit(f"{clone} is missing. It must be a clone that has the commit {commit}.")
        run("git", "clone", "--quiet", "--shared", "--no-checkout", clone.resolve(), root)
    run("git", "checkout", "--quiet", "--detach", commit, cwd=root)


def ask_all(folder: Path, chosen: str, work: Path) -> list[Session]:
    sessions = []
    for name, (origin, commit) in REPOSITORIES[chosen].items():
        progress(name)
        root = (work / name).resolve()
        check_out(folder / origin.replace("/", "+"), commit, root)
        questions = [each for each in load(chosen) if each.repository == name]
        for command in ("learn", "embed"):
            run(tenure_program(), "-C", root, command)
        sessions.append(asyncio.run(ask_tenure(root, questions)))
        for side in (READER, LEAN):
            agent = Grepper(root, reads=side == READER)
            answers = [(each, agent.answer(each.kind, each.question)) for each in questions]
            sessions.append(Session(side, agent.orient(), answers))
    return sessions


def tokens(calls: Iterable[Call]) -> int:
    return sum(call.characters for call in calls) // 4


def row(title: str, sessions: list[Session], kinds: Iterable[str], starts: str = "") -> list[str]:
    """`starts` says how often the start is paid for: "once" a session, for "each" question, or not at all."""
    cells, spent = [title], {}
    for side in SIDES:
        ours = [session for session in sessions if session.side == side]
        answers = [pair for session in ours for pair in session.answers if pair[0].kind in kinds]
        calls = [call for _, made in answers for call in made]
        for session in ours:
            calls += session.start * {"": 0, "once": 1, "each": len(session.answers)}[starts]
        spent[side] = tokens(calls)
        right = sum(not question.missed(made) for question, made in answers)
        cells.append(f"{spent[side]:,} / {len(calls)} / {right} of {len(answers)}")
    return [*cells, *(f"{spent[TENURE] / spent[side] - 1:+.1%}" for side in (READER, LEAN))]


def report(sessions: list[Session]) -> None:
    print_table(
        ["Tokens / calls / right", *SIDES, "Tokens against grep and read", "Against grep alone"],
        *(row(kind, sessions, [kind]) for kind in KINDS),
        row("Answers alone", sessions, KINDS),
        row("A session for each repository", sessions, KINDS, "once"),
        row("A session for each question", sessions, KINDS, "each"),
    )
    for side in SIDES:
        answers = [pair for session in sessions if session.side == side for pair in session.answers]
        print(f"\n{side}: {sum(question.wrong_items(made) for question, made in answers)} wrong items. Missed:")
        for question, made in answers:
            if missed := question.missed(made):
                print(f"  {question.repository}: {question.question} {', '.join(missed[:3])}")


def transcript(sessions: list[Session]) -> str:
    parts = []
    for session in sessions:
        for title, calls in [("start", session.start), *((each.question, made) for each, made in session.answers)]:
            parts.append(f"## {session.side}: {title} ({tokens(calls)} tokens)")
            parts += [f"> {call.request}\n{call.reply}" for call in calls]
    return "\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", choices=list(REPOSITORIES), default="first", help="which questions to ask")
    parser.add_argument("--work", type=Path, metavar="DIR", help="keep the work trees and their vectors here")
    parser.add_argument("--replies", type=Path, metavar="FILE", help="write every request and reply here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tenure-benchmark-") as scratch:
        sessions = ask_all(arguments.folder, arguments.set, arguments.work or Path(scratch))
    report(sessions)
    if arguments.replies:
        arguments.replies.write_text(transcript(sessions), encoding="utf-8")


if __name__ == "__main__":
    main()
