"""Scoring a detector on a data set or a recorded flight, and reporting the result.

Either source becomes a list of `Observation`s. `metrics` measures them, and `report` writes the
`sections` that the measurements allow.
"""
