"""The classes that both the labels and the detector know."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from uav_vehicle_detect.data.dataset import IGNORED
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.errors import InputError

ANY_VEHICLE = "vehicle"


class Vocabulary:
    """Labels of a class that the detector lacks are `unscored`, unless all are `merged`."""

    def __init__(
        self,
        source: str,
        labelled: Sequence[str],
        detector: str,
        detected: Sequence[str],
        merged: bool,
    ) -> None:
        known = [name for name in labelled if merged or name in detected]
        if labelled and not known:
            raise InputError(
                f"{source} has the classes {', '.join(labelled)}, and {detector} has "
                f"{', '.join(detected)}. Rename them, or score with --any-vehicle."
            )
        self.unscored = [name for name in labelled if name not in known]
        self.classes = (ANY_VEHICLE,) if merged or not known else tuple(known)
        self._merged = merged
        self._indices = {name: 0 if merged else index for index, name in enumerate(known)}

    def truth(self, names: Sequence[str], boxes: np.ndarray) -> Detections:
        """A name that is no class stands for a region to ignore."""
        scored = np.array([name not in self.unscored for name in names], bool)
        kinds = np.array([self._indices.get(name, len(self.classes)) for name in names], int)
        classes = (*self.classes, IGNORED)
        return Detections(boxes[scored], np.ones(scored.sum()), kinds[scored], classes)

    def renamed(self, found: Detections) -> Detections:
        classes = (ANY_VEHICLE,) * len(found.classes) if self._merged else found.classes
        return dataclasses.replace(found, classes=classes)
