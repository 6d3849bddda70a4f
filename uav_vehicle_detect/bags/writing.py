"""Writing an MCAP bag, which gets its name when it is complete."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from uav_vehicle_detect.bags.types import STORE, Record, Topic
from uav_vehicle_detect.storage import atomic_folder

METADATA_VERSION: Final = 8  # Version 9 stores QoS in a form that Humble cannot read.


class BagWriter:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._connections: dict[Topic, Connection] = {}

    def write(self, name: str, logged_ns: int, message: Any) -> None:
        topic = Topic(name, message.__msgtype__)
        self.copy(Record(topic, logged_ns, STORE.serialize_cdr(message, topic.type)))

    def copy(self, record: Record) -> None:
        if record.topic not in self._connections:
            self._connections[record.topic] = self._connect(record.topic)
        self._writer.write(self._connections[record.topic], record.logged_ns, record.data)

    def _connect(self, topic: Topic) -> Connection:
        writer, name, kind, qos = self._writer, topic.name, topic.type, topic.qos
        if not topic.definition and kind in STORE.types:
            return writer.add_connection(name, kind, typestore=STORE, offered_qos_profiles=qos)
        added = writer.add_connection(
            name, kind, msgdef=topic.definition, rihs01="unknown", offered_qos_profiles=qos
        )
        # rosbags insists on a type hash, where rosbag2 leaves an unknown one empty.
        writer.connections[-1] = added._replace(digest="")
        return writer.connections[-1]


@contextmanager
def new_bag(folder: Path) -> Iterator[BagWriter]:
    with (
        atomic_folder(folder) as partial,
        Writer(partial, version=METADATA_VERSION, storage_plugin=StoragePlugin.MCAP) as writer,
    ):
        yield BagWriter(writer)
