"""Images in, vehicles and weather out."""

import dataclasses
import functools
import threading
from pathlib import Path

import numpy as np

from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.cameras.rig import Rig, Size, load_rig, size_of
from uav_vehicle_detect.cameras.thermal import stretch_thermal
from uav_vehicle_detect.detections import Detections, Mode
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference.model import Model, Settings
from uav_vehicle_detect.inference.recall import look_up_recall
from uav_vehicle_detect.inference.view import View
from uav_vehicle_detect.models.catalogue import CONFIGS, THERMAL_MODEL
from uav_vehicle_detect.weather.tagger import NO_EVIDENCE, Weather, WeatherTagger


class Detector:
    """Finds vehicles in a visible image, a thermal one or a pair. Threads may share one.

    `model` is a name or a weights file, which supplies `threshold` and `input_size` unless they
    are given. `auto` runs danet-n on a lone visible image, and amsrdet-n with a thermal one.
    A frame longer than `input_size` is shrunk to it; with `tile` it is also searched at full
    resolution. `threads` limits the CPU threads, and 0 means all. `rig` lines up two cameras.
    """

    def __init__(
        self,
        model: str | Path = "auto",
        *,
        threshold: float | None = None,
        backend: str = "auto",
        device: str = "auto",
        precision: str = "auto",
        input_size: int | None = None,
        tile: bool = False,
        max_detections: int = 300,
        threads: int = 0,
        rig: Rig | str | Path | None = None,
        black_hot: bool = False,
    ) -> None:
        self._settings = Settings(
            threshold, backend, device, precision, input_size, tile, max_detections, threads
        )
        self._model = Model(model, self._settings)
        self._thermal_model = None if model == "auto" else self._model
        self._loading = threading.Lock()
        config = (
            CONFIGS[THERMAL_MODEL] if model == "auto" else self._model.weights.description.config
        )
        self.cameras: tuple[str, ...] = config.CAMERAS
        self.classes = self._model.classes
        self.rig = load_rig(Path(rig)) if isinstance(rig, str | Path) else rig or Rig()
        self.black_hot = black_hot

    @functools.cached_property
    def tagger(self) -> WeatherTagger:
        return WeatherTagger()

    def __call__(
        self, visible: np.ndarray | None = None, thermal: np.ndarray | None = None
    ) -> Detections:
        """`visible` is BGR, BGRA or grey, and both may have any depth.

        The boxes are in the visible image's pixels if it is given, and otherwise the thermal's.
        """
        homography = None
        if visible is not None:
            visible = to_bgr8(visible)
        if thermal is not None:
            thermal = stretch_thermal(thermal, black_hot=self.black_hot)
            if visible is not None and self.rig.is_registered:
                homography = self.rig.homography(size_of(visible), size_of(thermal))
        found = self.find(visible, thermal, homography)
        weather = NO_EVIDENCE if visible is None else self.tagger(visible)
        recall = self.expected_recall(found.mode, weather)
        return dataclasses.replace(found, weather=weather, expected_recall=recall)

    def find(
        self,
        visible: np.ndarray | None = None,
        thermal: np.ndarray | None = None,
        homography: np.ndarray | None = None,
    ) -> Detections:
        """The vehicles alone, in an 8-bit BGR image and an already stretched thermal one."""
        if visible is None and thermal is None:
            raise InputError("there is no image: give visible, thermal or both")
        model = self.model_for(Mode.of(visible, thermal))
        if visible is None or thermal is None:
            homography = None
        elif homography is None and size_of(visible) != size_of(thermal):
            sizes = ["{}x{}".format(*size_of(image)) for image in (visible, thermal)]
            raise InputError(
                f"the visible image is {sizes[0]} and the thermal one {sizes[1]}: two sizes need "
                "a rig file, which `uav-detect register` makes"
            )
        return model.find(View(visible, thermal, homography))

    def model_for(self, mode: Mode) -> Model:
        """What runs in this mode: its name, threshold, input size, back end and device."""
        if mode == Mode.VISIBLE:
            return self._model
        if "thermal" not in self.cameras:
            raise InputError(f"{self._model.name} takes no thermal image: use {THERMAL_MODEL}")
        with self._loading:
            if self._thermal_model is None:
                self._thermal_model = Model(THERMAL_MODEL, self._settings)
            return self._thermal_model

    def warm_up(self, mode: Mode = Mode.VISIBLE, size: Size | None = None) -> None:
        """Convert this mode's graph, and compile it for a (width, height), ahead of its frames."""
        self.model_for(mode).warm_up(mode, size)

    def expected_recall(self, mode: Mode, weather: Weather) -> float | None:
        return look_up_recall(self.model_for(mode).weights.description.recall, mode, weather)
