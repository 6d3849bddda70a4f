"""The training images of several data sets, and which of them to show next."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uav_vehicle_detect.data.dataset import IGNORED, Dataset
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference.framing import shrunk

# A class with n boxes is drawn in proportion to n ** CLASS_BALANCE.
CLASS_BALANCE = 0.4


class Scene(NamedTuple):
    image: np.ndarray  # 8-bit BGR
    corners: np.ndarray  # (N, 4) left, top, right, bottom
    kinds: np.ndarray  # (N, classes): what each box may be. None at all marks an ignored region.


def trained_classes(datasets: Sequence[Dataset], wanted: Sequence[str] = ()) -> tuple[str, ...]:
    """The classes that have examples: any other would leave training as an untrained output."""
    seen = {name for dataset in datasets for image in dataset.images for name in image.names}
    declared = dict.fromkeys(name for dataset in datasets for name in dataset.classes)
    if unknown := [name for name in wanted if name not in declared]:
        raise InputError(f"the data has no class {unknown[0]!r}; it has {', '.join(declared)}")
    if not (classes := tuple(name for name in dict.fromkeys(wanted) or declared if name in seen)):
        raise InputError("the training data has no labelled box")
    return classes


class Source:
    """One data set. Every image is read once up front, so that a bad one stops the run early."""

    def __init__(
        self, dataset: Dataset, classes: Sequence[str], input_size: int, memory_bytes: float
    ) -> None:
        self.dataset, self.input_size = dataset, input_size
        self.kinds = {
            name: [kind == name or kind in dataset.also_covers.get(name, ()) for kind in classes]
            for name in (*classes, IGNORED)
        }
        self.held: dict[int, Scene] = {}
        examples = defaultdict(list)
        for index, image in enumerate(dataset.images):
            scene = self.scene(index)
            if (memory_bytes := memory_bytes - scene.image.nbytes) > 0:
                self.held[index] = scene
            for box, name in enumerate(name for name in image.names if name in self.kinds):
                if name != IGNORED:
                    examples[name].append((index, box))
        self.examples = list(examples.values())
        odds = np.array([len(boxes) for boxes in self.examples]) ** CLASS_BALANCE
        self.class_shares = odds / odds.sum()

    def scene(self, index: int) -> Scene:
        """An image at the scale that the detector would see it."""
        if index in self.held:
            return self.held[index]
        labelled = self.dataset.images[index]
        original, boxes = labelled.load()
        image = shrunk(original, self.input_size)
        boxes = boxes[[name in self.kinds for name in labelled.names]]
        boxes *= image.shape[1] / original.shape[1]
        boxes[:, 2:] += boxes[:, :2]
        kinds = [self.kinds[name] for name in labelled.names if name in self.kinds]
        return Scene(image, boxes, np.array(kinds, bool).reshape(-1, len(self.kinds[IGNORED])))

    def draw(self, random: np.random.Generator, aimed: bool) -> tuple[Scene, np.ndarray]:
        """A scene and a point in it: a vehicle's centre if `aimed`, otherwise anywhere."""
        if aimed and self.examples:
            examples = self.examples[random.choice(len(self.examples), p=self.class_shares)]
            index, box = examples[random.integers(len(examples))]
            scene = self.scene(index)
            return scene, scene.corners[box].reshape(2, 2).mean(0)
        scene = self.scene(int(random.integers(len(self.dataset.images))))
        return scene, random.random(2) * scene.image.shape[1::-1]
