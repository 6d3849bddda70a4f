# How a thermal camera lines up with a visible one. These numbers fit no real pair of cameras:
# `uav-detect register` writes this file for yours. Either of the two parts may be left out.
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
