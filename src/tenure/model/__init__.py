"""Plain values and errors. Imports the standard library only."""
