"""Frames from images, folders and videos, and frames to files."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.storage import atomic_path

IMAGE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".dib", ".exr", ".gif", ".hdr", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"}
    | {".pbm", ".pfm", ".pgm", ".png", ".pnm", ".ppm", ".ras", ".sr", ".tif", ".tiff", ".webp"}
)
# Containers estimate their length from the duration, so the count may be a little high.
READABLE_SHARE = 0.98
# FFmpeg's tags for grey of more than 8 bits hold this, backwards where they are big-endian.
DEEP_GREY_TAG = b"Y1\0"
# Other formats that OpenCV reads cannot all be written, or not in 8-bit colour.
PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")

NamedFrame = tuple[str | int, np.ndarray]
NamedPair = tuple[str | int, np.ndarray | None, np.ndarray | None]
ErrorHandler = Callable[[InputError], None]


def reraise(error: InputError) -> None:
    raise error


def read_image(path: Path) -> np.ndarray:
    """In its own depth, and upright by its EXIF orientation."""
    try:
        # Unlike imread, imdecode refuses a cut-off JPEG instead of filling it with grey.
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except cv2.error as error:
        raise InputError(f"cannot read {path}: it is empty or too large to decode") from error
    if image is None:
        raise InputError(f"cannot read {path}: it is damaged, or not an image")
    return image


def write_image(path: Path, image: np.ndarray) -> None:
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise InputError(f"cannot write {path}: name an image, such as {path.stem}.jpg")
    is_encoded, content = cv2.imencode(path.suffix, image)
    if not is_encoded:
        raise InputError(f"cannot write {path}: the picture is too large for that format")
    with atomic_path(path) as partial:
        partial.write_bytes(content.tobytes())


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")


def list_images(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if is_image(path) and not path.is_dir())


@dataclass(frozen=True)
class ImageFiles:
    """Unrelated images, each named by its file."""

    paths: list[Path]
    rate_hz = None
    is_video = False

    @property
    def count(self) -> int:
        return len(self.paths)

    def frames(self, on_error: ErrorHandler = reraise) -> Iterator[NamedFrame]:
        for path in self.paths:
            try:
                yield path.name, read_image(path)
            except InputError as error:
                on_error(error)

    __iter__ = frames


def is_deep_grey(capture: cv2.VideoCapture) -> bool:
    tag = int(capture.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT)).to_bytes(8, "little", signed=True)
    return DEEP_GREY_TAG in (tag[:3], tag[3:0:-1])


class Video:
    """A video's frames, each named by its index from 0."""

    is_video = True

    def __init__(self, path: Path) -> None:
        self.path, self.paths = path, [path]
        capture = self._open()
        self.count = max(0, int(capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        self.rate_hz = capture.get(cv2.CAP_PROP_FPS) or None
        if (first := capture.read()[1]) is None:
            raise InputError(f"cannot read {path}: it is damaged, or neither an image nor a video")
        if is_deep_grey(capture) and first.dtype != np.uint16:
            raise InputError(
                f"OpenCV {cv2.__version__} would cut {path} to 8 bits: give its frames as a "
                "folder of 16-bit images"
            )

    def _open(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(str(self.path.resolve()))
        if is_deep_grey(capture):
            # Converted to 8 bits, a whole thermal scene is two or three grey levels.
            capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
        return capture

    def frames(self, on_error: ErrorHandler = reraise) -> Iterator[NamedFrame]:
        capture, index = self._open(), 0
        while (frame := capture.read()[1]) is not None:
            yield index, frame
            index += 1
        if index + 1 < READABLE_SHARE * self.count:
            on_error(InputError(f"{self.path} breaks off after {index} of its {self.count} frames"))

    __iter__ = frames


FrameSource = ImageFiles | Video


def open_frames(path: Path) -> FrameSource:
    if path.is_dir():
        if not (paths := list_images(path)):
            raise InputError(f"{path} holds no images")
        return ImageFiles(paths)
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if is_image(path) or cv2.haveImageReader(str(path)):
        return ImageFiles([path])
    return Video(path)


@dataclass(frozen=True)
class Pairs:
    """Two cameras' frames, or one camera's beside None."""

    visible: FrameSource | None
    thermal: FrameSource | None
    count: int
    rate_hz: float | None
    is_video: bool

    @property
    def paths(self) -> list[Path]:
        return [path for source in (self.visible, self.thermal) if source for path in source.paths]

    def frames(self, on_error: ErrorHandler = reraise) -> Iterator[NamedPair]:
        if isinstance(self.visible, ImageFiles) and isinstance(self.thermal, ImageFiles):
            for seen, felt in zip(self.visible.paths, self.thermal.paths, strict=True):
                try:
                    yield seen.name, read_image(seen), read_image(felt)
                except InputError as error:
                    on_error(error)
        elif self.visible and self.thermal:
            videos = self.visible.frames(on_error), self.thermal.frames(on_error)
            for (index, visible), (_, thermal) in zip(*videos, strict=False):
                yield index, visible, thermal
        elif self.visible:
            yield from ((name, image, None) for name, image in self.visible.frames(on_error))
        elif self.thermal:
            yield from ((name, None, image) for name, image in self.thermal.frames(on_error))


def open_pairs(visible: Path | None, thermal: Path | None) -> Pairs:
    """Folders are paired by file stem, and videos frame by frame."""
    seen, felt = (open_frames(path) if path else None for path in (visible, thermal))
    if (first := seen or felt) is None:
        raise InputError("give --visible, --thermal or both")
    if visible and thermal and seen and felt:
        if visible.is_dir() != thermal.is_dir() or seen.is_video != felt.is_video:
            raise InputError(f"{visible} and {thermal} must be two images, folders or videos")
        if isinstance(seen, ImageFiles) and isinstance(felt, ImageFiles) and visible.is_dir():
            felt = ImageFiles([partner for _, partner in paired(seen.paths, felt.paths)])
        elif abs(seen.count - felt.count) > 1 or not np.isclose(
            seen.rate_hz or 0, felt.rate_hz or 0, rtol=0.002
        ):
            raise InputError(
                f"{visible} has {seen.count} frames at {seen.rate_hz} Hz and {thermal} has "
                f"{felt.count} at {felt.rate_hz} Hz, so they cannot be paired frame by frame"
            )
    return Pairs(seen, felt, first.count, first.rate_hz, first.is_video)


def paired(visible: list[Path], thermal: list[Path]) -> list[tuple[Path, Path]]:
    first, second = by_stem(visible), by_stem(thermal)
    if alone := sorted(first.keys() ^ second.keys()):
        path = (first | second)[alone[0]]
        raise InputError(f"{path} has no partner from the other camera ({len(alone)} unpaired)")
    return [(path, second[stem]) for stem, path in first.items()]


def by_stem(paths: list[Path]) -> dict[str, Path]:
    """Stems may repeat between subfolders, such as one for each flight."""
    named: dict[str, Path] = {}
    subfolders = len({path.parent for path in paths}) > 1
    for path in paths:
        stem = f"{path.parent.name}/{path.stem}" if subfolders else path.stem
        if named.setdefault(stem, path) != path:
            raise InputError(f"{named[stem]} and {path} have one stem, so neither can be paired")
    return named


class VideoFile(ExitStack):
    """An MPEG-4 video of the first frame's size, which gets its name when it is complete."""

    def __init__(self, path: Path, rate_hz: float) -> None:
        super().__init__()
        self.path, self.rate_hz = path, rate_hz
        self._writer: Any = None

    def write(self, frame: np.ndarray) -> None:
        if self._writer is None:
            self._size = frame.shape[1], frame.shape[0]
            partial = self.enter_context(atomic_path(self.path))
            codec = cv2.VideoWriter.fourcc(*"mp4v")
            self._writer = cv2.VideoWriter(str(partial), codec, self.rate_hz, self._size)
            self.callback(self._writer.release)
            if not self._writer.isOpened():
                raise InputError(f"cannot write {self.path}: name a video, such as annotated.mp4")
        # The writer would drop a frame of another size without a word.
        self._writer.write(cv2.resize(frame, self._size))
