"""Findings: in a diff, in a rule file, and in the set-up."""
