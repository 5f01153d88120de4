"""Put text from the repository into one line of a brief."""

from collections.abc import Sequence

from tenure.model.facts import printable
from tenure.model.secrets import redact


def one_line(text: str, width: int) -> str:
    """Text that cannot start a line of its own or leak a secret, cut at a word."""
    line = " ".join(redact(text[: width * 20]).split())
    if len(line) > width:
        cut = line[: width - 1]
        line = (cut.rpartition(" ")[0] if " " in cut[width // 2 :] else cut).rstrip(",;:") + "…"
    return printable(line)


def some(items: Sequence[str], limit: int) -> str:
    """The first few, and how many more there are."""
    return ", ".join(items[:limit]) + (f" +{len(items) - limit}" if len(items) > limit else "")
