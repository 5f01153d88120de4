"""The limits of docs/limits.md, each with a way to make an input of any size.

Inputs are written piece by piece: a process counts the memory of the one that started it as its own.
"""

import json
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from scratch import Scratch, tenure_program

Prepare = Callable[[Scratch, int], list[str]]
"""Makes the input, and gives the arguments of the command that reads it."""

_SENTENCE = "The ledger keeps its totals in cents, and rounds each of them once. "
_EVENT = {"format": 1, "id": "event", "type": "remember", "recorded_at": "2024-01-01", "kind": "note", "text": "Cents"}
_WORD = '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>'


class Limit(NamedTuple):
    name: str
    size: int
    prepare: Prepare
    refusal: str
    """Words that are printed past the limit, and not at it."""
    is_large: bool = False
    step: int = 1


def _prose(size: int) -> str:
    return (_SENTENCE * (size // len(_SENTENCE) + 1))[: size - 1] + "."


def _filled(size: int, piece: Callable[[int], str], start: str = "", end: str = "") -> Iterator[bytes]:
    """As many pieces as fit, and then line ends, up to exactly `size` bytes."""
    yield start.encode()
    left = size - len(start) - len(end)
    for text in map(piece, count()):
        if len(text) > left:
            break
        left -= len(text)
        yield text.encode()
    yield end.encode() + b"\n" * left


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(pieces)


def _file(path: str, command: str, piece: Callable[[int], str], start: str = "", end: str = "") -> Prepare:
    def prepare(scratch: Scratch, size: int) -> list[str]:
        _write(scratch.root / path, _filled(size, piece, start, end))
        return command.split()

    return prepare


def _text(path: str, command: str, text: Callable[[int], str]) -> Prepare:
    def prepare(scratch: Scratch, size: int) -> list[str]:
        _write(scratch.root / path, [text(size).encode()])
        return command.split()

    return prepare


def _event(fields: Callable[[int], dict]) -> Prepare:
    return _text(".tenure/memory/event.json", "recall cents", lambda size: json.dumps(_EVENT | fields(size)))


def _many(flag: str, *command: str) -> Prepare:
    return lambda scratch, size: [*command, *(f"{flag}=part{number}" for number in range(size))]


def _commit_of_files(scratch: Scratch, size: int) -> list[str]:
    for number in range(size):
        _write(scratch.root / f"parts/p{number}.py", [b"def part%d(): ...\n" % number])
    scratch.commit()
    return ["learn"]


def _commit_of_bytes(scratch: Scratch, size: int) -> list[str]:
    for number, start in enumerate(range(0, size, 1_500_000)):
        _write(
            scratch.root / f"{number}.dat", _filled(min(size - start, 1_500_000), f"{number} {{}} {_SENTENCE}\n".format)
        )
    scratch.commit()
    return ["learn"]


def _pdf(scratch: Scratch, size: int) -> list[str]:
    page = "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 3 0 R/Resources<</Font<</F 4 0 R>>>>>>"
    words = f"BT /F 12 Tf 20 700 Td ({_SENTENCE}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {size}/Kids[{' '.join(f'{5 + number} 0 R' for number in range(size))}]>>",
        f"<</Length {len(words)}>>\nstream\n{words}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        *[page] * size,
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    _write(scratch.home / "a.pdf", [f"%PDF-1.4\n{body}trailer <</Root 1 0 R>>\n%%EOF".encode()])
    return ["ingest", str(scratch.home / "a.pdf")]


def _archive(name: str, members: Callable[[int], Iterable[tuple[str, Iterable[bytes]]]]) -> Prepare:
    def prepare(scratch: Scratch, size: int) -> list[str]:
        with zipfile.ZipFile(scratch.home / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for member, pieces in members(size):
                with archive.open(member, "w") as file:
                    file.writelines(pieces)
        return ["ingest", str(scratch.home / name)]

    return prepare


def _word(size: int) -> Iterator[tuple[str, Iterable[bytes]]]:
    paragraph = f"<w:p><w:r><w:t>{{}} {_SENTENCE * 10}</w:t></w:r></w:p>"
    yield "word/document.xml", _filled(size, paragraph.format, _WORD, "</w:body></w:document>")


def _slack(sizes: Iterable[int]) -> Iterator[tuple[str, Iterable[bytes]]]:
    """A day of each size, after a list of channels that takes two bytes."""

    def message(number: int) -> str:
        return json.dumps({"type": "message", "user": "U1", "ts": f"{1e9 + number}", "text": _SENTENCE * 10}) + ","

    yield "channels.json", [b"[]"]
    for number, size in enumerate(sizes):
        last = '{"type": "message", "user": "U1", "ts": "1.1", "text": "Cents"}]'
        yield f"c{number // 1000}/{1000 + number % 1000}-01-01.json", _filled(size, message, "[", last)


def _content(scratch: Scratch, size: int) -> list[str]:
    _write(scratch.home / "a.jsonl", _filled(size, _record))
    call = "tenure.Tenure('.').ingest(content=open(sys.argv[1]).read(), name='a.jsonl')"
    script = f"import sys, tenure\ntry: {call}\nexcept tenure.TenureError as error: sys.exit(str(error))"
    return [sys.executable, "-P", "-c", script, str(scratch.home / "a.jsonl")]


def _record(number: int) -> str:
    return json.dumps({"id": number, "title": f"Ledger {number}", "body": _SENTENCE * 100}) + "\n"


def _sandbox(scratch: Scratch, size: int) -> list[str]:
    for number in range(size):
        _write(scratch.home / f"sandbox/{number // 500}/{number}.dat", [b"1"])
    return ["adopt", str(scratch.home / "sandbox"), str(scratch.home / "adopted"), "--dry-run"]


def _payload(scratch: Scratch, size: int) -> list[str]:
    start = '{"session_id": "a", "tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": "'
    _write(scratch.home / "payload", _filled(size, lambda number: f"test {number} {_SENTENCE}\\n", start, '"}'))
    script = '"$0"-hook claude after-tool < "$1"; cat .git/tenure/hooks.log 2>/dev/null; true'
    return ["/bin/sh", "-c", script, tenure_program(), str(scratch.home / "payload")]


def _function(number: int) -> str:
    return f"def part{number}(value):\n    return part{number // 2}(value) + {number}\n\n\n"


def _imported(number: int) -> str:
    return json.dumps(_EVENT | {"id": f"event-{number}", "text": f"Ledger{number} {_SENTENCE * 5}"}) + "\n"


def _tokens(size: int) -> str:
    return ":root {\n" + "".join(f"  --gap-{number}: {number + 2}px;\n" for number in range(size)) + "}\n"


def _claims(size: int) -> str:
    return "".join(f"We decided to use engine{number} for ledger{number}.\n\n" for number in range(size))


_ALIAS = 'name{0} = ["other{0}"]\n'.format
_RULE = "- Always round `ledger{0}` once, as in shop/part{0}.py.\n".format
_SECTION = f"## Part {{}}\n\n{_SENTENCE * 10}\n\n".format
_OPEN_EVENT = json.dumps(_EVENT)[:-1] + ', "later": ['

LIMITS = (
    Limit("A fact's text", 10_000, lambda _, size: ["remember", _prose(size)], "the limit is 10,000"),
    Limit("A topic", 1_000, lambda _, size: ["remember", "Cents", "--topic", "a" * size], "the limit is 1,000"),
    Limit("A fact's list", 100, _many("--about", "remember", "Cents"), "the limit is 100"),
    Limit("A session's note", 10_000, lambda _, size: ["remember", "--session", _prose(size)], "10,000"),
    Limit("A snapshot's name", 100, lambda _, size: ["snapshot", "create", "a" * size], "100"),
    Limit("Any text, to recall", 100_000, lambda _, size: ["recall", _prose(size)], "at most 100,000"),
    Limit("Any text, to search", 100_000, lambda _, size: ["search", _prose(size)], "at most 100,000"),
    Limit("Any text, as a task", 100_000, lambda _, size: ["brief", "--task", _prose(size)], "at most 100,000"),
    Limit("Any list", 1_000, _many("--file", "brief"), "at most 1,000"),
    Limit(
        "An event file",
        1_000_000,
        _file(".tenure/memory/event.json", "recall cents", '"a{}",'.format, _OPEN_EVENT, "1]}"),
        "limit of 1,000,000",
    ),
    Limit("An event's ids", 1_000, _event(lambda size: {"saw": [f"fact{n}" for n in range(size)]}), "limit is 1,000"),
    Limit("An event's nesting", 8, _event(lambda size: {"later": json.loads("[" * size + "1" + "]" * size)}), "8 deep"),
    Limit("An import", 500_000_000, _file("../a.jsonl", "import ../a.jsonl", _imported), "limit of 500,000,000", True),
    Limit(
        "The project's settings", 100_000, _file(".tenure/config.toml", "recall a", _ALIAS, "[aliases]\n"), "100,000"
    ),
    Limit("The user's settings", 100_000, _file("../home/tenure/config.toml", "extract shop.py", _ALIAS), "100,000"),
    Limit(
        "A client's settings",
        1_000_000,
        _file(".mcp.json", "init --yes --no-embed", '"s{}": {{}},\n'.format, '{"mcpServers": {', '"last": {}}}'),
        "at most 1,000,000",
    ),
    Limit("A manifest", 1_000_000, _file("requirements.txt", "brief", "part{}>=1.0\n".format), "than 1,000,000"),
    Limit("A rule file, to learn", 200_000, _file("AGENTS.md", "learn", _RULE), "larger than 200 kB"),
    Limit("A rule file, to check", 200_000, _file("AGENTS.md", "doctor", _RULE), "larger than 200 kB"),
    Limit("Design tokens", 2_000, _text("a.css", "learn", _tokens), "first 2,000"),
    Limit("A source file", 2_000_000, _file("a.py", "index", _function), "larger than 2 MB"),
    Limit(
        "Nesting in source",
        200,
        _text("a.py", "index", lambda size: "f(" * (size - 5) + ")" * (size - 5)),
        "nest",
        step=10,
    ),
    Limit("Files in a commit", 2_000, _commit_of_files, "too large"),
    Limit("Bytes in a commit", 60_000_000, _commit_of_bytes, "too large"),
    Limit("A text to ingest", 20_000_000, _file("../a.md", "ingest ../a.md", _SECTION), "limit of 20 MB"),
    Limit("Another file to ingest", 200_000_000, _file("../a.jsonl", "ingest ../a.jsonl", _record), "200 MB", True),
    Limit("Content in a request", 50_000_000, _content, "50,000,000", True),
    Limit("A PDF's pages", 5_000, _pdf, "the limit is 5,000"),
    Limit("A DOCX, expanded", 200_000_000, _archive("a.docx", _word), "limit is 200 MB", True),
    Limit(
        "A Slack export, expanded",
        1_000_000_000,
        _archive("a.zip", lambda size: _slack(chain([size // 20] * 19, [size - size // 20 * 19 - 2]))),
        "limit is 1,000 MB",
        True,
    ),
    Limit(
        "A Slack export's files", 200_000, _archive("a.zip", lambda size: _slack([80] * (size - 1))), "200,000.", True
    ),
    Limit("Facts from one extract", 200, _text("a.md", "extract a.md", _claims), "more"),
    Limit("A sandbox's files", 50_000, _sandbox, "more than 50,000", True),
    Limit("A hook's payload", 50_000_000, _payload, "limit of 50", step=100),
)
