"""Look for a few 32-bit numbers among a million packed ones, without making an object of each."""

from array import array

_WORTH_SIFTING = 200
"""Bytes. Fewer are quicker to unpack."""


class Sought:
    """The numbers are dealt into eight groups. For each of a number's first three bytes, a table has a bit set for
    every group in which some number has that byte there. A number can be one of a group's only if all three agree."""

    def __init__(self, numbers: set[int]) -> None:
        self._numbers = numbers
        self._tables = tables = bytearray(256), bytearray(256), bytearray(256)
        packed = array("I", numbers).tobytes()
        for place, table in enumerate(tables):
            for position, byte in enumerate(packed[place::4]):
                table[byte] |= 1 << position % 8

    def is_among(self, packed: bytes) -> bool:
        """`packed` are the bytes of an `array("I")`."""
        groups = -1
        for place, table in enumerate(self._tables) if len(packed) > _WORTH_SIFTING else ():
            groups &= int.from_bytes(packed[place::4].translate(table))
            if not groups:
                return False
        return not self._numbers.isdisjoint(array("I", packed))
