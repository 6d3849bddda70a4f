# Every parameter of vehicle_detector, at its default. Copy this file and pass it as params_file.
# A misspelt name or a bad value stops the node at start-up.
/**:  # Any namespace.
  ros__parameters:
    # A model's name (`uav-detect models` lists them), or the path of a weights file.
    model: auto
    # The lowest score to publish, from 0 to 1. auto is the value stored with the weights.
    threshold: auto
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

    # raw subscribes to visible/image_raw, and compressed to visible/image_raw/compressed.
    transport: raw
    # reliable or best_effort. auto matches the camera's publisher.
    reliability: auto
    # Seconds without a frame or a result that count as an error. Raise it for cameras under 1 Hz.
    frame_timeout: 2.0

    # false leaves configuring and activating to a lifecycle manager.
    autostart: true
