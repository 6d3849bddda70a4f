import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header
from vision_msgs import msg as vision_msgs

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.messages.detections import detection_array, label_info, read_detections
from uav_vehicle_detect.ros.message_types import MESSAGE_TYPES

CLASSES = ("car", "bus")
HEADER = Header(frame_id="camera")


def over_the_wire(message):
    return deserialize_message(serialize_message(message), type(message))


def two_vehicles(box_type=np.float32):
    boxes = np.array([[10, 20, 30, 40], [0, 0, 641, 512]], box_type)
    return Detections(boxes, np.float32([0.75, 0.5]), np.array([1, 0]), CLASSES)


@pytest.mark.parametrize("box_type", [np.float32, np.int64])
def test_a_box_is_sent_as_its_centre_and_size_with_its_class_name(box_type):
    message = over_the_wire(detection_array(MESSAGE_TYPES, HEADER, two_vehicles(box_type)))
    first = message.detections[0]
    assert message.header == first.header == HEADER
    assert (first.bbox.center.position.x, first.bbox.center.position.y) == (25, 40)
    assert (first.bbox.size_x, first.bbox.size_y) == (30, 40)
    assert first.results[0].hypothesis == vision_msgs.ObjectHypothesis(class_id="bus", score=0.75)


@pytest.mark.parametrize("count", [0, 2])
def test_detections_come_back_as_they_were_sent(count):
    both = two_vehicles()
    sent = Detections(both.boxes[:count], both.scores[:count], both.class_indices[:count], CLASSES)
    message = over_the_wire(detection_array(MESSAGE_TYPES, HEADER, sent))
    assert list(read_detections(message, CLASSES)) == list(sent)


def test_label_info_numbers_the_classes():
    message = over_the_wire(label_info(MESSAGE_TYPES, HEADER, CLASSES, np.float32(0.25)))
    assert {entry.class_id: entry.class_name for entry in message.class_map} == {0: "car", 1: "bus"}
    assert message.threshold == 0.25
