"""Thin ROS 2 nodes over the pipeline. Only this package imports rclpy."""
