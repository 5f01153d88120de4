"""Graphs across repositories: publish one, and find who uses it.

A repository's uses of the outside are chains of names from a module, such as `python:shop.orders`, `Order`, `()`,
`save`. Its offers say where each module and name leads. Walking one's chains through another's offers ties the two, so
either can be published again without the other.
"""
