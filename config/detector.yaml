# Every parameter of vehicle_detector, at its default. Copy this file and pass it as params_file.
# A misspelt name or a bad value stops the node at start-up.
/**:  # Any namespace.
  ros__parameters:
    # A model's name (`uav-detect models` lists them), or the path of a weights file.
    model: auto
    # The lowest score to publish, from 0 to 1. auto is the value stored with the weights.
    threshold: auto
    # The lowest score that gets an id. auto is the value stored with the weights.
    track_threshold: auto
    # The most vehicles in one message.
    max_detections: 300

    # torch or openvino. auto is the fastest on this machine.
    backend: auto
    # cpu, cuda or cuda:N. auto takes a GPU if there is one; cuda refuses to start without one.
    device: auto
    # f32, f16 or int8. auto is the fastest on this machine.
    precision: auto
    # CPU threads for the network; 0 is all of them. Lower it to leave cores for flight software.
    threads: 0

    # The longest side that the network sees, in pixels. auto is the value stored with the weights.
    input_size: auto
    # Cut large frames into tiles instead of shrinking them: slower, and finds smaller vehicles.
    tile: false
    # The frames' size, such as 1920x1080, to compile for at start-up, or none. auto is the rig
    # file's, or 640x512. Any other size works too, but its first frame waits some seconds.
    frame_size: auto

    # both, visible or thermal. auto takes whichever send frames; both warns of a missing one.
    # Each launch file sets this for itself.
    cameras: auto
    # raw subscribes to CAMERA/image_raw, and compressed to CAMERA/image_raw/compressed.
    transport: raw
    # reliable or best_effort. auto matches each camera's publisher.
    reliability: auto
    # Seconds without a frame or a result that count as an error. Raise it for cameras under 1 Hz.
    frame_timeout: 2.0
    # true if the thermal camera shows warm things dark.
    black_hot: false
    # The cameras' registration, from `uav-detect register`. It comes before their CameraInfos.
    rig_file: ""
    # Compare the frames once a second, and fuse them only while they seem to line up.
    check_alignment: true

    # builtin or message_filters. They give the same pairs; the launch files choose message_filters.
    pairing: builtin
    # stamp, or arrival for drivers whose stamps are zero or on different clocks.
    pair_by: stamp
    # Seconds by which a pair's stamps may differ. auto is 0.6 of the faster camera's period,
    # from 0.02 to 0.06.
    pair_tolerance: auto
    # Seconds added to thermal stamps to give the visible camera's clock. auto is the rig file's.
    time_offset: auto
    # Seconds without a pair before going on with one camera.
    pair_timeout: 0.25

    # Seconds of byte-identical frames that count as frozen; 0 is never.
    frozen_after: 0.2
    # The visible picture's mean grey level: degraded, and blind.
    dark_below: 40.0
    black_below: 4.0
    # The visible picture's saturated share: degraded, and blind.
    glaring_above: 0.3
    dazzled_above: 0.8
    # Either camera's contrast and sharpness that are degraded, and detail that is blind.
    low_contrast_below: 60.0
    blurred_below: 0.6
    covered_below: 2.0
    # The expected recall under which the detector is degraded, and blind.
    degraded_recall: 0.4
    blind_recall: 0.1
    # Conditions in which it is degraded whatever the expected recall.
    severe_weather: heavy_rain snow sleet dense_fog

    # false leaves configuring and activating to a lifecycle manager.
    autostart: true
