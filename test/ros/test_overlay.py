"""`overlay_node`, between two cameras and a stand-in for the detector."""

from importlib.util import find_spec

import numpy as np
import pytest
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.drawing import colour_of
from uav_vehicle_detect.messages.detections import detection_array
from uav_vehicle_detect.messages.images import read_image
from uav_vehicle_detect.ros.message_types import MESSAGE_TYPES

MISSING = [name for name in ("message_filters", "cv_bridge") if not find_spec(name)]
CAR = Detections(np.array([[100, 120, 30, 20]]), np.array([0.9]), np.array([0]), ("car",))


@pytest.mark.skipif(bool(MISSING), reason=f"needs {' and '.join(MISSING)}")
def test_boxes_are_drawn_on_the_image_that_they_name_even_after_a_loop(start_node, start_drivers):
    with start_node(executable="overlay") as probe:
        overlays, drivers = probe.listen(Image, "overlay/image_raw"), start_drivers(probe)
        publisher = probe.node.create_publisher(Detection2DArray, "detections", 10)

        def answer_latest_frame():
            for header in [each for each in drivers.sent if each.frame_id == camera][-1:]:
                publisher.publish(detection_array(MESSAGE_TYPES, header, CAR))

        def drawn():
            return [each for each in overlays if each.header in drivers.sent[first:]]

        probe.node.create_timer(0.03, answer_latest_frame)
        for camera, jump_ns in (("visible", 0), ("thermal", 0), ("visible", 20 * 10**9)):
            first = len(drivers.sent)
            drivers.stamps = dict.fromkeys(drivers.stamps, lambda ns, back=jump_ns: ns - back)
            probe.wait(lambda: len(drawn()) > 20)
            picture = read_image(overlays[-1])
            assert overlays[-1].header.frame_id == camera
            assert tuple(picture[120, 110]) == colour_of(0)
            assert picture[30:100].std() > 10


@pytest.mark.skipif(not MISSING, reason="nothing that it needs is missing")
def test_it_names_the_package_that_it_lacks(start_node):
    with start_node(executable="overlay") as probe:
        assert probe.exit_status() == 1
    assert f"needs the ROS package {MISSING[0]}" in probe.log_path.read_text()
