"""The kit: task prompts, filled in with a project's own commands and examples."""
