"""What the locator reads and publishes, as message fields."""

import math
from typing import Any

import numpy as np

from uav_vehicle_detect.messages.detections import (
    MessageTypes,
    best_hypothesis,
    pose_message,
    read_detections,
)
from uav_vehicle_detect.messages.images import stamp_ns
from uav_vehicle_detect.tracking.locator import Located, Sighting

UNKNOWN_ANGLE_VARIANCE = math.pi**2 / 3  # Of an angle that could be anything.
HEIGHT_M = 1.5  # Not measured: it only makes the box visible.


def read_sighting(message: Any) -> Sighting:
    """From a Detection2DArray."""
    header, entries = message.header, message.detections
    classes = sorted({best_hypothesis(entry)[0] for entry in entries})
    found, ids = read_detections(message, classes), [entry.id for entry in entries]
    return Sighting(header, stamp_ns(header) / 1e9, header.frame_id, found, ids)


def vehicle_array(types: MessageTypes, located: Located) -> Any:
    """A Detection3DArray. Each position is in `bbox.center`, and with its covariance in `pose`."""
    box, hypothesis, result, detection, array = (
        types[f"vision_msgs/msg/{name}"]
        for name in (
            "BoundingBox3D",
            "ObjectHypothesis",
            "ObjectHypothesisWithPose",
            "Detection3D",
            "Detection3DArray",
        )
    )
    unsure, vector = (types[f"geometry_msgs/msg/{n}"] for n in ("PoseWithCovariance", "Vector3"))
    stamp, frame_id = located.sighting.header.stamp, located.pose.frame_id
    header = types["std_msgs/msg/Header"](stamp=stamp, frame_id=frame_id)
    covariances = np.tile(np.eye(6) * UNKNOWN_ANGLE_VARIANCE, (len(located.ids), 1, 1))
    covariances[:, :3, :3] = located.covariances
    entries = [
        detection(
            header=header,
            results=[
                result(
                    hypothesis=hypothesis(class_id=name, score=score),
                    pose=unsure(pose=pose, covariance=covariance),
                )
            ],
            bbox=box(center=pose, size=vector(x=size, y=size, z=HEIGHT_M)),
            id=track,
        )
        for track, name, score, pose, covariance, size in zip(
            located.ids,
            located.class_names,
            located.scores.astype(float).tolist(),
            [pose_message(types, position) for position in located.positions.tolist()],
            covariances.reshape(-1, 36),
            located.sizes.tolist(),
            strict=True,
        )
    ]
    return array(header=header, detections=entries)
