"""One camera's view of the town, and the boxes of the vehicles in it."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.simulation.buildings import Face
from uav_vehicle_detect.simulation.camera import HALF_DIAGONAL_SLOPE, Camera
from uav_vehicle_detect.simulation.town import Town
from uav_vehicle_detect.simulation.traffic import Placed
from uav_vehicle_detect.simulation.vehicles import CLASSES, LONGEST_M

_LEAST_SHARE_IN_VIEW = 0.25
_SUBPIXEL_BITS = 4


class Patch(NamedTuple):
    """A picture as it falls in one part of the frame."""

    window: tuple[slice, slice]
    colour: np.ndarray  # premultiplied
    opacity: np.ndarray


def render(
    town: Town, vehicles: list[Placed], camera: Camera, sunshine: float = 1
) -> tuple[np.ndarray, Detections]:
    """`sunshine` is the depth of the shadows."""
    ground, shade = (ground_view(town, picture, camera) for picture in (town.ground, town.shade))
    light = town.daylight.gains(shade, sunshine)

    nearby = near_view(vehicles, camera)
    shade = cv2.max(shade, vehicle_shadows(nearby, camera))
    image = _multiply(ground, town.daylight.gains(shade, sunshine), 128)

    boxes, class_indices = [], []
    for vehicle, position in nearby:
        patch = warp(vehicle.sprite, camera.project(position + vehicle.sprite_corners), camera)
        if patch is None:
            continue
        _paste(image, patch._replace(colour=_multiply(patch.colour, light[patch.window], 128)))
        solid = (patch.opacity > 127).astype(np.uint8)
        whole_px = cv2.contourArea(camera.project(vehicle.footprint).astype(np.float32))
        if cv2.countNonZero(solid) >= _LEAST_SHARE_IN_VIEW * whole_px:
            x, y, width, height = cv2.boundingRect(solid)
            boxes.append((x + patch.window[1].start, y + patch.window[0].start, width, height))
            class_indices.append(CLASSES.index(vehicle.kind))
    for face, quad in faces_in_view(town, camera):
        if patch := warp(face.picture, quad, camera):
            _paste(image, patch)
    return image, Detections(
        np.array(boxes, np.float32).reshape(-1, 4),
        np.ones(len(boxes), np.float32),
        np.array(class_indices, np.int64),
        CLASSES,
    )


def ground_view(
    town: Town, picture: np.ndarray, camera: Camera, border: int = cv2.BORDER_CONSTANT
) -> np.ndarray:
    to_frame = _homography(picture, camera.project(town.ground_corners))[:2]
    return cv2.warpAffine(picture, to_frame, camera.size, borderMode=border)


def near_view(vehicles: list[Placed], camera: Camera) -> list[Placed]:
    slope = HALF_DIAGONAL_SLOPE + np.hypot(*camera.offset_px) / camera.focal_px
    reach_m = camera.position[2] * slope + LONGEST_M
    return [v for v in vehicles if np.hypot(*(v.position - camera.position[:2])) < reach_m]


def vehicle_shadows(vehicles: list[Placed], camera: Camera) -> np.ndarray:
    shadows = np.zeros(camera.size[::-1], np.uint8)
    for vehicle, position in vehicles:
        outline = (camera.project(position + vehicle.shadow_outline) - 0.5) * 2**_SUBPIXEL_BITS
        cv2.fillConvexPoly(shadows, outline.astype(np.int32), (255,), cv2.LINE_AA, _SUBPIXEL_BITS)
    return cv2.blur(shadows, (3, 3))


def faces_in_view(town: Town, camera: Camera) -> Iterator[tuple[Face, np.ndarray]]:
    """The faces that are turned to the camera, each with its corners in the frame."""

    # Far ones first: a building leans away from the camera, over those behind it.
    def distance(index: int) -> float:
        return float(np.hypot(*(town.buildings[index].box.centre - camera.position[:2])))

    for index in sorted(range(len(town.buildings)), key=distance, reverse=True):
        for face in town.buildings[index].faces:
            quad = camera.project(face.corners[:, :2], face.corners[:, 2])
            if cv2.contourArea(quad.astype(np.float32), oriented=True) < -4:
                yield face, quad


def _homography(picture: np.ndarray, quad: np.ndarray) -> np.ndarray:
    rows, columns = picture.shape[:2]
    source = np.array([(0, 0), (columns, 0), (columns, rows), (0, rows)], np.float32)
    # OpenCV measures from the first pixel's centre, and `quad` from its corner.
    return cv2.getPerspectiveTransform(source - 0.5, (quad - 0.5).astype(np.float32))


def warp(picture: np.ndarray, quad: np.ndarray, camera: Camera) -> Patch | None:
    """The picture's last channel is its opacity."""
    x, y, width, height = cv2.boundingRect(quad.astype(np.float32))
    x0, y0 = max(x - 1, 0), max(y - 1, 0)
    x1, y1 = min(x + width + 1, camera.size[0]), min(y + height + 1, camera.size[1])
    if x1 <= x0 or y1 <= y0:
        return None
    layer = cv2.warpPerspective(picture, _homography(picture, quad - (x0, y0)), (x1 - x0, y1 - y0))
    *colour, opacity = cv2.split(layer)
    return Patch((slice(y0, y1), slice(x0, x1)), cv2.merge(colour), opacity)


def _paste(image: np.ndarray, patch: Patch) -> None:
    clear = cv2.cvtColor(255 - patch.opacity, cv2.COLOR_GRAY2BGR)
    image[patch.window] = cv2.add(_multiply(image[patch.window], clear, 255), patch.colour)


def _multiply(image: np.ndarray, gain: np.ndarray, unity: int) -> np.ndarray:
    return cv2.multiply(image, gain, scale=1 / unity)
