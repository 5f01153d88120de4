"""Read the commits that a clone has not read yet, and work out which of the read ones HEAD reaches."""

import json
from array import array
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from tenure.learning.source import SLIGHT, ReadBlob, Source
from tenure.model.history import Commit
from tenure.model.nouns import counted
from tenure.model.progress import Progress
from tenure.model.secrets import redact
from tenure.repo.history_diffs import Diff, read_diffs
from tenure.repo.history_messages import list_commits, newest_commits, read_commits, without_addresses
from tenure.repo.history_objects import Objects
from tenure.store.history_file import HistoryFile, Node, Reading

_BATCH = 250
_BATCH_LINES = 300_000
_BLOBS_KEPT = 64
_STAGE = "Reading history"
_HUGE, _LACKS, _FAILED = "huge", "lacks", "failed"

_Batch = list[tuple[Commit, Diff]]


def catch_up(
    file: HistoryFile, objects: Objects, sources: Mapping[str, Source], progress: Progress, most: int | None
) -> tuple[dict[str, Any], bytes]:
    """The view from HEAD: a summary, and the arrivals as bytes."""
    heads = file.heads()
    if not heads and most is not None and len(newest_commits(objects, most + 1)) > most:
        return {"unread": most + 1, "gaps": ["History has not been read: run `tenure learn`."], "stamps": {}}, b""
    if objects.head not in heads:
        file.add_commits(objects.head, list(_ranked(file, objects, heads)))
    readings, nodes = file.readings(), file.nodes()
    arrivals = _arrivals(nodes, objects.head)
    reached = {hash: node for hash, node in nodes.items() if arrivals[node.id]}
    unread = [hash for hash, node in reached.items() if not node.is_read]
    if most is None:
        unread += _now_complete(objects, reached)
    if unread and (most is None or len(unread) <= most):
        _read(file, objects, {hash: nodes[hash].id for hash in unread}, sources, progress)
        readings, nodes = file.readings(), file.nodes()
        arrivals = _arrivals(nodes, objects.head)
        reached = {hash: node for hash, node in nodes.items() if arrivals[node.id]}
    left = sum(not node.is_read for node in reached.values())
    summary = {"unread": left, "gaps": _gaps(reached, left, objects), "stamps": _stamps(file, reached, arrivals)}
    file.save_view(objects.head, summary, arrivals.tobytes(), readings)
    return summary, arrivals.tobytes()


def _ranked(file: HistoryFile, objects: Objects, heads: Sequence[str]) -> Iterator[tuple[str, str, int]]:
    """A rank depends on a commit's ancestors alone, so the order of notes is the same however they were read."""
    ranks: dict[str, int] = {}
    for hash, parents, seconds in list_commits(objects, heads):
        ranks[hash] = max([seconds, *((ranks.get(parent) or file.rank(parent)) + 1 for parent in parents)])
        yield hash, " ".join(parents), ranks[hash]


def _arrivals(nodes: Mapping[str, Node], head: str) -> "array[int]":
    """By id: the nearest merge of a pull request that brought a commit in, or else itself. 0 if it is not reached."""
    arrivals = array("I", [0]) * (1 + max(node.id for node in nodes.values()))
    # Each line of first parents is claimed before the branches merged into it, and the oldest merge goes first.
    lines = [(head, 0)]
    while lines:
        hash, merge = lines.pop()
        while (node := nodes.get(hash)) and not arrivals[node.id]:
            arrivals[node.id] = merge or node.id
            hash, *merged = node.parents.split(" ")
            lines += [(branch, node.id if node.pr else merge) for branch in merged]
    return arrivals


def _now_complete(objects: Objects, reached: Mapping[str, Node]) -> list[str]:
    """The commits that lacked an object which has been fetched since."""
    lacking = {hash: node.flaw.split()[1] for hash, node in reached.items() if node.flaw and _LACKS in node.flaw[:5]}
    present = objects.sizes(lacking.values())
    return [hash for hash, needed in lacking.items() if needed in present]


def _read(
    file: HistoryFile, objects: Objects, ids: Mapping[str, int], sources: Mapping[str, Source], progress: Progress
) -> None:
    read_blob = lru_cache(_BLOBS_KEPT)(objects.blob)
    batches = _batches(objects, list(ids))
    done = 0
    progress(_STAGE, done, len(ids))
    with closing(_ahead(batches) if len(ids) > _BATCH else batches) as ready:
        for batch in ready:
            file.add_readings([_reading(ids[commit.hash], commit, diff, sources, read_blob) for commit, diff in batch])
            done += len(batch)
            progress(_STAGE, done, len(ids))


