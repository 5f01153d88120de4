"""Kotlin's imports and libraries are Java's. Its definitions and errors read differently."""

import re
from dataclasses import replace

from tenure.languages.java import usage

USAGE = replace(
    usage.USAGE,
    title="Kotlin",
    definition=re.compile(
        r"^(?:[a-z]+ ){0,5}?(?:class|interface|object|typealias|fun(?! interface)|va[lr]) +"
        r"(?:<[^>\n]*> *)?(?:[\w<>?]+\.)?(\w+)",
        re.M,
    ),
    raised=re.compile(r"throw +((?:\w+\.)*[A-Z]\w*(?:Exception|Error))\b"),
)
