import random
from array import array

import pytest

from tenure.store.sought import Sought


@pytest.mark.parametrize("count", [0, 1, 9, 300])
@pytest.mark.parametrize("size", [0, 3, 2000])
def test_it_agrees_with_a_set(count, size):
    chance = random.Random(count + size)
    numbers = {chance.getrandbits(32) for _ in range(count)}
    sought = Sought(numbers)
    # Some agree with one that is sought in all but one byte.
    others = [number ^ 1 << chance.randrange(32) for number in numbers][:size]
    others += [chance.getrandbits(32) for _ in range(size - len(others))]
    assert not sought.is_among(array("I", others).tobytes())
    for number in numbers:
        at = chance.randint(0, size)
        assert sought.is_among(array("I", [*others[:at], number, *others[at:]]).tobytes())
