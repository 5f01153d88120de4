"""The routes and tables of Python's frameworks."""
