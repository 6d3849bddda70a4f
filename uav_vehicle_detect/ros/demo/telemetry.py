"""Publishes the simulated aircraft's pose as MAVROS would, and its cameras' calibration."""

from collections.abc import Iterable

from geometry_msgs.msg import Point, Quaternion
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, NavSatFix, NavSatStatus
from std_msgs.msg import Header

from uav_vehicle_detect.ros.demo.camera import frame_id
from uav_vehicle_detect.simulation.camera import Camera
from uav_vehicle_detect.simulation.telemetry import true_fix, true_intrinsics, true_pose

BODY = "base_link"


class Telemetry:
    def __init__(self, node: Node, cameras: Iterable[str]) -> None:
        self._odometry = node.create_publisher(Odometry, "odometry", 10)
        self._fix = node.create_publisher(NavSatFix, "fix", 10)
        self._infos = {
            name: node.create_publisher(CameraInfo, f"{name}/camera_info", 10) for name in cameras
        }

    def publish(self, camera: Camera, stamp_ns: int) -> None:
        stamp, pose = Time(nanoseconds=stamp_ns).to_msg(), true_pose(camera, stamp_ns / 1e9)
        lens, fix = true_intrinsics(camera), true_fix(pose)
        for name, publisher in self._infos.items():
            info = CameraInfo(header=Header(stamp=stamp, frame_id=frame_id(name)), k=lens.k)
            info.width, info.height = lens.size
            info.distortion_model, info.d = lens.distortion_model, lens.distortion
            publisher.publish(info)

        odometry = Odometry(header=Header(stamp=stamp, frame_id=pose.frame_id), child_frame_id=BODY)
        x, y, z = pose.position.tolist()
        odometry.pose.pose.position = Point(x=x, y=y, z=z)
        x, y, z, w = pose.attitude.as_quat().tolist()
        odometry.pose.pose.orientation = Quaternion(x=x, y=y, z=z, w=w)
        self._odometry.publish(odometry)
        self._fix.publish(
            NavSatFix(
                header=Header(stamp=stamp, frame_id=BODY),
                status=NavSatStatus(status=NavSatStatus.STATUS_FIX),
                latitude=fix.latitude_deg,
                longitude=fix.longitude_deg,
                altitude=fix.altitude_m,
            )
        )
