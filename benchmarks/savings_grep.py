"""The baseline of savings.py: an agent that has git grep, git log and a file reader, and sees only the question.

A script has no judgement, so it gets some help free of charge. It knows which of a question's words are rare, which
files and commits hold the most of them, and which function and class a line is in. It never pays for a search that
finds nothing. It reads windows, never whole files, and reads nothing where a name is unique.
"""

import re
import subprocess
import tempfile
from collections import Counter
from functools import cache, cached_property
from math import log
from pathlib import Path

from savings_score import Call, subject

from tenure.model.words import STOP_WORDS
from tenure.search.words import spoken, stem

MOST_LINES, MOST_COLUMNS = 250, 200
"""The cap on one search's output."""
AROUND_A_USE, MOST_USES_READ = 8, 8
BEST_FILES, LINES_FOR_WORDS, BEST_WINDOWS, AROUND_A_WORD = 5, 60, 3, 20
BEST_COMMITS = 3

_CODE = ("*.py", "*.go", "*.js")
_TESTS = (":(glob)**/test_*.py", "*_test.go")
_NOT_SOURCE = ("*/test*/*", "tests/*", "*_test.go", "*migrations/*", "*static/*", "docs/*", "*.min.js")
_SOURCE = (*_CODE, *(f":!{each}" for each in _NOT_SOURCE))
_DEFINITION = re.compile(r"\s*(?:async )?(?:def|class|function|func(?: \([^)]*\))?) (\w+)")
_HIT = re.compile(r"(?m)^([^:=\n]+):(\d+):(.*)$")
_IMPORT = re.compile(r"\s*(from |import |#|//|\w+,$)")

Hit = tuple[str, int, str]


