"""Find the inputs on which a parser's time grows faster than their size.

Usage: python benchmarks/growth.py [PARSER]... [--size CHARACTERS]

Each parser's sample (tests/fuzz/) gets a long run of one piece, at each of many places. The pieces are common
delimiters, and those that make the parser's own regular expressions backtrack. Whatever is slow is tried again at four
times the size, where linear time is 4 times as long and quadratic time 16. It needs a POSIX system.
"""

import argparse
import cProfile
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

from pumps import Pump, cost, slowest_pumps
from scratch import print_table, progress

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from fuzz.mutations import mutated
from fuzz.parsers import PARSERS

_PIECES = (*"\n a1([{<`\"'*-#.\\/|>:@", "a ", "a.", "a\n", "- a\n", "# a\n", "<a>", "/*", "<!--", "(a) ", "a, ", "`a` ")
_PLACES = 4
_SLOW = 4e-6
"""Seconds for a character."""
_WORST_RATIO = 9
_PATIENCE = 2


def run(parser, text: str) -> None:
    with suppress(Exception):  # what it may raise is the tests' business
        parser(text)


def expressions_of(parser, sample: str) -> dict[tuple[re.Pattern, str], None]:
    """The regular expressions that it uses, each with its method."""
    used, random = {}, Random(1)

    def watch(frame, event: str, called) -> None:
        if event == "c_call" and isinstance(pattern := getattr(called, "__self__", None), re.Pattern):
            used[pattern, called.__name__] = None

    sys.setprofile(watch)
    for text in (sample, *(mutated(sample, random)[:2000] for _ in range(20))):
        run(parser, text)
    sys.setprofile(None)
    return used


@cache
def pumps_of(pattern: re.Pattern, method: str) -> list[Pump]:
    if isinstance(pattern.pattern, bytes):
        pattern = re.compile(pattern.pattern.decode("latin-1"), pattern.flags)
    return [pump for _, pump in slowest_pumps(pattern, method)[:2]]


def is_the_grammars(parser, text: str) -> bool:
    """Whether most of the time is tree-sitter's, which has a budget of its own."""
    with cProfile.Profile() as profile:
        cost(lambda: run(parser, text), _PATIENCE)
    times = {str(entry.code): entry.totaltime for entry in profile.getstats()}
    return 2 * sum(seconds for name, seconds in times.items() if "tree_sitter.Parser" in name) > max(times.values())


def worst_growth(name: str, size: int) -> tuple[int, list[list[str]]]:
    """The number of inputs tried, and a row for each piece that is too slow."""
    parser, sample = PARSERS[name]
    run(parser, sample)
    random, gaps = Random(name), [0, *(found.start() for found in re.finditer(r"\W|$|(?<=\W)", sample))]
    aimed = dict.fromkeys(pump for used in expressions_of(parser, sample) for pump in pumps_of(*used))
    tried, rows = 0, []
    for pump in [*aimed, *(Pump("", piece) for piece in _PIECES)]:
        for at in [0, *random.sample(gaps, min(len(gaps), _PLACES * (8 if pump in aimed else 1)))]:

            def seconds(size: int, pump: Pump = pump, at: int = at) -> float:
                text = sample[:at] + pump.text(size) + sample[at:]
                return cost(lambda: run(parser, text), _PATIENCE)

            tried += 1
            if (small := seconds(size)) < size * _SLOW:
                continue
            if is_the_grammars(parser, sample[:at] + pump.text(2 * size) + sample[at:]):
                break
            large = small if small > _PATIENCE * 0.9 else seconds(4 * size)
            # Once more, in case the machine was busy.
            if large > _PATIENCE * 0.9 or (large / small > _WORST_RATIO and seconds(4 * size) / small > _WORST_RATIO):
                place = ascii(sample[max(at - 20, 0) : at])
                rows.append([name, ascii(tuple(pump))[:60], place, f"{small:.2f}", f"{large:.2f}"])
                progress("  ".join(rows[-1]))
                break
    return tried, rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parsers", nargs="*", metavar="PARSER", help=f"of: {', '.join(PARSERS)}")
    parser.add_argument("--size", type=int, default=6_000)
    options = parser.parse_args()
    results = [worst_growth(name, options.size) for name in options.parsers or PARSERS]
    rows = [row for _, found in results for row in found]
    print(f"{len(results)} parsers, {sum(tried for tried, _ in results):,} inputs, {len(rows)} faster than linear.")
    if rows:
        print_table(["Parser", "Start, piece, end", "After", "Seconds", f"At 4 times, up to {_PATIENCE}"], *rows)
        sys.exit(1)


if __name__ == "__main__":
    main()
