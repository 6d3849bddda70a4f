"""Small bags in every storage format. Noise makes each frame distinct and incompressible."""

import json
from functools import cache

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from uav_vehicle_detect.bags.types import MESSAGE_TYPES, STORE, header_at
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.messages.detections import detection_array
from uav_vehicle_detect.simulation.bag import START_NS, Script, image_message, write_bag
from uav_vehicle_detect.simulation.flight import Flight

PERIOD_NS = 100_000_000


@cache
def ros1_store():
    return get_typestore(Stores.ROS1_NOETIC)


class Recorder:
    """Messages are (topic, log time, message)."""

    def time(self, index):
        return START_NS + index * PERIOD_NS

    def frames(self, topic, pictures, compressed=False, frame_id="camera"):
        headers = [header_at(self.time(index), frame_id) for index in range(len(pictures))]
        return [
            (topic, self.time(index), image_message(header, picture, compressed))
            for index, (header, picture) in enumerate(zip(headers, pictures, strict=True))
        ]

    def noise(self, topic="/camera/image_raw", count=20, deep=False, side=64, **options):
        shape, dtype = ((side, side), np.uint16) if deep else ((side, side, 3), np.uint8)
        pictures = np.random.default_rng(0).integers(256, size=(count, *shape)).astype(dtype)
        return self.frames(topic, pictures, **options)

    def boxes(self, topic, index, rows, delay_ns=0, frame_id="camera"):
        """Each row is a class, a score and a box."""
        names, scores, boxes = zip(*rows, strict=True) if rows else ((), (), ())
        found = Detections(
            np.reshape(boxes, (-1, 4)), np.array(scores), np.arange(len(rows)), names
        )
        message = detection_array(MESSAGE_TYPES, header_at(self.time(index), frame_id), found)
        return topic, self.time(index) + delay_ns, message

    def write(self, path, messages, storage="MCAP", compression="NONE"):
        if storage == "ROS1":
            writer, store = rosbag1.Writer(path), ros1_store()
            if compression != "NONE":
                writer.set_compression(writer.CompressionFormat[compression])
            writer.chunk_threshold = 50_000
        else:
            plugin, store = rosbag2.StoragePlugin[storage], STORE
            writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
            mode = rosbag2.CompressionMode[compression]
            writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
        with writer:
            kinds = {topic: message.__msgtype__ for topic, _, message in messages}
            connections = {
                topic: writer.add_connection(topic, kind, typestore=store)
                for topic, kind in kinds.items()
            }
            for topic, time_ns, message in sorted(messages, key=lambda each: each[1]):
                data = STORE.serialize_cdr(message, kinds[topic])
                data = STORE.cdr_to_ros1(data, kinds[topic]) if storage == "ROS1" else data
                writer.write(connections[topic], time_ns, data)
        return path


@pytest.fixture(scope="session")
def recorder():
    return Recorder()


@pytest.fixture(scope="session")
def small_flight():
    return Flight(0, (320, 256))


@pytest.fixture(scope="session")
def flight_bag(tmp_path_factory, small_flight):
    """Six labelled pairs."""
    folder = tmp_path_factory.mktemp("bags") / "flight"
    write_bag(folder, small_flight, Script(seconds=0.6))
    return folder


@pytest.fixture
def evaluate():
    """The evaluation of a bag, without the seconds that drawing a report takes."""
    from uav_vehicle_detect.bags.reading import Bag
    from uav_vehicle_detect.evaluation.flights import RecordedFlight, Request
    from uav_vehicle_detect.pipeline.settings import Settings

    def run(path, settings=None, **request):
        with Bag(path) as bag:
            flight = RecordedFlight(bag, Settings(threads=1, **settings or {}), Request(**request))
            evaluation = flight.evaluate()
        json.dumps(evaluation.metrics, allow_nan=False)
        return evaluation

    return run
