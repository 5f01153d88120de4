"""Each operation, declared once: a typed request, a typed result and its compact text."""
