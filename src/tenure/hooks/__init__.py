"""The surface that agent clients and git call on their events."""
