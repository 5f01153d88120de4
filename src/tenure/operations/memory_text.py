"""The pieces of text that the replies of the memory operations share."""

from collections.abc import Sequence

from tenure.model.facts import Fact

_WIDTH = 160
_MOST_LISTED = 10


def listed(heading: str, facts: Sequence[Fact], most: int = _MOST_LISTED) -> list[str]:
    """A heading with a short line for each fact, or nothing if there are none."""
    lines = [f"- {fact.line(_WIDTH)}" for fact in facts[:most]]
    if len(facts) > most:
        lines.append(f"- and {len(facts) - most} more")
    return [f"{heading}:", *lines] if facts else []
