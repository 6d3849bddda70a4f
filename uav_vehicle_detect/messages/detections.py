"""Detections to and from vision_msgs.

`types` maps a name such as "vision_msgs/msg/Point2D" to its class. Every field is given by
keyword, so the classes may be rclpy's or a bag library's.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from uav_vehicle_detect.detections import Detections

MessageTypes = Mapping[str, Any]


def detection_array(types: MessageTypes, header: Any, detections: Detections) -> Any:
    """A Detection2DArray that carries `header`, as does each of its detections."""
    point, pose, box, hypothesis, result, detection, array = (
        types[f"vision_msgs/msg/{name}"]
        for name in (
            "Point2D",
            "Pose2D",
            "BoundingBox2D",
            "ObjectHypothesis",
            "ObjectHypothesisWithPose",
            "Detection2D",
            "Detection2DArray",
        )
    )
    no_pose = types["geometry_msgs/msg/PoseWithCovariance"](
        pose=pose_message(types), covariance=np.zeros(36)
    )
    # A float64 field takes only a Python float: anything else aborts the process on Jazzy.
    boxes = detections.boxes.astype(float).tolist()
    scores = detections.scores.astype(float).tolist()
    names = [detections.classes[index] for index in detections.class_indices.tolist()]
    entries = [
        detection(
            header=header,
            results=[result(hypothesis=hypothesis(class_id=name, score=score), pose=no_pose)],
            bbox=box(
                center=pose(position=point(x=x + width / 2, y=y + height / 2), theta=0.0),
                size_x=width,
                size_y=height,
            ),
            id=track,
        )
        for track, name, score, (x, y, width, height) in zip(
            detections.ids, names, scores, boxes, strict=True
        )
    ]
    return array(header=header, detections=entries)


def read_detections(message: Any, classes: Sequence[str]) -> Detections:
    """The inverse of `detection_array`, but for the ids, which others may give as any text."""
    boxes = [
        (box.center.position.x, box.center.position.y, box.size_x, box.size_y)
        for box in (entry.bbox for entry in message.detections)
    ]
    centres, sizes = np.hsplit(np.array(boxes, np.float32).reshape(-1, 4), 2)
    best = list(map(best_hypothesis, message.detections))
    return Detections(
        boxes=np.hstack([centres - sizes / 2, sizes]),
        scores=np.array([score for _, score in best], np.float32),
        class_indices=np.array([classes.index(name) for name, _ in best], int),
        classes=tuple(classes),
    )


def best_hypothesis(detection: Any) -> tuple[str, float]:
    """Its class and score. Other detectors may give several, or none."""
    guesses = ((each.hypothesis.class_id, each.hypothesis.score) for each in detection.results)
    return max(guesses, key=lambda guess: guess[1], default=("unknown", 0.0))


def label_info(types: MessageTypes, header: Any, classes: Sequence[str], threshold: float) -> Any:
    """A LabelInfo: the classes that the model knows, and the lowest score that it reports."""
    class_map = [
        types["vision_msgs/msg/VisionClass"](class_id=index, class_name=name)
        for index, name in enumerate(classes)
    ]
    return types["vision_msgs/msg/LabelInfo"](
        header=header, class_map=class_map, threshold=float(threshold)
    )


def pose_message(
    types: MessageTypes, position: Sequence[float] = (0.0, 0.0, 0.0), yaw: float = 0.0
) -> Any:
    x, y, z = position
    return types["geometry_msgs/msg/Pose"](
        position=types["geometry_msgs/msg/Point"](x=x, y=y, z=z),
        orientation=types["geometry_msgs/msg/Quaternion"](
            x=0.0, y=0.0, z=math.sin(yaw / 2), w=math.cos(yaw / 2)
        ),
    )
