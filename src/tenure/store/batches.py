"""How many events are held in memory at once, where there may be millions."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

MOST_IN_A_BATCH = 5_000
LARGEST_BATCH = 5_000_000
"""In characters. A batch ends with the item that passes this."""


def in_batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size(item)
        if len(batch) >= MOST_IN_A_BATCH or total >= LARGEST_BATCH:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
