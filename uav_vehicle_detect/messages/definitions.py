"""The messages of vision_msgs 4.1.1 (Humble and Jazzy), for machines that lack the package."""

_HEADER = "std_msgs/Header header"
_RESULTS = "vision_msgs/ObjectHypothesisWithPose[] results"

# Each message's name, and the lines of its .msg file.
VISION_MSGS: dict[str, tuple[str, ...]] = {
    "Point2D": ("float64 x", "float64 y"),
    "Pose2D": ("vision_msgs/Point2D position", "float64 theta"),
    "BoundingBox2D": ("vision_msgs/Pose2D center", "float64 size_x", "float64 size_y"),
    "BoundingBox3D": ("geometry_msgs/Pose center", "geometry_msgs/Vector3 size"),
    "ObjectHypothesis": ("string class_id", "float64 score"),
    "ObjectHypothesisWithPose": (
        "vision_msgs/ObjectHypothesis hypothesis",
        "geometry_msgs/PoseWithCovariance pose",
    ),
    "Detection2D": (_HEADER, _RESULTS, "vision_msgs/BoundingBox2D bbox", "string id"),
    "Detection3D": (_HEADER, _RESULTS, "vision_msgs/BoundingBox3D bbox", "string id"),
    "Detection2DArray": (_HEADER, "vision_msgs/Detection2D[] detections"),
    "Detection3DArray": (_HEADER, "vision_msgs/Detection3D[] detections"),
    "Classification": (_HEADER, "vision_msgs/ObjectHypothesis[] results"),
    "VisionClass": ("uint16 class_id", "string class_name"),
    "LabelInfo": (_HEADER, "vision_msgs/VisionClass[] class_map", "float32 threshold"),
}
