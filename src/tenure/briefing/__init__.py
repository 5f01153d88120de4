"""What an agent needs first, cut to a token budget."""
