"""Turn the summaries of files into edges, in the same way for every language.

Linking a file is a pure function of the summaries. It never reads old edges, and it records all that it looked up,
misses included, so an update knows exactly which files to link again.
"""
