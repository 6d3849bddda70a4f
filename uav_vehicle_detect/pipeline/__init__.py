"""Frames in, results out. Nothing here knows ROS, and the owner supplies the clock.

`Scheduler` decides which frames run together, and `Processor` runs them. `Pipeline` joins the two
and accounts for every frame, and `health.judge` turns its `Status` into levels.
"""
