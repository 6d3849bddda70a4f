"""A bag's frames without their pixels, and the pixels fetched again when they are wanted."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from uav_vehicle_detect.bags.reading import Bag
from uav_vehicle_detect.bags.types import Topic
from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.cameras.thermal import stretch_thermal
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.messages.images import read_image, stamp_ns
from uav_vehicle_detect.pipeline.frames import VISIBLE

MOST_SEEKS = 50  # More frames than this are fetched sooner by reading the bag through.


@dataclass(frozen=True, eq=False)
class Shot:
    camera: str
    topic: Topic | None  # None if the frame itself was not recorded.
    header: Any
    stamp_ns: int
    logged_ns: int


class ShotIndex:
    """Finds a frame by its stamp. Among equal stamps, as in a looped bag, the log time decides."""

    def __init__(self, shots: Iterable[Shot]) -> None:
        self._shots = sorted(shots, key=lambda shot: (shot.stamp_ns, shot.logged_ns))
        self._keys = [(shot.stamp_ns, shot.logged_ns) for shot in self._shots]

    def nearest(self, stamp: int, logged: int, tolerance_ns: int) -> Shot | None:
        after = bisect_left(self._keys, (stamp, logged))
        around = self._shots[max(0, after - 1) : after + 1]
        near = [shot for shot in around if abs(shot.stamp_ns - stamp) <= tolerance_ns]
        return min(near, key=lambda shot: distance(shot, stamp, logged), default=None)


def distance(shot: Shot, stamp: int, logged: int) -> tuple[int, int]:
    return abs(shot.stamp_ns - stamp), abs(shot.logged_ns - logged)


def fetch(
    bag: Bag, groups: Sequence[Sequence[Shot]], black_hot: bool
) -> Iterator[tuple[int, list[np.ndarray]]]:
    """Each group's index and 8-bit pictures, as soon as the bag has given them all."""
    wanted = {
        (shot.topic, shot.logged_ns, shot.stamp_ns): (index, shot)
        for index, group in enumerate(groups)
        for shot in group
        if shot.topic
    }
    times = {logged_ns for _, logged_ns, _ in wanted} if len(wanted) <= MOST_SEEKS else None
    held = {}
    for topic, logged_ns, message in bag.messages({topic for topic, _, _ in wanted}, times):
        if entry := wanted.pop((topic, logged_ns, stamp_ns(message.header)), None):
            index, shot = entry
            try:
                pixels, is_visible = read_image(message), shot.camera == VISIBLE
                held[shot] = (
                    to_bgr8(pixels) if is_visible else stretch_thermal(pixels, black_hot=black_hot)
                )
            except InputError as error:  # Only a recorded detection can name such a frame.
                bag.warn(f"a frame of {topic.name} cannot be shown: {error}")
            if all(each in held for each in groups[index]):
                yield index, [held.pop(each) for each in groups[index]]
