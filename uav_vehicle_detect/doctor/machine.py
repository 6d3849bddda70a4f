"""The interpreter, the libraries, the weights and ROS."""

import importlib
import os
import platform
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.doctor.finding import Finding
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference.detector import Detector
from uav_vehicle_detect.inference.devices import has_nvidia_driver
from uav_vehicle_detect.pipeline.health import Level

PACKAGE = "uav_vehicle_detect"
NVIDIA_TORCH = "On a Jetson, install NVIDIA's torch for your JetPack; see docs/deployment.md."
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")


def check_interpreter() -> Iterator[Finding]:
    versions = f"NumPy {np.__version__}, OpenCV {cv2.__version__}"
    yield Finding("Python", f"{platform.python_version()} at {sys.executable}, {versions}")
    for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        if (script := Path(prefix, "lib", PACKAGE, "detector_node")).is_file():
            theirs = Path(script.read_text().partition("\n")[0].removeprefix("#!").strip())
            # Not resolved: a virtual environment's interpreter is a link to the system's.
            if theirs.parent != Path(sys.executable).parent:
                fix = "In this environment, delete build/ and run `python -m colcon build`."
                yield Finding("Python", f"{script} runs under {theirs}", Level.ERROR, fix)
            return


def check_torch() -> Iterator[Finding]:
    try:
        torch = importlib.import_module("torch")
    except (ImportError, OSError) as error:
        yield Finding("torch", f"does not import: {error}", Level.ERROR, NVIDIA_TORCH)
        return
    if torch.cuda.is_available():
        yield Finding("torch", f"{torch.__version__} on {torch.cuda.get_device_name()}")
    elif has_nvidia_driver():
        text = f"{torch.__version__} cannot use this machine's GPU"
        yield Finding("torch", text, Level.ERROR, NVIDIA_TORCH)
    elif find_spec("openvino"):
        yield Finding("torch", f"{torch.__version__}; there is no GPU, so OpenVINO runs on the CPU")
    else:
        text = f"{torch.__version__} on the CPU, which is the slowest back end"
        yield Finding("torch", text, Level.WARN, "On x86-64, run `pip install openvino`.")


def check_models(model: str) -> Iterator[Finding]:
    """Runs each mode once, which also leaves its conversion in the cache for the flight."""
    try:
        detector = Detector(model)
        for mode in Mode if "thermal" in detector.cameras else [Mode.VISIBLE]:
            detector.warm_up(mode, (64, 64))
            used = detector.model_for(mode)
            engine = f"{used.backend}, {used.device}, {used.precision}"
            text = f"{used.name} ({used.weights.sha256[:12]}) runs on {engine}"
            if used.weights.description.recall:
                yield Finding(f"Model, {mode.value}", text)
            else:
                fix = "Run `uav-detect calibrate`, so that the node can warn of a low recall."
                yield Finding(f"Model, {mode.value}", f"{text}, uncalibrated", Level.WARN, fix)
    except InputError as error:
        yield Finding("Model", str(error), Level.ERROR, "Correct --model, or install again.")
    except (ImportError, OSError, RuntimeError) as error:
        yield Finding("Model", f"the back end fails: {error}", Level.ERROR, NVIDIA_TORCH)


def check_ros() -> Iterator[Finding]:
    if not find_spec("rclpy"):
        fix = "Run `source /opt/ros/humble/setup.bash`, or that of your distribution."
        yield Finding("ROS", "rclpy is not found", Level.ERROR, fix)
        return
    distribution = os.environ.get("ROS_DISTRO", "of an unknown distribution")
    yield Finding("ROS", f"{distribution}, in domain {os.environ.get('ROS_DOMAIN_ID', 0)}")
    for package, level, user in (
        ("vision_msgs", Level.ERROR, "every node"),
        ("message_filters", Level.WARN, "dual_camera.launch.py"),
    ):
        if not find_spec(package):
            fix = f"Run `sudo apt install ros-$ROS_DISTRO-{package.replace('_', '-')}`."
            yield Finding("ROS", f"{package} is not found, and {user} needs it", level, fix)
    profiles = [os.environ.get(name, "") for name in PROFILE_VARIABLES]
    is_fast_dds = "fastrtps" in os.environ.get("RMW_IMPLEMENTATION", "fastrtps")
    if is_fast_dds and not any(Path(profile).is_file() for profile in profiles):
        fix = f"Set {PROFILE_VARIABLES[0]} to config/fastdds.xml, for the cameras' drivers too."
        yield Finding("DDS", "Fast DDS's default profile loses large frames", Level.WARN, fix)
