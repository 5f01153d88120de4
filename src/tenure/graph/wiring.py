"""Routes and tables."""
