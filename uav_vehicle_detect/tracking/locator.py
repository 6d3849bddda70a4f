"""Detections and poses in, vehicles on the ground out. The owner supplies the clock."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from uav_vehicle_detect.cameras.rig import Intrinsics, Rig
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.tracking.aircraft import Aircraft, Anchor
from uav_vehicle_detect.tracking.ground import Footprints, project
from uav_vehicle_detect.tracking.lenses import Lenses
from uav_vehicle_detect.tracking.samples import Pose, Sample
from uav_vehicle_detect.tracking.settings import LocatorSettings
from uav_vehicle_detect.tracking.tracker import Tracker
from uav_vehicle_detect.tracking.velocities import Velocities
from uav_vehicle_detect.tracking.withheld import WithheldError

POSE_LATENCY_S = 0.25
OWN_ID = "L{}"  # For detections that come without one: it cannot clash with the detector's.


class Sighting(NamedTuple):
    """One frame's detections."""

    header: Any  # Comes back untouched.
    time_s: float
    frame_id: str
    detections: Detections
    ids: Sequence[str]  # Empty where there is none.


@dataclass(frozen=True, eq=False)
class Located:
    """One frame's vehicles, in the frame of `pose`."""

    sighting: Sighting
    pose: Pose  # The aircraft's, when the frame was taken.
    anchor: Anchor | None  # None without a fix.
    ids: list[str]
    class_names: list[str]
    scores: np.ndarray
    positions: np.ndarray  # (N, 3)
    covariances: np.ndarray  # (N, 3, 3)
    sizes: np.ndarray  # (N,) metres across
    velocities: np.ndarray  # (N, 2), NaN until known
    is_height_measured: bool

    @property
    def unplaced(self) -> int:
        """How many detections were left out, for a ray near the horizon."""
        return len(self.sighting.detections) - len(self.ids)


class Locator:
    """`own_clock` is this computer's, on the scale of stamps, to notice poses from the future."""

    def __init__(
        self,
        settings: LocatorSettings,
        rig: Rig | None = None,
        own_clock: Callable[[], float] | None = None,
    ) -> None:
        self._settings, self._rig = settings, rig or Rig()
        self.aircraft = Aircraft(settings, settings.mount_in(self._rig), own_clock)
        self._lenses = Lenses(self._rig)
        self._tracker, self._velocities = Tracker(), Velocities()
        self._held: deque[tuple[Sighting, float]] = deque()
        self._time_s = -math.inf

    def calibrate(self, camera: str, intrinsics: Intrinsics) -> None:
        self._lenses.calibrate(camera, intrinsics)

    def add(self, sample: Sample, now_s: float) -> None:
        self.aircraft.add(sample, now_s)

    def submit(self, sighting: Sighting, now_s: float) -> None:
        self._held.append((sighting, now_s))

    def collect(self, now_s: float) -> list[Located | WithheldError]:
        """An answer for each sighting whose pose has come or is overdue, in their order."""
        answers: list[Located | WithheldError] = []
        while self._held and self._is_due(*self._held[0], now_s):
            sighting, received_s = self._held.popleft()
            try:
                answers.append(self.locate(sighting, received_s))
            except WithheldError as withheld:
                answers.append(withheld)
        return answers

    def locate(self, sighting: Sighting, now_s: float) -> Located:
        """Without waiting. Raises `WithheldError`."""
        time_s, found = self._exposure_s(sighting), sighting.detections
        view = self.aircraft.viewpoint(time_s, now_s)
        lens = self._lenses.lens(sighting.frame_id)
        ground_z, rates = self.aircraft.measured_ground_z(time_s), self.aircraft.rates(view)
        spots = project(found.boxes.astype(float), lens, view, rates, ground_z, self._settings)
        if len(found) and not len(spots.indices):
            limit = self._settings.least_depression
            message = f"every ray is under {limit:g} degrees below the horizon: check the mount"
            raise WithheldError("horizon", message)
        if self.aircraft.last_reset_s(time_s) > self._time_s:
            self._velocities = Velocities()
        self._time_s = time_s
        ids, class_indices = self._identify(sighting, spots, time_s)
        return Located(
            sighting,
            view.pose,
            self.aircraft.anchor(view.pose),
            ids,
            [found.classes[index] for index in class_indices.tolist()],
            found.scores[spots.indices],
            spots.positions,
            spots.covariances,
            spots.sizes,
            self._velocities.update(ids, spots.positions[:, :2], spots.jitters, time_s),
            ground_z is not None,
        )

    def _exposure_s(self, sighting: Sighting) -> float:
        is_thermal = self._lenses.cameras(sighting.frame_id) == ["thermal"]
        return sighting.time_s + is_thermal * self._rig.time_offset_s - self._settings.camera_delay

    def _is_due(self, sighting: Sighting, received_s: float, now_s: float) -> bool:
        is_overdue = not 0 <= now_s - received_s < self._settings.longest_pose_gap + POSE_LATENCY_S
        return is_overdue or self.aircraft.has_reached(self._exposure_s(sighting))

    def _identify(
        self, sighting: Sighting, spots: Footprints, time_s: float
    ) -> tuple[list[str], np.ndarray]:
        """Detections without ids are tracked on the ground, where the camera's motion is gone."""
        found = sighting.detections
        ids = [sighting.ids[index] for index in spots.indices.tolist()]
        class_indices = found.class_indices[spots.indices]
        if nameless := [row for row, name in enumerate(ids) if not name]:
            sides = np.repeat(np.maximum(spots.sizes[nameless, None], 1.0), 2, axis=1)
            on_ground = replace(
                found,
                boxes=np.hstack([spots.positions[nameless, :2] - sides / 2, sides]),
                scores=found.scores[spots.indices[nameless]],
                class_indices=class_indices[nameless],
            )
            tracked = self._tracker.update(on_ground, time_s, least_score=-math.inf)
            class_indices[nameless] = tracked.class_indices
            for row, name in zip(nameless, tracked.ids, strict=True):
                ids[row] = OWN_ID.format(name)
        return ids, class_indices
