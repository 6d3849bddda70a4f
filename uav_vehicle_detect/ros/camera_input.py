"""A camera subscription that matches its publisher's reliability and can say why it is silent."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

# Humble defines this class in qos_event and Jazzy in event_handler; both have it here.
from rclpy.subscription import Subscription, SubscriptionEventCallbacks
from sensor_msgs.msg import CompressedImage, Image

# DDS overwrites a full queue without telling, so it has room for a burst. The callback only hands
# each frame on, which keeps the queue empty and leaves the dropping to a pipeline that counts it.
QUEUE_DEPTH = 10
MATCH_PERIOD_S = 0.2  # How often to call `match_publishers`.
_COMPRESSED_SUFFIX = "/compressed"
_TRANSPORTS = {"sensor_msgs/msg/Image": "raw", "sensor_msgs/msg/CompressedImage": "compressed"}


class CameraInput:
    def __init__(
        self,
        node: Node,
        topic: str,
        transport: str,
        reliability: str,
        on_message: Callable[[Any], None],
        on_lost: Callable[[int], None],
    ) -> None:
        self._node, self._transport, self._wanted = node, transport, reliability
        self._on_message, self._on_lost = on_message, on_lost
        self._type, self._name = Image, topic
        if transport == "compressed":
            # As image_transport does, so that one remapping serves both transports.
            base = node.resolve_topic_name(topic).removesuffix(_COMPRESSED_SUFFIX)
            self._type, self._name = CompressedImage, base + _COMPRESSED_SUFFIX
        self.topic = node.resolve_topic_name(self._name)
        self.reliability = self._best_reliability()
        self._subscription = self._subscribe()

    def match_publishers(self) -> None:
        """Subscribe anew if the publishers now call for the other reliability."""
        reliability = self._best_reliability()
        if reliability != self.reliability:
            self.close()
            self.reliability = reliability
            self._subscription = self._subscribe()

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def explain_silence(self) -> str:
        """The likeliest reason that no frame arrives."""
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        if not publishers:
            others = ", ".join(self._published_image_topics()) or "none"
            return f"nothing publishes it; image topics that exist: {others}"
        publisher = publishers[0]
        transport = _TRANSPORTS.get(publisher.topic_type)
        if transport != self._transport:
            advice = f"set transport to {transport}" if transport else "that is not an image"
            return f"{publisher.node_name} publishes {publisher.topic_type} there; {advice}"
        if self.reliability == "reliable" and self._has_best_effort_publisher():
            return "its publisher is best-effort, which needs reliability auto or best_effort"
        return f"{publisher.node_name} advertises it, but nothing arrives"

    def _best_reliability(self) -> str:
        if self._wanted != "auto":
            return self._wanted
        # A reliable subscription gets nothing from a best-effort publisher, and a best-effort one
        # loses large frames. Starting reliable never has to break a working connection.
        return "best_effort" if self._has_best_effort_publisher() else "reliable"

    def _has_best_effort_publisher(self) -> bool:
        return any(
            publisher.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT
            for publisher in self._node.get_publishers_info_by_topic(self.topic)
        )

    def _subscribe(self) -> Subscription:
        qos = QoSProfile(depth=QUEUE_DEPTH, reliability=ReliabilityPolicy[self.reliability.upper()])
        events = SubscriptionEventCallbacks(
            message_lost=self._count_lost,
            use_default_callbacks=False,
        )
        return self._node.create_subscription(
            self._type, self._name, self._on_message, qos, event_callbacks=events
        )

    def _count_lost(self, event: Any) -> None:
        self._on_lost(event.total_count_change)

    def _published_image_topics(self) -> list[str]:
        own = {publisher.topic_name for publisher in self._node.publishers}
        return [
            f"{name} ({_TRANSPORTS[types[0]]})"
            for name, types in sorted(self._node.get_topic_names_and_types())
            if types[0] in _TRANSPORTS and name not in own and self._node.count_publishers(name)
        ]
