"""Whether a camera's pictures are good enough to find vehicles in."""

from collections import deque
from typing import NamedTuple

import numpy as np

from uav_vehicle_detect.cameras.view import View, measure_view
from uav_vehicle_detect.pipeline.frames import VISIBLE
from uav_vehicle_detect.pipeline.settings import Settings

LOOK_PERIOD_S = 0.08
HOLD_S = 0.5  # A fault counts at once, and for this long after it was last seen.


class Sight(NamedTuple):
    is_blind: bool
    fault: str  # dark, glaring, covered, blurred, low_contrast, or empty.
    view: View


def judge_view(camera: str, view: View, limits: Settings) -> Sight:
    is_blank = view.detail < limits.covered_below
    # A thermal picture is stretched, so its grey levels say nothing about the light.
    if camera == VISIBLE and view.brightness < limits.dark_below:
        return Sight(is_blank or view.brightness < limits.black_below, "dark", view)
    if camera == VISIBLE and view.glare > limits.glaring_above:
        return Sight(is_blank or view.glare > limits.dazzled_above, "glaring", view)
    if is_blank:
        return Sight(True, "covered", view)
    if view.sharpness < limits.blurred_below:
        return Sight(False, "blurred", view)
    return Sight(False, "low_contrast" if view.contrast < limits.low_contrast_below else "", view)


class Lookout:
    """Watches one camera's pictures. `sight` is the worst of the last moments."""

    def __init__(self, camera: str, limits: Settings) -> None:
        self._camera, self._limits = camera, limits
        self._looks: deque[tuple[float, Sight]] = deque()
        self.sight: Sight | None = None

    def look(self, image: np.ndarray, time_s: float) -> None:
        looks = self._looks
        if looks and 0 <= time_s - looks[-1][0] < LOOK_PERIOD_S:
            return
        looks.append((time_s, judge_view(self._camera, measure_view(image), self._limits)))
        while not 0 <= time_s - looks[0][0] <= HOLD_S:
            looks.popleft()
        newest_first = (sight for _, sight in reversed(looks))
        self.sight = max(newest_first, key=lambda sight: (sight.is_blind, bool(sight.fault)))
