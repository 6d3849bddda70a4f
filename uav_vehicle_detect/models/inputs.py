"""A network's inputs by name, as NumPy arrays with a batch of one."""

import numpy as np

from uav_vehicle_detect.detections import Mode

COVERAGE_STRIDE = 8

Inputs = dict[str, np.ndarray]


def blank_inputs(mode: Mode, size: tuple[int, int]) -> Inputs:
    """What a mode takes at a padded (width, height)."""
    width, height = size
    inputs: Inputs = {}
    if mode != Mode.THERMAL:
        inputs["visible"] = np.zeros((1, height, width, 3), np.uint8)
    if mode != Mode.VISIBLE:
        inputs["thermal"] = np.zeros((1, height, width, 1), np.uint8)
    if mode == Mode.FUSED:
        cells = height // COVERAGE_STRIDE, width // COVERAGE_STRIDE
        inputs["coverage"] = np.ones((1, 1, *cells), np.float32)
    return inputs
