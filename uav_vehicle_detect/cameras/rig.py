"""What is known about the cameras and their mount, and the YAML file that keeps it."""

from dataclasses import MISSING, asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.storage import atomic_path, read_text

VERSION = 1
# A resized stream's sides are rounded to whole or even pixels.
ASPECT_TOLERANCE = 0.005

MOUNTS = ("nadir", "fixed", "gimbal")

Size = tuple[int, int]  # Width and height.


@dataclass(frozen=True)
class Registration:
    """A homography, and the frame sizes for which it holds. Pixel centres are whole numbers."""

    visible_size: Size
    thermal_size: Size
    thermal_to_visible: Any  # Any 3x3 numbers, kept as tuples so that rigs compare by value.

    def __post_init__(self) -> None:
        for name in ("visible_size", "thermal_size"):
            object.__setattr__(self, name, _size(getattr(self, name), name))
        matrix = _numbers(self.thermal_to_visible, (3, 3), "thermal_to_visible must be 3x3 numbers")
        depths = frame_corners(self.thermal_size) @ matrix[2, :2] + matrix[2, 2]
        if np.linalg.matrix_rank(matrix) < 3 or depths.min() * depths.max() <= 0:
            raise InputError("thermal_to_visible collapses or folds the thermal frame")
        object.__setattr__(self, "thermal_to_visible", tuple(map(tuple, matrix.tolist())))


@dataclass(frozen=True)
class Intrinsics:
    """What a CameraInfo says. A driver's may be a placeholder, so nothing is refused here."""

    k: Any  # Nine numbers.
    size: Size
    distortion: Any = ()
    distortion_model: str = "plumb_bob"
    frame_id: str = ""

    @property
    def is_calibrated(self) -> bool:
        k = np.ravel(self.k)
        return bool(np.isfinite([*k, *self.distortion]).all() and min(k[0], k[4], *self.size) > 0)


@dataclass(frozen=True)
class Mount:
    """How the camera is carried.

    The angles turn a camera that looks ahead and upright, on the aircraft or on its gimbal: yaw to
    the right, then pitch up, then roll clockwise. So a pitch of -90 is nadir.
    """

    kind: str
    roll_deg: float = 0.0
    pitch_deg: float = 0.0
    yaw_deg: float = 0.0
    offset_m: Any = (0.0, 0.0, 0.0)  # Forward, right and down from the point that the pose is of.

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", str(self.kind).lower())
        if self.kind not in MOUNTS:
            raise InputError(f"the mount's kind must be {' or '.join(MOUNTS)}, not {self.kind!r}")
        for name in ("roll_deg", "pitch_deg", "yaw_deg"):
            angle = float(_numbers(getattr(self, name), (), f"{name} must be a number of degrees"))
            if angle and self.kind == "nadir":
                raise InputError("a nadir mount takes no angles: use fixed, with a pitch of -90")
            object.__setattr__(self, name, angle)
        offset = _numbers(self.offset_m, (3,), "offset_m must be [forward, right, down]")
        object.__setattr__(self, "offset_m", tuple(offset.tolist()))


@dataclass(frozen=True)
class Rig:
    registration: Registration | None = None
    time_offset_s: float = 0.0  # Added to thermal stamps, it gives the visible camera's clock.
    mount: Mount | None = None
    # For drivers that publish no calibration. These come before a CameraInfo.
    visible_intrinsics: Intrinsics | None = None
    thermal_intrinsics: Intrinsics | None = None

    def __post_init__(self) -> None:
        offset = _numbers(self.time_offset_s, (), "time_offset_s must be a number of seconds")
        object.__setattr__(self, "time_offset_s", float(offset))
        for name in ("visible_intrinsics", "thermal_intrinsics"):
            if given := getattr(self, name):
                object.__setattr__(self, name, _checked_intrinsics(given, name))

    @property
    def is_registered(self) -> bool:
        return self.registration is not None

    def homography(self, visible_size: Size, thermal_size: Size) -> np.ndarray:
        """From thermal to visible pixels, for streams of these sizes."""
        if (known := self.registration) is None:
            raise InputError("the rig holds no registration: make one with `uav-detect register`")
        for camera, size, calibrated in (
            ("visible", visible_size, known.visible_size),
            ("thermal", thermal_size, known.thermal_size),
        ):
            if not same_shape(size, calibrated):
                raise InputError(
                    f"the {camera} frames are {size[0]}x{size[1]}, but the rig is for "
                    f"{calibrated[0]}x{calibrated[1]}, which has another aspect ratio: "
                    "register the cameras again with `uav-detect register`"
                )
        to_stream = resizing(known.visible_size, visible_size)
        from_stream = resizing(thermal_size, known.thermal_size)
        return to_stream @ np.array(known.thermal_to_visible) @ from_stream


