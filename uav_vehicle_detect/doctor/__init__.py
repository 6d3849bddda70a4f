"""Checks of a companion computer before a flight. Each finding comes with its fix."""
