"""The configuration files of agent clients."""
