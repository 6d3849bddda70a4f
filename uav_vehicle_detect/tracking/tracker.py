"""Gives each vehicle one id and one class for as long as it stays in view."""

import math
from dataclasses import replace

import numpy as np

from uav_vehicle_detect.cameras.edges import transform
from uav_vehicle_detect.cameras.rig import Size
from uav_vehicle_detect.detections import Detections, cut_by_frame
from uav_vehicle_detect.tracking import kalman
from uav_vehicle_detect.tracking.association import assign, common_shift, neighbours
from uav_vehicle_detect.tracking.kalman import POSITION, POSITION_VARIANCE, VELOCITY

LONGEST_GAP_S = 2.0
# Standard deviations in vehicle sizes, so that the tracker works at any scale and in any unit.
CENTRE_NOISE = 0.12
FIRST_SPEED = 3.0  # A second. A car's size is about 3 m.
SPEED_CHANGE = 0.7  # In a second.
UNKNOWN_CAMERA_MOTION = 0.5
SIZE_NOISE, CUT_SIZE_NOISE = 0.3, 1.0  # Of a side's logarithm.
SIZE_MEMORY = 0.5
# What a perfect match gains over starting a new track, as a log-likelihood.
MATCH_GAIN = 8.0
STILL = np.eye(3)


class Tracker:
    """Detections keep their order, boxes and scores. Those under `least_score` are left alone."""

    def __init__(self) -> None:
        self._last_id, self._time_s = 0, -math.inf
        self._classes: list[str] = []
        self._ids, self._seen_s = np.empty(0, int), np.empty(0)
        self._states, self._sides = np.empty((0, kalman.WIDTH)), np.empty((0, 2))
        self._cut = np.empty((0, 2), bool)  # Whether the frame's edge hid some of each side.
        self._votes = np.empty((0, 0))  # Each track's sum of scores, for each of `_classes`.

    def update(
        self,
        detections: Detections,
        time_s: float,
        motion: np.ndarray | None = STILL,
        least_score: float = 0.0,
        frame_size: Size | None = None,
    ) -> Detections:
        """`motion` is a homography that takes the last frame's ground to this one's, if known."""
        is_box = np.isfinite(detections.boxes).all(axis=1) & (detections.boxes[:, 2:] > 0).all(1)
        strong = np.flatnonzero(is_box & (detections.scores >= least_score))
        boxes = detections.boxes[strong].astype(float)
        centres, sides = boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:]
        cut = cut_by_frame(boxes, frame_size) if frame_size else np.zeros((len(boxes), 2), bool)
        self._predict(time_s)
        if motion is None:
            self._guess_motion(centres)
        else:
            self.move(motion)
        rows = self._correct(centres, sides, cut, self._match(centres, sides, cut))
        self._seen_s[rows], self._cut[rows] = time_s, cut

        columns = self._columns(detections.classes)
        track_ids, classes = np.zeros(len(detections), int), detections.class_indices.copy()
        self._votes[rows, columns[classes[strong]]] += detections.scores[strong] + 1e-9
        if len(rows):
            track_ids[strong] = self._ids[rows]
            classes[strong] = self._votes[rows][:, columns].argmax(axis=1)
        return replace(detections, track_ids=track_ids, class_indices=classes)

    def move(self, homography: np.ndarray) -> None:
        """Carry the tracks into other pixels."""
        if not len(states := self._states):
            return
        steps = states[:, None, POSITION] + np.eye(3, 2, -1)
        moved = transform(homography, steps.reshape(-1, 2)).reshape(-1, 3, 2)
        axes = moved[:, 1:] - moved[:, :1]
        states[:, POSITION] = moved[:, 0]
        states[:, VELOCITY] = (states[:, VELOCITY, None] * axes).sum(axis=1)
        stretch = np.linalg.norm(axes, axis=2)
        states[:, POSITION_VARIANCE:] *= stretch.prod(axis=1, keepdims=True)
        self._sides *= stretch

    def _predict(self, time_s: float) -> None:
        elapsed_s, self._time_s = time_s - self._time_s, time_s
        alive = (time_s - self._seen_s <= LONGEST_GAP_S) & (elapsed_s >= 0)
        self._ids, self._seen_s = self._ids[alive], self._seen_s[alive]
        self._sides, self._cut = self._sides[alive], self._cut[alive]
        self._votes = self._votes[alive]
        agility = SPEED_CHANGE**2 * self._sides.prod(axis=1)
        self._states = kalman.predict(self._states[alive], elapsed_s, agility)

    def _guess_motion(self, centres: np.ndarray) -> None:
        if not (len(centres) and len(self._ids)):
            return
        areas = self._sides.prod(axis=1)
        tolerance = 2 * CENTRE_NOISE * math.sqrt(np.median(areas))
        shift = common_shift(self._states[:, POSITION], centres, tolerance)
        if shift is not None:
            self._states[:, POSITION] += shift
        doubt = UNKNOWN_CAMERA_MOTION if shift is None else 2 * CENTRE_NOISE
        self._states[:, POSITION_VARIANCE] += doubt**2 * areas

    def _match(self, centres: np.ndarray, sides: np.ndarray, cut: np.ndarray) -> np.ndarray:
        """Each detection's track, or -1."""
        rows = np.full(len(centres), -1)
        if len(centres) and len(self._ids):
            near = neighbours(centres, self._states[:, POSITION])
            noise = CENTRE_NOISE**2 * self._sides.prod(axis=1)[near]
            variance = self._states[near, POSITION_VARIANCE] + noise
            # A box that the edge cuts grows or shrinks, and its centre moves by half as much.
            either_cut = cut[:, None] | self._cut[near]
            leeway = either_cut * np.abs(sides[:, None] - self._sides[near]) / 2
            offsets = np.abs(centres[:, None] - self._states[near, POSITION])
            apart = np.square(np.maximum(offsets - leeway, 0)).sum(axis=2)
            growth = np.log(sides[:, None] / self._sides[near])
            unlike = np.square(growth / np.where(either_cut, CUT_SIZE_NOISE, SIZE_NOISE)).sum(
                axis=2
            )
            cost = (apart / variance + unlike) / 2 + np.log(variance / noise)
            found, tracks = assign(near, MATCH_GAIN - cost)
            rows[found] = tracks
        return rows

    def _correct(
        self, centres: np.ndarray, sides: np.ndarray, cut: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        """Update the matched tracks and start the others. Returns every detection's track."""
        areas, new = sides.prod(axis=1), rows < 0
        noise = CENTRE_NOISE**2 * areas
        old, count = rows[~new], int(new.sum())
        self._states[old] = kalman.correct(self._states[old], centres[~new], noise[~new])
        self._sides[old] = SIZE_MEMORY * self._sides[old] + (1 - SIZE_MEMORY) * sides[~new]

        rows[new] = len(self._ids) + np.arange(count)
        started = kalman.start(centres[new], noise[new], FIRST_SPEED**2 * areas[new])
        self._states = np.concatenate([self._states, started])
        self._sides = np.concatenate([self._sides, sides[new]])
        self._cut = np.concatenate([self._cut, cut[new]])
        self._votes = np.concatenate([self._votes, np.zeros((count, len(self._classes)))])
        self._seen_s = np.append(self._seen_s, np.zeros(count))
        self._ids = np.append(self._ids, self._last_id + 1 + np.arange(count))
        self._last_id += count
        return rows

    def _columns(self, classes: tuple[str, ...]) -> np.ndarray:
        """Votes go by name, because each camera mode may have its own model."""
        if added := [name for name in classes if name not in self._classes]:
            self._classes += added
            self._votes = np.pad(self._votes, ((0, 0), (0, len(added))))
        return np.array([self._classes.index(name) for name in classes], int)
