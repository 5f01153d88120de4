"""The size of a reply, in the unit that budgets use."""

CHARACTERS_PER_TOKEN = 4


def estimate_tokens(text: str) -> int:
    """An estimate: real tokenizers differ by model, and need a downloaded vocabulary."""
    return -(-len(text) // CHARACTERS_PER_TOKEN)
