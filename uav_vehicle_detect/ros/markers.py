"""Located vehicles for RViz and Foxglove: each one's 95% ellipse, and a label."""

import math

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from uav_vehicle_detect.messages.detections import pose_message
from uav_vehicle_detect.ros.message_types import MESSAGE_TYPES
from uav_vehicle_detect.tracking.geojson import error_ellipses
from uav_vehicle_detect.tracking.locator import Located

_LIFETIME = Duration(sec=2)  # So that nothing lingers while positions are withheld.
_ELLIPSE, _LABEL = ColorRGBA(r=0.2, g=0.9, b=0.3, a=0.4), ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
_LABEL_M = 2.0


def vehicle_markers(header: Header, located: Located) -> MarkerArray:
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    half_axes, angles = error_ellipses(located.covariances)
    for row, (x, y, z) in enumerate(located.positions.tolist()):
        length, width = (2 * half_axes[row]).tolist()
        speed = math.hypot(*located.velocities[row])
        name = f"{located.class_names[row]} {located.ids[row]}"
        shared = {"header": header, "id": row, "lifetime": _LIFETIME}
        markers += [
            Marker(
                **shared,
                ns="ellipses",
                type=Marker.CYLINDER,
                pose=pose_message(MESSAGE_TYPES, (x, y, z), angles[row]),
                scale=Vector3(x=length, y=width, z=0.1),
                color=_ELLIPSE,
            ),
            Marker(
                **shared,
                ns="labels",
                type=Marker.TEXT_VIEW_FACING,
                pose=pose_message(MESSAGE_TYPES, (x, y, z + _LABEL_M)),
                scale=Vector3(z=_LABEL_M),
                color=_LABEL,
                text=name if math.isnan(speed) else f"{name}\n{speed:.0f} m/s",
            ),
        ]
    return MarkerArray(markers=markers)
