# How the cameras line up and how they are carried. These numbers fit no real aircraft:
# `uav-detect register` writes the registration for yours. Any part may be left out.
version: 1

registration:
  # The frames' [width, height]. Resized streams of the same aspect ratio work too.
  visible_size: [1920, 1080]
  thermal_size: [640, 512]
  # A homography from thermal to visible pixels, as cv2.warpPerspective takes it.
  thermal_to_visible:
    - [2.0, 0.0, 320.0]
    - [0.0, 2.0, 28.0]
    - [0.0, 0.0, 1.0]

# Added to the thermal stamps. A thermal driver that stamps 40 ms late needs -0.04.
time_offset_s: 0.0

# The visible camera's mount, for the locator: nadir, fixed or gimbal.
mount:
  kind: fixed
  # From looking ahead and upright: yaw to the right, then pitch up, then roll clockwise.
  yaw_deg: 0
  pitch_deg: -45
  roll_deg: 0
  # Metres forward, right and down from the point that the aircraft's pose is of.
  offset_m: [0.15, 0.0, 0.1]

# For a driver that publishes no calibration; thermal_intrinsics is alike.
visible_intrinsics:
  frame_id: visible_optical_frame  # That of its images.
  size: [1920, 1080]
  k: [[1400, 0, 959.5], [0, 1400, 539.5], [0, 0, 1]]
  distortion_model: plumb_bob
  distortion: [-0.1, 0.02, 0, 0, 0]
