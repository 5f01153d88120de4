"""Facts that the repository already holds: in its code, its history, its decision records and its rule files."""
