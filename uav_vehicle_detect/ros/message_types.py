"""rclpy's message classes by name, as `messages` takes them."""

import geometry_msgs.msg
import std_msgs.msg
import vision_msgs.msg

MESSAGE_TYPES = {
    f"{module.__name__.replace('.', '/')}/{name}": member
    for module in (geometry_msgs.msg, std_msgs.msg, vision_msgs.msg)
    for name, member in vars(module).items()
    if isinstance(member, type)
}
