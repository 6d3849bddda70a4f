"""Where the aircraft and its camera were at a given moment, if that can be trusted."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pymap3d
from scipy.spatial.transform import Rotation

from uav_vehicle_detect.cameras.rig import Mount
from uav_vehicle_detect.tracking.clocks import Clocks
from uav_vehicle_detect.tracking.frames import heading_of, mount_pose
from uav_vehicle_detect.tracking.samples import Fix, Gimbal, NoPose, Pose, Range, Sample, Sigmas
from uav_vehicle_detect.tracking.settings import LocatorSettings
from uav_vehicle_detect.tracking.timeline import KEPT_S, Timeline, turn_between
from uav_vehicle_detect.tracking.withheld import WithheldError

SETTLING_S = 0.5  # After a reset.
FIX_LIFE_S = RANGE_LIFE_S = 5.0
RANGES_TRIED = 5
# Odometry has no reset counter, so a step that no aircraft could make counts as a reset.
JUMP_M, FASTEST_M_S = 5.0, 60.0
JUMP_RAD, FASTEST_RAD_S = math.radians(20), math.radians(400)
MOVED_M, MOVED_RAD = 1.0, math.radians(5)  # More than a coarse clock's repeated stamp explains.
SWAY_RAD_S2 = 0.5  # The angular acceleration that goes unseen between two poses.
RATE_SPAN_S = 0.2
NO_MOUNT = "no_mount", "no mount is declared: set mount to nadir, fixed or gimbal"
STEEPEST_RANGE = math.cos(math.radians(30))


class Viewpoint(NamedTuple):
    pose: Pose
    position: np.ndarray
    attitude: Rotation  # From the optical frame to the world.


class Anchor(NamedTuple):
    """A fix, and where in the pose's frame it was taken."""

    fix: Fix
    position: np.ndarray

    def geodetic(self, positions: np.ndarray) -> np.ndarray:
        """(N, 3) latitude, longitude and altitude, which is on the fix's own datum."""
        origin = self.fix.latitude_deg, self.fix.longitude_deg, self.fix.altitude_m
        return np.column_stack(pymap3d.enu2geodetic(*(positions - self.position).T, *origin))


