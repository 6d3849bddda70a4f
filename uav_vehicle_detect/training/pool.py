"""The training images of several data sets, and which of them to show next."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from uav_vehicle_detect.cameras.rig import Size
from uav_vehicle_detect.cameras.thermal import stretch_thermal
from uav_vehicle_detect.data.dataset import IGNORED, Dataset
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference.view import View

# A class with n boxes is drawn in proportion to n ** CLASS_BALANCE.
CLASS_BALANCE = 0.4
DARK_GREY = 50


class Scene(NamedTuple):
    visible: np.ndarray | None  # 8-bit BGR
    thermal: np.ndarray | None  # 8-bit, stretched
    corners: np.ndarray  # (N, 4) left, top, right, bottom
    kinds: np.ndarray  # (N, classes): what each box may be. None at all marks an ignored region.

    @property
    def size(self) -> Size:
        return View(self.visible, self.thermal).size


def is_dark(image: np.ndarray) -> bool:
    return bool(image[::8, ::8].mean() < DARK_GREY)


def trained_classes(datasets: Sequence[Dataset], wanted: Sequence[str] = ()) -> tuple[str, ...]:
    """The classes that have examples: any other would leave training as an untrained output."""
    seen = {name for dataset in datasets for image in dataset.images for name in image.names}
    declared = dict.fromkeys(name for dataset in datasets for name in dataset.classes)
    if unknown := [name for name in wanted if name not in declared]:
        raise InputError(f"the data has no class {unknown[0]!r}; it has {', '.join(declared)}")
    if not (classes := tuple(name for name in dict.fromkeys(wanted) or declared if name in seen)):
        raise InputError(f"the training data has no labelled {' or '.join(wanted) or 'box'}")
    return classes


class Source:
    """One data set. Every image is read once up front, so that a bad one stops the run early."""

    def __init__(
        self,
        dataset: Dataset,
        classes: Sequence[str],
        input_size: int,
        cameras: Sequence[str],
        memory_bytes: float,
    ) -> None:
        self.dataset, self.input_size = dataset, input_size
        self.has_thermal_stream = "thermal" in cameras
        self.cameras = dataset.cameras if self.has_thermal_stream else ("visible",)
        # A `car` that may be a van is no example of a van when cars are left out.
        left_out = set(dataset.classes) - set(classes)
        covers = {name: more for name, more in dataset.also_covers.items() if name not in left_out}
        self.kinds = {
            name: [kind == name or kind in covers.get(name, ()) for kind in classes]
            for name in (*classes, *dataset.also_covers, IGNORED)
        }
        self.held: dict[int, Scene] = {}
        examples = defaultdict(list)
        for index, image in enumerate(dataset.images):
            scene = self.scene(index)
            memory_bytes -= sum(array.nbytes for array in scene if array is not None)
            if memory_bytes > 0:
                self.held[index] = scene
            for box, name in enumerate(name for name in image.names if name in self.kinds):
                if any(self.kinds[name]):
                    examples[name].append((index, box))
        self.examples = list(examples.values())
        odds = np.array([len(boxes) for boxes in self.examples]) ** CLASS_BALANCE
        self.class_shares = odds / odds.sum()

    def scene(self, index: int) -> Scene:
        """An image at the scale that the detector would see it."""
        if index in self.held:
            return self.held[index]
        labelled = self.dataset.images[index]
        visible, thermal, boxes = labelled.load()
        try:
            thermal = None if thermal is None else stretch_thermal(thermal)
        except InputError as error:
            raise InputError(f"{labelled.thermal}: {error}") from error
        if thermal is not None and not self.has_thermal_stream:
            # A label is taught only from an image that shows its vehicle.
            if visible is None or is_dark(visible):
                visible = cv2.cvtColor(thermal, cv2.COLOR_GRAY2BGR)
            thermal = None
        original = View(visible, thermal)
        small = original.shrunk(self.input_size)
        boxes = boxes[[name in self.kinds for name in labelled.names]]
        boxes *= small.size[0] / original.size[0]
        boxes[:, 2:] += boxes[:, :2]
        rows = [self.kinds[name] for name in labelled.names if name in self.kinds]
        kinds = np.array(rows, bool).reshape(-1, len(self.kinds[IGNORED]))
        return Scene(small.visible, small.thermal, boxes, kinds)

    def draw(self, random: np.random.Generator, aimed: bool) -> tuple[Scene, np.ndarray]:
        """A scene and a point in it: a vehicle's centre if `aimed`, otherwise anywhere."""
        if aimed and self.examples:
            examples = self.examples[random.choice(len(self.examples), p=self.class_shares)]
            index, box = examples[random.integers(len(examples))]
            scene = self.scene(index)
            return scene, scene.corners[box].reshape(2, 2).mean(0)
        scene = self.scene(int(random.integers(len(self.dataset.images))))
        return scene, random.random(2) * scene.size