class Grepper:
    """With `reads` false it is the leanest agent: the same searches, no reading and no orientation."""

    def __init__(self, root: Path, *, reads: bool) -> None:
        self._root, self._reads = root, reads
        self._calls: list[Call] = []

    def orient(self) -> list[Call]:
        if not self._reads:
            return []
        self._calls = []
        entries = {"/".join(path.split("/")[:2]) for path in self._git("ls-files").splitlines()}
        self._calls.append(Call("tree -L 2", _capped("\n".join(sorted(entries)))))
        self._read(min(each.name for each in self._root.glob("README.*")), 1, 40)
        return self._calls

    def answer(self, kind: str, question: str) -> list[Call]:
        self._calls = []
        getattr(self, f"_{kind}")(question)
        return self._calls

    def _callers(self, question: str) -> list[Hit]:
        """Grep for the name. If it has namesakes, read around the uses that may be of this one."""
        qualified, path = subject(question)
        owner, _, name = qualified.rpartition(".")
        hits = self._grep(rf"\b{name}\b", _SOURCE)
        uses = [hit for hit in hits if not _DEFINITION.match(hit[2]) and not _IMPORT.match(hit[2])]
        if sum(bool(_DEFINITION.match(text)) for _, _, text in hits) > 1:
            owner = (owner or Path(path).name.partition(".")[0]).lower()
            uses = [hit for hit in uses if owner in hit[2].lower()] or uses
            self._read_around(uses, AROUND_A_USE, MOST_USES_READ)
        return [hit for hit in uses if f"{name}(" in hit[2]] or uses

    def _breaks(self, question: str) -> None:
        """The callers, and then one grep for all of theirs. A plain word is sought only as a member or a call."""
        names = {scopes[0] for path, line, _ in self._callers(question) if (scopes := self._scopes(path, line))}
        patterns = [rf"\b{name}\b" if _is_distinct(name) else rf"\.{name}\b|\b{name}\(" for name in sorted(names)]
        if patterns:
            self._grep("|".join(patterns), _SOURCE)

    def _tests(self, question: str) -> None:
        """Tests that use the name, are named after it, its file or a caller, or use a caller or its class."""
        qualified, path = subject(question)
        name = qualified.rpartition(".")[2]
        self._run("grep", "-c", "-w", name, "--", *_TESTS)
        scopes = [self._scopes(each, line) for each, line, _ in self._callers(question)]
        callers = sorted({next(filter(_is_distinct, each), "") for each in scopes} - {""})
        stems = [name, Path(path).stem, *callers]
        self._run("ls-files", "--", *(f":(glob)**/*{each}*" for each in self._test_names(stems, Path(path).suffix)))
        classes = {each[-1] for each in scopes if len(each) > 1}
        if sought := sorted({*callers, *classes}):
            self._run("grep", "-c", "-w", "-E", "|".join(sought), "--", *_TESTS)
        if not any(call.request.startswith(("git grep -c", "git ls-files")) for call in self._calls):
            parts = self._test_names(list(spoken(name)), Path(path).suffix)
            self._run("ls-files", "--", *(f":(glob)**/*{each}*" for each in parts))

    @staticmethod
    def _test_names(stems: list[str], suffix: str) -> list[str]:
        if suffix == ".go":
            return [f"{each}*_test.go" for each in (*stems, *(each.rpartition("_")[0] for each in stems)) if each]
        return [f"test_*{each}" for each in stems]

    def _where(self, question: str) -> None:
        """Grep the files where the question's words lie closest for the rarest of them, and read the best windows."""
        words = _words(question)
        weight = _rarities(words, list(self._sources.values()))
        worth = {path: _best_window(weight, path, text) for path, text in self._sources.items()}
        files = sorted(worth, key=lambda path: (-worth[path], len(self._sources[path])))[:BEST_FILES]
        self._calls.append(Call(f"git grep -il --all-match -e {' -e '.join(words)}", "\n".join(files)))
        lines = [line for path in files for line in self._sources[path].split("\n")]
        sought: list[str] = []
        for word in sorted(weight, key=weight.get, reverse=True):
            found = sum(any(each in line for each in (*sought, word)) for line in lines)
            if not sought or found <= LINES_FOR_WORDS:
                sought.append(word)
        hits = self._grep("|".join(sought), files, "-i")

        def nearby(hit: Hit) -> float:
            window = self._sources[hit[0]].split("\n")[max(hit[1] - AROUND_A_USE, 0) : hit[1] + AROUND_A_USE]
            return _worth(weight, " ".join([hit[0].lower(), *window]))

        self._read_around(sorted(hits, key=nearby, reverse=True), AROUND_A_WORD, BEST_WINDOWS)

    _pattern = _where

    def _why(self, question: str) -> None:
        """The commits with the most of the question's words. For a name, also its uses and their commits."""
        words = _words(question)
        weight = _rarities(words, list(self._messages.values()))
        best = sorted(self._messages, key=lambda commit: -_worth(weight, self._messages[commit]))[:BEST_COMMITS]
        shown = self._git("show", "-s", "--format=%h %as %B", *best)
        self._calls.append(Call(f"git log -{BEST_COMMITS} -i --grep {' --grep '.join(words)}", _capped(shown)))
        for name in re.findall(r"`(\S+)`", question):
            hits = self._grep(rf"\b{re.escape(name)}\b", _SOURCE)
            self._read_around([hit for hit in hits if not _IMPORT.match(hit[2])], AROUND_A_USE, BEST_WINDOWS)
            if hits:
                self._run(
                    "log", f"-{BEST_COMMITS}", "--format=%h %as %s", f"-S{name}", "--", *sorted({h[0] for h in hits})
                )

    def _grep(self, pattern: str, paths: tuple[str, ...] | list[str], *flags: str) -> list[Hit]:
        """Each hit comes with the first line of the function that it is in."""
        reply = self._run("grep", "-n", "-p", "-P", *flags, pattern, "--", *paths)
        return [(path, int(line), text) for path, line, text in _HIT.findall(reply)]

    def _run(self, *arguments: str) -> str:
        reply = _capped(self._git(*arguments))
        if reply:
            # The filters are not charged for.
            self._calls.append(Call(" ".join(["git", *arguments[: arguments.index("--")]]), reply))
        return reply

    def _read_around(self, hits: list[Hit], margin: int, most: int) -> None:
        done: list[tuple[str, int]] = []
        for path, line, _ in hits if self._reads else ():
            if len(done) < most and not any(path == other and abs(line - at) <= margin for other, at in done):
                done.append((path, line))
                self._read(path, max(line - margin, 1), line + margin)

    def _read(self, path: str, first: int, last: int) -> None:
        shown = "\n".join(f"{number}\t{line}" for number, line in enumerate(self._lines(path)[first - 1 : last], first))
        self._calls.append(Call(f"read {path} {first} {last}", shown, (path, first, last)))

    def _scopes(self, path: str, line: int) -> list[str]:
        """The definitions around a line, innermost first, by indentation."""
        names, depth = [], MOST_COLUMNS
        for text in reversed(self._lines(path)[:line]):
            indent = len(text) - len(text.lstrip())
            if text.strip() and indent < depth and not text.lstrip().startswith(")"):
                depth = indent
                names += _DEFINITION.findall(text)[:1] if _DEFINITION.match(text) else []
        return names

    def _lines(self, path: str) -> list[str]:
        return (self._root / path).read_text(encoding="utf-8", errors="replace").split("\n")

    @cached_property
    def _sources(self) -> dict[str, str]:
        return {path: "\n".join(self._lines(path)).lower() for path in self._git("ls-files", *_SOURCE).splitlines()}

    @cached_property
    def _messages(self) -> dict[str, str]:
        entries = self._git("log", "-z", "--no-merges", "--format=%H %B").lower().split("\0")
        return {entry[:40]: entry[41:] for entry in entries if entry}

    def _git(self, *arguments: str) -> str:
        command = ["git", "-c", f"core.attributesFile={_attributes().name}/attributes", *arguments]
        done = subprocess.run(command, cwd=self._root, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode > 1:  # 1 is grep's "nothing found"
            raise SystemExit(f"`{' '.join(command)}` failed: {done.stderr}")
        return done.stdout


@cache
def _attributes() -> tempfile.TemporaryDirectory:
    """Without these, `git grep -p` names a method's class instead of the method."""
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, "attributes").write_text("*.py diff=python\n*.go diff=golang\n")
    return folder


def _capped(output: str) -> str:
    return "\n".join(line[:MOST_COLUMNS] for line in output.splitlines()[:MOST_LINES])


def _is_distinct(name: str) -> bool:
    return bool(re.search(r"[a-z]_[a-z]|[a-z][A-Z]", name))


def _words(question: str) -> list[str]:
    """Stems that are also the start of their word, so that `queries` finds `query`."""
    words = [word for word in re.findall(r"\w{3,}", question.lower()) if word not in STOP_WORDS]
    return list(dict.fromkeys(stem(word).removesuffix("i") if len(word) > 4 else stem(word) for word in words))


def _rarities(words: list[str], texts: list[str]) -> dict[str, float]:
    counts = Counter(word for text in texts for word in words if word in text)
    return {word: log(1 + len(texts) / count) for word, count in counts.items()}


def _worth(weight: dict[str, float], text: str) -> float:
    return sum(rarity for word, rarity in weight.items() if word in text)


def _best_window(weight: dict[str, float], path: str, text: str) -> float:
    lines = text.split("\n")
    windows = (lines[at : at + AROUND_A_WORD] for at in range(0, len(lines), AROUND_A_WORD // 2))
    return max(_worth(weight, " ".join([path.lower(), *window])) for window in windows)
