"""What is kept of one processed frame. It holds no pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from uav_vehicle_detect.cameras.rig import size_of
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.evaluation.shots import Shot
from uav_vehicle_detect.evaluation.verdicts import Verdict, judge
from uav_vehicle_detect.evaluation.vocabulary import Vocabulary
from uav_vehicle_detect.inference.framing import PADDING
from uav_vehicle_detect.pipeline.settings import Settings
from uav_vehicle_detect.weather.conditions import NIGHT, UNKNOWN
from uav_vehicle_detect.weather.tagger import Weather


@dataclass(eq=False)
class Observation:
    name: str
    found: Detections  # What the node publishes.
    faint: Detections  # Those under its threshold too, for average precision.
    mode: str
    weather: Weather
    light: str  # day, night or unknown
    latency_ms: float | None = None
    verdict: Verdict | None = None  # None without labels.
    # In a bag:
    time_s: float | None = None  # Since its first frame.
    shots: tuple[Shot, ...] = ()  # The first is the one that the boxes are in.
    ids: Sequence[str] = ()  # The track of each that was found, or empty text.
    homography: np.ndarray | None = None  # From thermal to visible pixels.

    def label(self, truth: Detections, vocabulary: Vocabulary) -> None:
        self.faint = vocabulary.renamed(self.faint)
        self.verdict = judge(truth, vocabulary.renamed(self.found))

    def lined_up(self, images: list[np.ndarray]) -> list[np.ndarray]:
        """The pictures of its shots, all in the pixels that the boxes are in."""
        if len(images) == 1 or self.homography is None:
            return images
        visible, thermal = images
        size = size_of(visible)
        return [visible, cv2.warpPerspective(thermal, self.homography, size, borderValue=PADDING)]


def light_of(visible: np.ndarray | None, weather: Weather, settings: Settings) -> str:
    """A foggy night is tagged as fog, so a dark picture counts as night too."""
    if visible is None:
        return UNKNOWN
    brightness = sum(cv2.mean(visible[::16])[:3]) / 3
    return "night" if weather.condition in NIGHT or brightness < settings.dark_below else "day"
