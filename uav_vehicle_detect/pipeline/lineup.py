"""How the thermal frame maps onto the visible one, and whether that can be trusted."""

from contextlib import suppress

import numpy as np

from uav_vehicle_detect.cameras.alignment import Verdict, check_alignment
from uav_vehicle_detect.cameras.rig import Intrinsics, Rig, Size, rig_from_camera_infos, size_of
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.pipeline.frames import CAMERAS, THERMAL, VISIBLE, Cause
from uav_vehicle_detect.pipeline.steady import Steady

CHECK_PERIOD_S, CHECK_VOTES = 1.0, 2
ADVICE = "run `uav-detect register` and pass its result as rig_file"


class Lineup:
    """A rig file comes first, then the two CameraInfos, and then frames of one size."""

    def __init__(self, rig: Rig, checks_frames: bool) -> None:
        self._file_rig, self._checks_frames = rig, checks_frames
        self._intrinsics: dict[str, Intrinsics] = {}
        self._info_rig: Rig | None = None
        self._verdict: Steady[Verdict] = Steady(CHECK_PERIOD_S, CHECK_VOTES)
        self._checked: object = None  # What the verdict is about.
        self.source = "none"

    @property
    def verdict(self) -> Verdict:
        return self._verdict.value or Verdict.UNSURE

    def calibrate(self, camera: str, intrinsics: Intrinsics) -> None:
        if self._intrinsics.get(camera) != intrinsics:
            self._intrinsics[camera] = intrinsics
            if len(known := self._intrinsics) == len(CAMERAS):
                seen, felt = known[VISIBLE], known[THERMAL]
                self._info_rig = rig_from_camera_infos(seen.k, seen.size, felt.k, felt.size)

    def known_mapping(self, visible_size: Size, thermal_size: Size) -> np.ndarray | None:
        """From thermal to visible pixels, unchecked. None where nothing gives it."""
        with suppress(InputError):
            return self._mapping(visible_size, thermal_size)
        return None

    def homography(
        self, visible: np.ndarray, thermal: np.ndarray, time_s: float
    ) -> np.ndarray | Cause | None:
        """None for frames that are aligned as they are, and a Cause for those not to be fused."""
        sizes = size_of(visible), size_of(thermal)
        try:
            homography = self._mapping(*sizes)
        except InputError as error:
            self.source = "none"
            return Cause("unregistered", str(error))
        if self._checked != (sizes, self.source):
            self._checked = (sizes, self.source)
            self._verdict.forget()

        def check() -> Verdict | None:
            verdict = check_alignment(visible, thermal, homography).verdict
            return None if verdict is Verdict.UNSURE else verdict

        if self._checks_frames and self._verdict.update(time_s, check) is Verdict.MISALIGNED:
            how = "as they come" if homography is None else f"by the {self.source}"
            return Cause("misaligned", f"the frames do not line up {how}; {ADVICE}")
        return homography

    def _mapping(self, visible_size: Size, thermal_size: Size) -> np.ndarray | None:
        for source, rig in (("rig_file", self._file_rig), ("camera_info", self._info_rig)):
            if rig and rig.is_registered:
                self.source = source
                return rig.homography(visible_size, thermal_size)
        if visible_size != thermal_size:
            sizes = " and ".join(f"{w}x{h}" for w, h in (visible_size, thermal_size))
            raise InputError(f"the frames are {sizes}, with no rig file or calibration; {ADVICE}")
        self.source = "same_size"
        return None
