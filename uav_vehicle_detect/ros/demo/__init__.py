"""Plays a simulated flight or a recording through the real node. A ground-side tool."""
