"""Packaging for both pip and colcon."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "uav_vehicle_detect"
MANIFEST = ElementTree.parse("package.xml")
EVALUATE = ["faster-coco-eval", "jinja2", "matplotlib>=3.6", "rosbags>=0.11.11,<0.12", "zstandard"]


def platform_requirements() -> list[str]:
    """The NumPy and OpenCV requirements that leave this interpreter's own copies in place."""
    # pip hides the installed packages from a build through PYTHONPATH, which -E ignores.
    command = [sys.executable, "-E", "scripts/platform_requirements.py"]
    return subprocess.check_output(command, text=True).split()


def files_in(folder: str, pattern: str) -> list[str]:
    return sorted(str(path) for path in Path(folder).glob(pattern))


setup(
    name=NAME,
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    license=MANIFEST.findtext("license"),
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["weights/*.safetensors", "ros/demo/fastdds.xml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", files_in("launch", "*.launch.py")),
        (f"share/{NAME}/config", files_in("config", "*")),
    ],
    install_requires=[
        *platform_requirements(),
        "torch",  # No bound, so that whichever build the platform has satisfies it.
        "onnx",
        "openvino; platform_machine == 'x86_64' or platform_machine == 'AMD64'",
        "pymap3d",
        "pymavlink>=2.4.41",
        "pyserial",  # pymavlink needs it for a serial link.
        "pyyaml",
        "rich",
        "safetensors",
        "scipy>=1.8",
        "typer>=0.12.4",
    ],
    extras_require={
        "train": [*EVALUATE, "huggingface_hub"],
        "evaluate": EVALUATE,
        "export": ["onnxruntime"],
        "dev": ["import-linter>=2.18", "mypy", "pytest>=8", "ruff", "types-PyYAML"],
    },
    entry_points={
        "console_scripts": [
            f"uav-detect = {NAME}.cli.main:main",
            f"detector_node = {NAME}.ros.detector_main:main",
            f"locator_node = {NAME}.ros.locator_main:main",
            f"overlay_node = {NAME}.ros.overlay_main:main",
            f"simulated_cameras = {NAME}.ros.demo.cameras_main:main",
        ]
    },
)
