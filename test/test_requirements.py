"""What `pip install` asks for, given what the target interpreter already has."""

import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "scripts" / "platform_requirements.py"


@pytest.fixture
def prefix(tmp_path):
    venv.create(tmp_path, symlinks=True)
    return tmp_path


def install(prefix, module, distribution=None, version=None):
    packages = Path(sysconfig.get_path("purelib", "posix_prefix", {"base": prefix}))
    (packages / f"{module}.py").touch()
    if distribution:
        info = packages / f"{distribution.replace('-', '_')}-{version}.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: {distribution}\nVersion: {version}\n")
        (info / "top_level.txt").write_text(module)


def requirements(prefix):
    return subprocess.check_output([prefix / "bin/python", "-E", SCRIPT], text=True).split()


def test_a_bare_interpreter_gets_numpy_and_opencv(prefix):
    assert requirements(prefix) == ["numpy>=1.21", "opencv-python>=4.5"]


def test_a_jetson_keeps_its_numpy_and_its_opencv_from_apt(prefix):
    install(prefix, "numpy", "numpy", "1.21.5")
    install(prefix, "cv2")
    assert requirements(prefix) == ["numpy==1.21.5"]


def test_a_headless_opencv_is_not_overwritten_by_the_full_one(prefix):
    install(prefix, "cv2", "opencv-python-headless", "4.8.0")
    assert requirements(prefix) == ["numpy>=1.21", "opencv-python-headless"]