class Aircraft:
    def __init__(
        self,
        settings: LocatorSettings,
        mount: Mount | None,
        own_clock: Callable[[], float] | None = None,
    ) -> None:
        self.mount, self._settings = mount, settings
        self._mounted = mount and mount_pose(mount)
        self.poses: Timeline[Pose] = Timeline()
        self._gimbals: Timeline[Gimbal] = Timeline()
        self._fixes: Timeline[Fix] = Timeline()
        self._ranges: Timeline[Range] = Timeline()
        self._lapses: Timeline[NoPose] = Timeline()
        self._resets: list[tuple[float, float]] = []  # The times of the poses around each.
        self._clocks = Clocks(settings, own_clock)

    def add(self, sample: Sample, now_s: float) -> None:
        match sample:
            case Pose():
                self._add_pose(sample)
                self._clocks.hear_pose(sample.time_s, now_s)
            case NoPose():
                self._lapses.add(sample)
            case Fix():
                self._fixes.add(sample)
            case Gimbal():
                self._gimbals.add(sample)
            case Range():
                self._ranges.add(sample)

    def has_reached(self, time_s: float) -> bool:
        """Whether waiting for more samples would change nothing."""
        is_gimballed = self.mount and self.mount.kind == "gimbal"
        return self.poses.has_reached(time_s) and (
            not is_gimballed or self._gimbals.has_reached(time_s)
        )

    def last_reset_s(self, time_s: float) -> float:
        return max((end_s for _, end_s in self._resets if end_s <= time_s), default=-math.inf)

    def viewpoint(self, time_s: float, now_s: float) -> Viewpoint:
        if not self.mount:
            raise WithheldError(*NO_MOUNT)
        if lapses := self._lapses.between(time_s - SETTLING_S, time_s + SETTLING_S):
            raise WithheldError("invalid_pose", lapses[-1].why)
        if not (latest := self.poses.latest):
            raise WithheldError("no_pose", "no pose has come")
        self._clocks.check(time_s, latest.time_s, now_s)
        return self._viewpoint(time_s)

    def rates(self, now: Viewpoint) -> tuple[np.ndarray, np.ndarray]:
        """The camera's velocity and its angular velocity in the world; 0 where unknown."""
        with suppress(WithheldError):
            before = self._viewpoint(now.pose.time_s - RATE_SPAN_S)
            turn = (now.attitude * before.attitude.inv()).as_rotvec()
            return (now.position - before.position) / RATE_SPAN_S, turn / RATE_SPAN_S
        return np.zeros(3), np.zeros(3)

    def measured_ground_z(self, time_s: float) -> float | None:
        """From the newest reading, or from an older one while the aircraft banks steeply."""
        readings = self._ranges.between(time_s - RANGE_LIFE_S, time_s)
        for reading in readings[:: -1 - len(readings) // RANGES_TRIED]:
            if pose := self._pose_since_reset(reading.time_s, time_s):
                upright = 1.0 if reading.is_vertical else pose.attitude.as_matrix()[2, 2]
                if upright > STEEPEST_RANGE:
                    return float(pose.position[2] - reading.distance_m * upright)
        return None

    def anchor(self, pose: Pose) -> Anchor | None:
        """From the newest fix that has a pose, unless the frame's north is unknown."""
        fixes = self._fixes.between(pose.time_s - FIX_LIFE_S, pose.time_s + SETTLING_S)
        for fix in reversed(fixes if pose.faces_north else []):
            if then := self._pose_since_reset(fix.time_s, pose.time_s):
                return Anchor(fix, then.position)
        return None

    def _add_pose(self, pose: Pose) -> None:
        last = self.poses.latest
        if last and pose.time_s == last.time_s and _differ(last, pose, MOVED_M, MOVED_RAD):
            self._lapses.add(NoPose(pose.time_s, "the aircraft moves, but its stamps stand still"))
        if not self.poses.add(pose) or last is None:
            return
        if pose.time_s < last.time_s:  # A bag has looped, or the clock was set.
            self._resets.clear()
        elif _is_reset(last, pose, self._settings.longest_pose_gap):
            recent = [span for span in self._resets if span[1] > pose.time_s - KEPT_S]
            self._resets = [*recent, (last.time_s, pose.time_s)]

    def _pose_since_reset(self, then_s: float, time_s: float) -> Pose | None:
        with suppress(WithheldError):
            if self.last_reset_s(then_s) == self.last_reset_s(time_s):
                return self._pose(then_s)
        return None

    def _pose(self, time_s: float) -> Pose:
        if not (around := self.poses.around(time_s, self._settings.longest_pose_gap)):
            raise WithheldError("stale_pose", "the poses have stopped, are late or are under 2 Hz")
        if any(start_s < time_s < end_s + SETTLING_S for start_s, end_s in self._resets):
            raise WithheldError("estimator_reset", "the position estimator has just reset")
        before, after, share = around
        sigmas = Sigmas(*map(max, before.sigmas, after.sigmas))
        sway = SWAY_RAD_S2 / 2 * abs((time_s - before.time_s) * (after.time_s - time_s))
        tilt_rad = math.hypot(max(sigmas.tilt_rad, math.radians(self._settings.tilt_sigma)), sway)
        return before._replace(
            time_s=time_s,
            position=before.position + share * (after.position - before.position),
            attitude=turn_between(before.attitude, after.attitude, share),
            sigmas=Sigmas(
                max(sigmas.horizontal_m, self._settings.position_sigma),
                max(sigmas.vertical_m, self._settings.position_sigma),
                tilt_rad,
                max(sigmas.heading_rad, math.radians(self._settings.heading_sigma)),
            ),
        )

    def _viewpoint(self, time_s: float) -> Viewpoint:
        assert self.mount and self._mounted
        pose, (offset, turn) = self._pose(time_s), self._mounted
        carrier = self._gimbal(pose) if self.mount.kind == "gimbal" else pose.attitude
        return Viewpoint(pose, pose.position + pose.attitude.apply(offset), carrier * turn)

    def _gimbal(self, pose: Pose) -> Rotation:
        if not (around := self._gimbals.around(pose.time_s, self._settings.longest_pose_gap)):
            raise WithheldError("stale_gimbal", "the gimbal's attitude is missing or too old")
        before, after, share = around
        return turn_between(_in_world(before, pose), _in_world(after, pose), share)


def _in_world(gimbal: Gimbal, pose: Pose) -> Rotation:
    if gimbal.relative_to == "body":
        return pose.attitude * gimbal.attitude
    if gimbal.relative_to == "heading":  # Adding the roll and pitch would count them twice.
        return heading_of(pose.attitude) * gimbal.attitude
    if not pose.faces_north:
        raise WithheldError("no_north", "the gimbal's yaw is from north, and the pose's is not")
    return gimbal.attitude


def _is_reset(last: Pose, pose: Pose, longest_gap_s: float) -> bool:
    if any(getattr(last, name) != getattr(pose, name) for name in ("resets", "frame_id")):
        return True
    elapsed_s = pose.time_s - last.time_s
    farthest_m = JUMP_M + FASTEST_M_S * elapsed_s + 3 * pose.sigmas.horizontal_m
    widest_rad = JUMP_RAD + FASTEST_RAD_S * elapsed_s
    return elapsed_s <= longest_gap_s and _differ(last, pose, farthest_m, widest_rad)


def _differ(first: Pose, second: Pose, by_m: float, by_rad: float) -> bool:
    return bool(
        math.dist(first.position, second.position) > by_m
        or (first.attitude.inv() * second.attitude).magnitude() > by_rad
    )
