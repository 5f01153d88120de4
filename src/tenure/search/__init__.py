"""Retrieval by keyword and by meaning. Nothing here imports a numeric library until a vector is needed."""
