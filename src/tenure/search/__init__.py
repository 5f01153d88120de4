"""Keyword and vector retrieval."""
