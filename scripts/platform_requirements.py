"""Print the NumPy and OpenCV requirements that this interpreter's own copies already satisfy."""

from importlib.metadata import packages_distributions, version
from importlib.util import find_spec

# With the pin, pip picks older releases of the other dependencies instead of a newer NumPy.
print(f"numpy=={version('numpy')}" if find_spec("numpy") else "numpy>=1.21")

# A cv2 from apt or JetPack belongs to no distribution, so nothing is asked for in its place.
print(*packages_distributions().get("cv2", []) if find_spec("cv2") else ["opencv-python>=4.5"])
