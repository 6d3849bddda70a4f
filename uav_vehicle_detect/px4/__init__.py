"""The flight controller: poses from it, and status to its operator. Nothing here imports ROS."""
