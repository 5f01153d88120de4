"""The web page: static files that call the REST routes, and the routes that serve them."""
