"""The code graph: index, link and traverse."""
