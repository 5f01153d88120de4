"""The routes and tables of JavaScript's frameworks."""
