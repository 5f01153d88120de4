"""Turn migrations into lessons, each pointing to the end of its chain."""

import re
from collections.abc import Iterator, Mapping

from tenure.graph.parts import ASIDE
from tenure.languages import LANGUAGES
from tenure.learning import statements
from tenure.learning.commits import messages
from tenure.learning.migrations.helpers import helper_moves
from tenure.learning.migrations.ledger import Ledger, Move
from tenure.learning.migrations.packages import package_moves
from tenure.learning.source import Study
from tenure.model.facts import Evidence
from tenure.model.lessons import Lesson

_COMMITS_CITED = 3


def learn(study: Study) -> Iterator[Lesson]:
    notes = study.history.notes("migrations")
    for language in LANGUAGES:
        own = [(commit, note[language.name]) for commit, note in notes if language.name in note]
        if own and language.usage:
            ledger = Ledger(study, language, language.usage(), own)
            moves = {move.old: move for move in (*package_moves(ledger), *helper_moves(ledger))}
            for move in moves.values():
                chain = _chain(move, moves)
                if chain[-1].new not in (each.old for each in chain) and _is_live(chain[-1].new, ledger):
                    yield _lesson(chain)


def _chain(first: Move, moves: Mapping[str, Move]) -> list[Move]:
    chain = [first]
    while (move := moves.get(chain[-1].new)) and move not in chain and (move.is_sure or move.is_gone):
        chain.append(move)
    return chain


def _is_live(name: str, ledger: Ledger) -> bool:
    if "::" in name:
        return ledger.graph.symbol(name) is not None
    package = ledger.thing(f"{name} ").package
    if package in ledger.declared or ledger.usage.is_standard(package):
        return True
    was_chosen = package in ledger.declarations or package in ledger.imports
    return not was_chosen or not all(map(ASIDE.search, ledger.importers(package)))


def _lesson(chain: list[Move]) -> Lesson:
    move = chain[0]
    began = move.commits[0]
    later = "".join(f", and that by `{_spoken(each.new, each.old)}`" for each in chain[1:])
    old = f"{'The development dependency ' if move.is_tool else ''}`{move.old.rpartition('::')[2]}`"
    hashes = list(dict.fromkeys(commit.hash for commit in move.commits))[:_COMMITS_CITED]
    is_explained = _explains(began.subject, move)
    tickets = [each for each in messages.evidence(began) if each.type == "ticket" and is_explained]
    return Lesson(
        kind="deprecation",
        subject=move.old,
        text=f"{old} {'was' if move.is_gone else 'is being'} replaced by `{_spoken(move.new, move.old)}`{later}.",
        why=(messages.reason(began.body).text or began.subject) if is_explained else None,
        about=[move.old],
        replacement=chain[-1].new,
        evidence=[
            *(Evidence("commit", hash) for hash in hashes),
            *([Evidence("pr", began.pr)] if began.pr else []),
            *tickets,
        ],
        recorded_at=began.time,
        proposed=not all(each.is_sure for each in chain),
        background=move.is_gone and "::" in move.old,  # nobody can call it any more
    )


def _explains(subject: str, move: Move) -> bool:
    """A migration is often a small part of a release, or of a routine update."""
    words = [word for name in (move.old, move.new) for word in re.findall(r"\w{3,}", name.rpartition("::")[2])]
    return statements.replaces(subject) or statements.mentions(subject, words)


def _spoken(name: str, beside: str) -> str:
    bare = name.rpartition("::")[2]
    return name if bare == beside.rpartition("::")[2] else bare
