"""Which of a bag's topics say where the aircraft was."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from uav_vehicle_detect.bags.reading import Bag
from uav_vehicle_detect.bags.topics import ambiguity, named_topic
from uav_vehicle_detect.bags.types import Topic
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.messages.poses import ODOMETRY_TOPICS, PX4_TOPICS, Reader, read_gimbal
from uav_vehicle_detect.px4.settings import NodeSettings

OPTION = "--pose-topic"
SOURCES = {"odometry": ODOMETRY_TOPICS, "px4": PX4_TOPICS}
# Their types do not tell a downward rangefinder or a gimbal from any other sensor.
_ONLY_BY_NAME = ("range", "gimbal")


def named_poses(bag: Bag, names: Sequence[str]) -> list[Topic]:
    types = {kind for roles in SOURCES.values() for kind, _ in roles.values()}
    topics = [topic for topic in bag.counts if topic.type in types]
    return [named_topic(bag, topics, name, OPTION) for name in names]


def find_poses(bag: Bag, named: Sequence[Topic], settings: NodeSettings) -> dict[Topic, Reader]:
    """One source's topics, the pose first. `InputError` says why there are none."""
    # What is sent to PX4 is not its estimate.
    topics = [topic for topic in bag.counts if "fmu/in/" not in topic.name]
    sources = sorted(SOURCES, key=lambda source: source != settings.pose_source)
    for present in (named, topics):
        for roles in map(SOURCES.__getitem__, sources):
            pose_type, _ = next(iter(roles.values()))
            if any(topic.type == pose_type for topic in present):
                return _readers(bag, roles, topics, named, settings)
    raise InputError("the bag has no pose: record nav_msgs/Odometry, or PX4's vehicle_odometry")


def _readers(
    bag: Bag,
    roles: Mapping[str, tuple[str, Reader]],
    topics: Sequence[Topic],
    named: Sequence[Topic],
    settings: NodeSettings,
) -> dict[Topic, Reader]:
    readers = {}
    for role, (kind, read) in roles.items():
        typed = [topic for topic in topics if topic.type == kind]
        usual = rf"(.*/)?{role}(_v\d+)?" if roles is PX4_TOPICS else f"/?{role}"
        candidates = (
            [topic for topic in named if topic.type == kind]
            or [topic for topic in typed if re.fullmatch(usual, topic.name)]
            or [topic for topic in typed if role not in _ONLY_BY_NAME or _ends_in(topic, role)]
        )
        if len(candidates) > 1:
            raise ambiguity(bag, f"the {role}", candidates, OPTION)
        if read is read_gimbal:
            read = partial(read, relative_to=settings.gimbal_frame)
        for topic in candidates:
            if bag.store_for(topic) is None:
                raise InputError(f"the bag does not define {kind}: record it as MCAP")
            readers[topic] = read
    return readers


def _ends_in(topic: Topic, word: str) -> bool:
    return topic.name.rpartition("/")[2] == word
