"""A real `locator_node`, fed one flight by each pose source.

The aircraft banks 20 degrees as it flies east at 4 m/s, 100 m above its origin and 80 m above the
ground. Its gimbal looks 45 degrees down to the right, so the middle of the image is 80 m south.
"""

import json
import time
from functools import cache, partial

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, Quaternion, QuaternionStamped
from nav_msgs.msg import Odometry
from pytest import approx
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, NavSatFix, NavSatStatus, Range
from std_msgs.msg import Header, String
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import MarkerArray

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.messages.detections import detection_array
from uav_vehicle_detect.messages.images import stamp_ns
from uav_vehicle_detect.ros.message_types import MESSAGE_TYPES
from uav_vehicle_detect.ros.outputs import LATCHED

SPEED, SLANT_M = 4.0, 80 / np.cos(np.radians(20))
DEGREE_EAST_M, DEGREE_NORTH_M = 55800, 111412  # At 60 degrees north.
K = [1000.0, 0.0, 639.5, 0.0, 1000.0, 359.5, 0.0, 0.0, 1.0]
INFO = CameraInfo(header=Header(frame_id="eo"), k=K, width=1280, height=720)
CAR = Detections(np.array([[625.0, 350, 30, 20]]), np.array([0.9]), np.array([0]), ("car",))


def xyzw(yaw, pitch, roll):
    return Rotation.from_euler("ZYX", (yaw, pitch, roll), degrees=True).as_quat().tolist()


def quaternion(*angles):
    return Quaternion(**dict(zip("xyzw", xyzw(*angles), strict=True)))


def wxyz(*angles):
    return np.roll(xyzw(*angles), 1).tolist()