def _batches(objects: Objects, hashes: Sequence[str]) -> Generator[_Batch, None, None]:
    for start in range(0, len(hashes), _BATCH):
        commits = {commit.hash: commit for commit in read_commits(objects, hashes[start : start + _BATCH])}
        # A merge adds nothing of its own, and the end of a shallow clone only seems to add everything.
        plain = [hash for hash, commit in commits.items() if len(commit.parents) < 2 and hash not in objects.shallow]
        batch: _Batch = []
        lines = 0
        for hash, diff in read_diffs(objects, plain):
            if lines > _BATCH_LINES:
                yield batch
                batch, lines = [], 0
            batch.append((commits.pop(hash), diff))
            lines += sum(len(hunk.added) + len(hunk.removed) for change in diff.changes for hunk in change.hunks)
        yield batch + [(commit, Diff()) for commit in commits.values()]


def _ahead(batches: Iterator[_Batch]) -> Generator[_Batch, None, None]:
    """Git works on the next batch while the sources go through this one."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch


def _reading(id: int, commit: Commit, diff: Diff, sources: Mapping[str, Source], read_blob: ReadBlob) -> Reading:
    flaw = f"{_LACKS} {diff.lacks}" if diff.lacks else _HUGE if diff.is_huge else None
    notes = {}
    for name, source in sources.items():
        try:
            note = source.note(commit, diff.changes, read_blob) if source.note else None
        except Exception as error:  # noqa: BLE001 - one odd commit must not cost the whole of history
            flaw = f"{_FAILED} {name}: {type(error).__name__}"
            continue
        if note is not None:
            notes[name] = json.dumps(_screened(note), separators=(",", ":"))
    return Reading(id, commit, flaw, notes, [(each.old_path, each.path, each.blob) for each in diff.changes])


def _screened(note: object) -> object:
    """Without secrets or addresses. Hardly any note has one, so all its text is first looked at in one go."""
    text = "\n".join(_texts(note))
    return note if without_addresses(redact(text)) == text else _redacted(note)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _texts(item)


def _redacted(value: object) -> object:
    if isinstance(value, str):
        return without_addresses(redact(value))
    if isinstance(value, dict):
        return {_redacted(key): _redacted(item) for key, item in value.items()}
    return list(map(_redacted, value)) if isinstance(value, list | tuple) else value


def _stamps(file: HistoryFile, reached: Mapping[str, Node], arrivals: "array[int]") -> dict[str, str]:
    by_id = {node.id: (hash, node) for hash, node in reached.items()}
    noted: dict[str, list[str]] = {}
    for source, id in file.noted():
        if id in by_id:
            hash, node = by_id[id]
            noted.setdefault(source, []).append(f"{hash} {node.flaw} {by_id[arrivals[id]][1].pr}")
    return {source: blake2b(" ".join(each).encode(), digest_size=8).hexdigest() for source, each in noted.items()}


def _gaps(reached: Mapping[str, Node], unread: int, objects: Objects) -> list[str]:
    gaps = []
    if unread:
        gaps.append(f"{counted(unread, 'commit')} of {len(reached):,} not read yet: run `tenure learn`.")
    if not objects.shallow.isdisjoint(reached):
        gaps.append(
            f"This is a shallow clone of {counted(len(reached), 'commit')}, so older history is unknown and dates may "
            "be late: run `git fetch --unshallow`."
        )
    flaws = {hash: node.flaw for hash, node in reached.items() if node.flaw}
    kinds = Counter(flaw.split()[0] for flaw in flaws.values())
    examples = {flaw.split()[0]: hash for hash, flaw in flaws.items()}
    for kind, count in sorted(kinds.items()):
        why = {_HUGE: "too large", _LACKS: "this clone lacks some of the files"}.get(kind)
        slight = f" {SLIGHT}" if why and 100 * count < len(reached) else ""
        why = why or f"a fault in Tenure ({flaws[examples[kind]].partition(' ')[2]})"
        gaps.append(f"{counted(count, 'commit')} read only in part, such as {examples[kind][:10]}: {why}.{slight}")
    return gaps
