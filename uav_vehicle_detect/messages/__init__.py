"""Results to and from ROS message fields. Nothing here imports ROS."""
