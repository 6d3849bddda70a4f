"""A bag of any kind as one stream of ROS 2 messages."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from uav_vehicle_detect.bags.files import readable_form, storage_files
from uav_vehicle_detect.bags.parts import Part
from uav_vehicle_detect.bags.types import CAMERA_INFO, HEADER, RANGE, STORE, Record, Topic
from uav_vehicle_detect.errors import InputError


class Bag(ExitStack):
    """`counts` has each topic's messages, and `warnings` says what could not be read."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.warnings: list[str] = []
        self._ros1_types = get_typestore(Stores.EMPTY)
        self._stores: dict[Topic, Typestore | None] = {}
        with ExitStack() as stack:
            self.files, promised = storage_files(path, self.warn)
            scratch = Path(stack.enter_context(TemporaryDirectory()))
            self._parts = [
                Part(readable_form(file, scratch, self.warn), stack, self.warn)
                for file in self.files
            ]
            self.counts: Counter[Topic] = Counter()
            for part in self._parts:
                for topic, count in (+part.counts).items():
                    self.counts[self._from_ros1(topic) if part.is_ros1 else topic] += count
            if not self.counts:
                raise InputError("; ".join([f"{path} holds no messages", *self.warnings]))
            if (lost := (promised or 0) - self.counts.total()) > 0:
                self.warn(f"{lost} of the {promised} messages that were recorded are lost")
            self.push(stack.pop_all())

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def records(
        self, topics: Iterable[Topic], times_ns: Collection[int] | None = None
    ) -> Iterator[Record]:
        """In CDR, as recorded. With `times_ns`, only those that were logged then."""
        wanted = set(topics)
        chosen = {topic: topic for topic in self.counts if topic in wanted}  # ROS 2 definitions
        for part in self._parts:
            for topic, logged_ns, data in part.records(chosen, times_ns):
                try:
                    if part.is_ros1:
                        data = self._ros1_types.ros1_to_cdr(data, topic.type)
                    elif data[:4] == zstandard.FRAME_HEADER:  # CDR begins with a zero.
                        data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
                except (SerdeError, KeyError, zstandard.ZstdError):
                    self._skip(topic)
                else:
                    yield Record(chosen[topic], logged_ns, data)

    def messages(
        self, topics: Iterable[Topic], times_ns: Collection[int] | None = None
    ) -> Iterator[tuple[Topic, int, Any]]:
        for topic, logged_ns, data in self.records(topics, times_ns):
            try:
                store = self.store_for(topic) or STORE
                message = store.deserialize_cdr(memoryview(data), topic.type)
            except SerdeError:
                self._skip(topic)
            else:
                yield topic, logged_ns, message

    def store_for(self, topic: Topic) -> Typestore | None:
        """Range and PX4's types change between releases, so the bag's own definition counts."""
        known = STORE if topic.type in STORE.types else None
        if known and topic.type != RANGE:
            return known
        if topic not in self._stores:
            store = get_typestore(Stores.EMPTY)
            try:
                store.register(get_types_from_msg(topic.definition, topic.type))
                store.get_msgdef(topic.type)
            except (TypesysError, KeyError):
                self._stores[topic] = known
            else:
                self._stores[topic] = store if topic.definition else known
        return self._stores[topic]

    def _skip(self, topic: Topic) -> None:
        self.warn(
            f"messages on {topic.name} were skipped: they are damaged, or are not {topic.type} "
            "as Humble and Jazzy define it"
        )

    def _from_ros1(self, topic: Topic) -> Topic:
        """ROS 2 dropped the header's `seq`, and put CameraInfo's names in lower case."""
        try:
            types = get_types_from_msg(topic.definition, topic.type)
            types |= {name: STORE.fielddefs[name] for name in {HEADER, CAMERA_INFO} & set(types)}
            self._ros1_types.register(types)
            definition, _ = self._ros1_types.generate_msgdef(topic.type, ros_version=2)
        except (TypesysError, KeyError):
            definition = ""  # Its messages are skipped, with a warning, if they are ever read.
        return replace(topic, definition=definition)