_SECTIONS = {
    "registration": Registration,
    "mount": Mount,
    "visible_intrinsics": Intrinsics,
    "thermal_intrinsics": Intrinsics,
}


def same_shape(size: Size, other: Size) -> bool:
    return abs(size[0] * other[1] / (size[1] * other[0]) - 1) <= ASPECT_TOLERANCE


def size_of(image: np.ndarray) -> Size:
    return image.shape[1], image.shape[0]


def frame_corners(size: Size) -> np.ndarray:
    return np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size - 0.5


def resizing(old: Size, new: Size) -> np.ndarray:
    """Where cv2.resize takes a pixel: the frame's edges stay put, not its first pixel's centre."""
    x, y = np.divide(new, old)
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def rig_from_camera_infos(
    visible_k: Any, visible_size: Size, thermal_k: Any, thermal_size: Size
) -> Rig | None:
    """For parallel cameras and a far scene. None unless both cameras are calibrated."""
    visible, thermal = (np.array(k, float).reshape(3, 3) for k in (visible_k, thermal_k))
    if not all(np.isfinite(k).all() and k.diagonal().min() > 0 for k in (visible, thermal)):
        return None
    try:
        return Rig(Registration(visible_size, thermal_size, visible @ np.linalg.inv(thermal)))
    except (InputError, np.linalg.LinAlgError):  # Placeholders, such as a size of 0.
        return None


def load_rig(path: Path) -> Rig:
    text = read_text(Path(path))
    try:
        entries = _entries(yaml.load(text, _Loader), "a rig file", ["version", *_names(Rig)])
        if (version := entries.pop("version", VERSION)) not in (VERSION, str(VERSION)):
            raise InputError(f"it has version {version!r}, and this release reads {VERSION}")
        for title in _SECTIONS.keys() & entries.keys():
            entries[title] = _section(entries[title], title, _SECTIONS[title])
        return Rig(**entries)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise InputError(f"cannot use the rig file {path}: {error}") from error


def load_optional_rig(rig_file: str) -> Rig:
    return load_rig(Path(rig_file).expanduser()) if rig_file else Rig()


def save_rig(path: Path, rig: Rig) -> None:
    entries = {"version": VERSION} | {k: v for k, v in asdict(rig).items() if v is not None}
    with atomic_path(Path(path)) as partial:
        partial.write_text(yaml.safe_dump(entries, sort_keys=False, default_flow_style=None))


class _Loader(yaml.SafeLoader):
    """Keys in any letter case. Plain YAML would silently keep the last of a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        entries = {}
        for key, value in self.construct_pairs(node, deep):
            if (name := str(key).lower()) in entries:
                raise InputError(f"it gives {name} twice")
            entries[name] = value
        return entries


def _names(kind: type) -> list[str]:
    return [field.name for field in fields(kind)]


def _section(section: Any, title: str, kind: type) -> Any:
    values = _entries(section, title, _names(kind))
    needed = [field.name for field in fields(kind) if field.default is MISSING]
    if missing := [name for name in needed if name not in values]:
        raise InputError(f"{title} lacks {' and '.join(missing)}")
    return kind(**values)


def _checked_intrinsics(given: Intrinsics, title: str) -> Intrinsics:
    checked = Intrinsics(
        tuple(_numbers(given.k, (9,), f"{title}: k must be 3x3 numbers").tolist()),
        _size(given.size, f"{title}: size"),
        tuple(_numbers(given.distortion, (-1,), f"{title}: distortion must be numbers").tolist()),
        str(given.distortion_model),
        str(given.frame_id),
    )
    if not checked.is_calibrated:
        raise InputError(f"{title}: the focal lengths in k must be above 0")
    return checked


def _size(value: Any, name: str) -> Size:
    size = _numbers(value, (2,), f"{name} must be [width, height]")
    if size.min() < 1 or (size % 1).any():
        raise InputError(f"{name} must be whole pixels above 0, not {size.tolist()}")
    return int(size[0]), int(size[1])


def _entries(section: Any, title: str, known: list[str]) -> dict[str, Any]:
    """The keys that have values. A misspelt key must not pass for an absent one."""
    if not isinstance(section, dict):
        raise InputError(f"{title} must hold the keys {', '.join(known)}")
    if unknown := [key for key in section if key not in known]:
        raise InputError(f"unknown key {unknown[0]!r}; {title} may hold {', '.join(known)}")
    return {key: value for key, value in section.items() if value is not None}


def _numbers(value: Any, shape: tuple[int, ...], rule: str) -> np.ndarray:
    """Also from a flat list, and from text, which is what YAML makes of 1e-5."""
    try:
        numbers = np.array(value, float).reshape(shape)
    except (TypeError, ValueError, OverflowError):
        numbers = np.array(np.nan)
    if isinstance(value, bool) or not np.isfinite(numbers).all():
        raise InputError(f"{rule}, not {value!r}")
    return numbers
