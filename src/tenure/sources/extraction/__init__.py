"""Keep what is worth keeping from a discussion, as proposed facts that quote it."""
