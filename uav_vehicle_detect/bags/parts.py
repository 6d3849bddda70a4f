"""One storage file of a bag: read by its index, or from the front where that fails."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2

from uav_vehicle_detect.bags.files import Warn, storage_format
from uav_vehicle_detect.bags.salvage import SCANNERS
from uav_vehicle_detect.bags.types import Record, Topic


class Part:
    """Damage raises errors of every kind in the parsers, so all are caught, and reported."""

    def __init__(self, path: Path, stack: ExitStack, warn: Warn) -> None:
        self._path, self._warn = path, warn
        self.is_ros1 = storage_format(path) == "bag"
        self.counts: Counter[Topic] = Counter()
        self._reader: Any = None
        path.open("rb").close()  # A file that may not be read is not a damaged one.
        try:
            self._reader = stack.enter_context((rosbag1 if self.is_ros1 else rosbag2).Reader(path))
        except Exception:
            self.counts.update(record.topic for record in self._scan())
            return
        self._topics = {
            each.id: Topic(
                each.topic,
                each.msgtype,
                each.msgdef.data,
                () if self.is_ros1 else each.ext.offered_qos_profiles,
            )
            for each in self._reader.connections
        }
        for each in self._reader.connections:
            self.counts[self._topics[each.id]] += each.msgcount

    def records(
        self, topics: Collection[Topic], times_ns: Collection[int] | None
    ) -> Iterator[Record]:
        given: Counter[Topic] = Counter()
        if self._reader:
            try:
                for record in self._look_up(topics, times_ns):
                    given[record.topic] += 1
                    yield record
                return
            except Exception:
                self._reader = None
        for record in self._scan():
            if record.topic in topics and (times_ns is None or record.logged_ns in times_ns):
                given[record.topic] -= 1
                if given[record.topic] < 0:
                    yield record

    def _look_up(
        self, topics: Collection[Topic], times_ns: Collection[int] | None
    ) -> Iterator[Record]:
        chosen = [each for each in self._reader.connections if self._topics[each.id] in topics]
        spans = [()] if times_ns is None else [(time, time + 1) for time in sorted(times_ns)]
        for span in spans if chosen else ():  # To rosbags, no connections means all.
            for connection, logged_ns, data in self._reader.messages(chosen, *span):
                yield Record(self._topics[connection.id], logged_ns, data)

    def _scan(self) -> Iterator[Record]:
        name, count, first_ns, last_ns = self._path.name, 0, 0, 0
        scanner = SCANNERS[storage_format(self._path)]
        try:
            for record in scanner(self._path, lambda loss: self._warn(f"{name}: {loss}")):
                count, last_ns = count + 1, record.logged_ns
                first_ns = last_ns if count == 1 else first_ns
                yield record
        except Exception as error:
            self._warn(
                f"{name} is incomplete ({error}): {count} messages over "
                f"{(last_ns - first_ns) / 1e9:.1f} s were read, and whatever followed is lost"
            )
