# Every parameter of vehicle_locator, at its default. Copy this file, declare your mount in it and
# pass it as locator_params_file. A misspelt name or a bad value stops the node at start-up.
/**:  # Any namespace.
  ros__parameters:
    # How the camera is carried; auto is the rig file's, if any.
    # auto or one of nadir, fixed, gimbal.
    mount: auto
    # Degrees clockwise about the line of sight.
    mount_roll: 0.0
    # Degrees up from straight ahead; -90 is down.
    mount_pitch: 0.0
    # Degrees to the right of the nose.
    mount_yaw: 0.0

    # The ground's height in the pose's frame, without a rangefinder.
    ground_z: 0.0
    # Seconds from a visible frame's exposure to its stamp.
    camera_delay: 0.0
    # Rays fewer degrees than this below the horizon are withheld.
    least_depression: 10.0
    # The most seconds between two poses to interpolate across.
    longest_pose_gap: 0.75
    # A frame more seconds than this from the newest pose is on another clock.
    longest_latency: 3.0
    # Poses stamped more seconds than this in the future are on another clock.
    longest_pose_lead: 0.25

    # The error of a box's centre, in pixels.
    pixel_sigma: 2.0
    # Roll and pitch error in degrees, mount too.
    tilt_sigma: 1.0
    # Heading error in degrees, mount too.
    heading_sigma: 2.0
    # The aircraft's, in metres on each axis.
    position_sigma: 1.0
    # Metres by which the ground is not flat.
    ground_sigma: 2.0
    # Seconds of error in the frames' stamps.
    time_sigma: 0.02

    # The mount, the registration and any intrinsics.
    rig_file: ""
    # Where the aircraft's pose comes from.
    # One of odometry, px4, mavlink.
    pose_source: odometry
    # What the topic `gimbal` is relative to.
    # One of heading, earth, body.
    gimbal_frame: heading
    # What comes before fmu/out; empty is this node's namespace.
    px4_namespace: ""

    # The link for status, and for poses; empty is off.
    # udpin:HOST:PORT, udpout:HOST:PORT, a serial port under /dev, or empty.
    mavlink_url: ""
    # For a serial port.
    mavlink_baud: 921600
    # The aircraft's id; auto is the first autopilot heard.
    mavlink_system: auto
    # This node's id; MAVROS has 191.
    mavlink_component: 192
