"""All access to git and to the project's files."""
