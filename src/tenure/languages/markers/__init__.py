"""Deprecation markers. A language finds the signs in a file; what they are about is decided here, for all languages."""
