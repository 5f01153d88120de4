"""Draw part of the graph as a Mermaid flowchart."""

from collections.abc import Sequence

from tenure.model.facts import printable
from tenure.model.tokens import CHARACTERS_PER_TOKEN

Arrow = tuple[str, str, str]
"""From, label and to."""


def flowchart(names: Sequence[str], arrows: Sequence[Arrow], budget: int) -> str:
    """The names, and as many of the arrows as the budget allows, the most important coming first."""
    ids: dict[str, str] = {}
    lines = ["flowchart LR"]
    room = (budget - 30) * CHARACTERS_PER_TOKEN
    items = [*arrows, *((name, "", "") for name in names)]
    for done, (source, label, target) in enumerate(items):
        new = [name for name in dict.fromkeys((source, target)) if name and name not in ids]
        ids |= {name: f"n{number}" for number, name in enumerate(new, len(ids))}
        added = [f'  {ids[name]}["{_text(name)}"]' for name in new]
        added += [f'  {ids[source]} -->|"{_text(label)}"| {ids[target]}'] if target else []
        room -= sum(len(line) + 1 for line in added)
        if room < 0:
            left = len(arrows) - done
            lines.append(f"  %% {f'{left:,} more arrows' if left > 0 else 'More nodes'} are left out: raise budget")
            break
        lines += added
    return "\n".join(lines)


def _text(name: str) -> str:
    """Mermaid reads quotes, HTML and Markdown in a label, but not in its entity codes."""
    return "".join(letter if letter.isalnum() or letter in " ./-" else f"#{ord(letter)};" for letter in printable(name))
