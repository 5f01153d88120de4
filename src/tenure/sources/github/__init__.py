"""Pull requests and issues, from github.com or an Enterprise host."""
