"""Persistent codebase memory for AI coding agents."""