class Aircraft:
    """Publishes for as long as the probe waits."""

    def __init__(self, probe, source, autopilot=None):
        self.autopilot, self.started_s, self.clock_error_s = autopilot, time.time(), 0
        self.frame_lead_s = 0.02  # Ahead of its pose, which it must wait for.
        self.repeats_info = True
        self._publisher = cache(
            lambda kind, topic: probe.node.create_publisher(kind, topic, qos_profile_sensor_data)
        )
        self._send_pose = getattr(self, f"_{source}")
        self.vehicles = probe.listen(Detection3DArray, "vehicles")
        probe.node.create_timer(0.047, self._step)

    def _publish(self, topic, message):
        self._publisher(type(message), topic).publish(message)

    def _header(self, time_s, frame_id):
        return Header(stamp=Time(nanoseconds=int(time_s * 1e9)).to_msg(), frame_id=frame_id)

    def _step(self):
        now_s = time.time()
        east = SPEED * (now_s - self.started_s)
        self._send_pose(now_s + self.clock_error_s, east, 10 + east / DEGREE_EAST_M)
        header = self._header(now_s + self.frame_lead_s, "eo")
        if self.repeats_info:
            self._publish("visible/camera_info", INFO)
        self._publish("detections", detection_array(MESSAGE_TYPES, header, CAR))

    def _odometry(self, time_s, east, longitude):
        odometry = Odometry(header=(header := self._header(time_s, "map")))
        odometry.pose.pose.position = Point(x=east, y=0.0, z=100.0)
        odometry.pose.pose.orientation = quaternion(0, 0, 20)
        self._publish("odometry", odometry)
        place = {"latitude": 60.0, "longitude": longitude, "altitude": 540.0}
        self._publish("fix", NavSatFix(header=header, status=NavSatStatus(status=0), **place))
        self._publish("range", Range(header=header, max_range=200.0, range=float(SLANT_M)))
        self._publish("gimbal", QuaternionStamped(header=header, quaternion=quaternion(-90, 45, 0)))

    def _px4(self, time_s, east, longitude):
        import px4_msgs.msg as px4

        times = dict.fromkeys(("timestamp", "timestamp_sample"), int(time_s * 1e6))
        pose = {"pose_frame": 1, "position": [0.0, east, -100.0], "q": wxyz(90, 0, 20)}
        self._publish("fmu/out/vehicle_odometry", px4.VehicleOdometry(**times, **pose))
        fix = px4.VehicleGlobalPosition(**times, lat=60.0, lon=longitude, alt=500.0)
        fix.lat_lon_valid = fix.alt_valid = True
        self._publish("fmu/out/vehicle_global_position", fix)
        local = px4.VehicleLocalPosition(**times, dist_bottom=80.0, dist_bottom_sensor_bitfield=1)
        local.xy_valid = local.z_valid = local.dist_bottom_valid = True
        self._publish("fmu/out/vehicle_local_position_v1", local)
        gimbal = px4.GimbalDeviceAttitudeStatus(timestamp=times["timestamp"], q=wxyz(90, -45, 0))
        self._publish("fmu/out/gimbal_device_attitude_status", gimbal)

    def _mavlink(self, time_s, east, longitude):
        self.autopilot.beat()
        mav, unknown = self.autopilot.mav, [np.nan] * 21
        boot_us = int((time_s - self.started_s + 30) * 1e6)
        pose = 0, east, -100, wxyz(90, 0, 20)
        mav.odometry_send(boot_us, 1, 12, *pose, *[0] * 6, unknown, unknown)
        place = 600_000_000, round(longitude * 1e7), 500_000
        mav.global_position_int_send(boot_us // 1000, *place, *[0] * 5)
        mav.distance_sensor_send(0, 20, 20000, round(SLANT_M * 100), 0, 0, 25, 0)
        mav.gimbal_device_attitude_status_send(0, 0, 0, 64, wxyz(180, -45, 0), 0, 0, 0, 0)


@pytest.mark.parametrize(
    ("source", "altitude"),
    [
        ("odometry", (460, "ellipsoid")),
        ("px4", (420, "mean_sea_level")),
        ("mavlink", (420, "mean_sea_level")),
    ],
)
def test_every_pose_source_gives_the_same_place(start_node, autopilot, source, altitude):
    if source == "px4":
        pytest.importorskip("px4_msgs")
    link = {"mavlink_url": autopilot.url} if source == "mavlink" else {}
    parameters = {"mount": "gimbal", "pose_source": source, **link}
    with start_node(executable="locator", **parameters) as probe:
        aircraft = Aircraft(probe, source, autopilot)
        texts = probe.listen(String, "vehicles/geojson")
        markers = probe.listen(MarkerArray, "vehicles/markers")
        probe.status(lambda status: status.get("ground") == "rangefinder")
        texts.clear()
        probe.wait(
            lambda: (
                len(texts) > 30 and "null" not in texts[-1].data and markers and aircraft.vehicles
            )
        )
    assert probe.exit_status() == 0

    message, (feature,) = aircraft.vehicles[-1], json.loads(texts[-1].data)["features"]
    (vehicle,) = message.detections
    at, east = (
        vehicle.bbox.center.position,
        SPEED * (stamp_ns(message.header) / 1e9 - aircraft.started_s),
    )
    print(source, "error in metres:", at.x - east, at.y + 80, at.z - 20)
    assert (message.header.frame_id, vehicle.results[0].hypothesis.class_id) == ("map", "car")
    assert (at.x, at.y, at.z) == approx((east, -80, 20), abs=0.2)
    assert np.linalg.eigvalsh(vehicle.results[0].pose.covariance.reshape(6, 6)).min() > 0
    said, (longitude, latitude) = feature["properties"], feature["geometry"]["coordinates"]
    metres = (longitude - 10) * DEGREE_EAST_M, (latitude - 60) * DEGREE_NORTH_M
    assert metres == approx((SPEED * (said["time_s"] - aircraft.started_s), -80), abs=0.2)
    assert (said["altitude_m"], said["altitude_datum"]) == approx(altitude, abs=0.05)
    assert (said["speed_m_s"], said["heading_deg"]) == approx((SPEED, 90), abs=0.5)
    assert markers[-1].markers[-1].text.startswith("car L")


def test_poses_on_another_clock_are_withheld_until_it_is_set(start_node):
    with start_node(executable="locator", mount="nadir") as probe:
        aircraft = Aircraft(probe, "odometry")
        aircraft.clock_error_s = 37
        status = probe.status(lambda status: status["state"] == "other_clock")
        assert (status["level"], aircraft.vehicles) == ("ERROR", [])
        aircraft.clock_error_s = 0
        probe.wait(lambda: aircraft.vehicles)
        aircraft.clock_error_s, aircraft.frame_lead_s = 2, 0
        probe.status(lambda status: "ahead of this computer" in status["message"])


def test_a_calibration_that_was_latched_before_the_node_started_is_used(start_node):
    with start_node(executable="locator", mount="nadir") as probe:
        probe.node.create_publisher(CameraInfo, "visible/camera_info", LATCHED).publish(INFO)
        aircraft = Aircraft(probe, "odometry")
        aircraft.repeats_info = False
        (vehicle,) = probe.wait(lambda: aircraft.vehicles)[0].detections
    at = vehicle.bbox.center.position
    assert at.y == approx((100 - at.z) * np.tan(np.radians(20)), abs=0.01)


def test_without_a_mount_it_says_so_and_still_informs_the_operator(start_node, autopilot):
    with start_node(executable="locator", mavlink_url=autopilot.url) as probe:
        aircraft = Aircraft(probe, "odometry")
        reports = probe.node.create_publisher(DiagnosticArray, "diagnostics", 10)
        statuses = [
            DiagnosticStatus(
                name=f"{namespace}/vehicle_detector: detector",
                values=[
                    KeyValue(key="state", value="detecting"),
                    KeyValue(key="output_hz", value=hz),
                ],
            )
            for namespace, hz in ((probe.node.get_namespace()[1:], "14.5"), ("other", "1.0"))
        ]
        probe.node.create_timer(0.2, lambda: reports.publish(DiagnosticArray(status=statuses)))
        probe.node.create_timer(0.2, autopilot.beat)
        expected = {("vehicles", 1), ("det_hz", 14.5), ("recall", -1)}
        values = partial(autopilot.of_type, "NAMED_VALUE_FLOAT")
        probe.wait(lambda: {(each.name, each.value) for each in values()} >= expected)
        status = probe.status(lambda each: each.get("mavlink", {}).get("state") == "connected")
        probe.wait(lambda: autopilot.of_type("STATUSTEXT"))
    assert (status["state"], aircraft.vehicles) == ("no_mount", [])
