"""The settings between two rules at the top of a Markdown file."""

import re

# A text may also open with a rule, so the first line that is neither blank nor a comment must name a setting.
_FRONT_MATTER = re.compile(
    r"\s*+---[ \t]*\n(?=(?>#.*\n|\n){0,20}+(?:[\w-]+ ?:|---))((?:.*\n){0,2000}?)(?:---|\.\.\.)[ \t]*(?=\n|\Z)"
)


def split_front_matter(text: str) -> tuple[str, str]:
    """The settings, and the text with blank lines in their place. Line ends must be plain."""
    front = _FRONT_MATTER.match(text)
    return (front[1], "\n" * front[0].count("\n") + text[front.end() :]) if front else ("", text)
