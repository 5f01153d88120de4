"""A server's bases, as the layers above meet them."""
