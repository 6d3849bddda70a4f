"""Whether the two cameras' frames pair, and why not."""

import math
from collections.abc import Callable, Iterable, Mapping

from uav_vehicle_detect.cameras.matching import Matcher, Stamps
from uav_vehicle_detect.cameras.streams import Stream
from uav_vehicle_detect.pipeline.frames import CAMERAS, THERMAL, VISIBLE, Cause
from uav_vehicle_detect.pipeline.settings import AUTO, Settings

# Over half a period, so that a partner always exists, and under one, so that it is the right one.
TOLERANCE_PERIODS, TOLERANCE_RANGE_S = 0.6, (0.02, 0.06)
TWO_CLOCKS_S = 1.0  # No driver is this much later than another.


class Pairing:
    """The offset, the tolerance and jumps in time, above whichever matcher runs."""

    def __init__(
        self,
        streams: Mapping[str, Stream],
        settings: Settings,
        offset_s: float,
        new_matcher: Callable[[], Matcher],
    ) -> None:
        self._streams, self._settings = streams, settings
        self._new_matcher, self._matcher = new_matcher, new_matcher()
        offset_s = 0.0 if settings.pair_by == "arrival" else offset_s
        self._offsets_ns = {VISIBLE: 0, THERMAL: round(offset_s * 1e9)}
        self.matched_s = -math.inf
        self.skew_s: float | None = None  # The latest pair's visible stamp less its thermal one.

    def match(self, camera: str) -> dict[str, int] | None:
        """The stamps, by camera, of the pair that this camera's latest frame completes."""
        stream, offsets = self._streams[camera], self._offsets_ns
        if not stream.has_stamps or (pair := self._add(camera, stream.stamp_ns)) is None:
            return None
        self.matched_s, self.skew_s = stream.arrived_s, (pair[0] - pair[1]) / 1e9
        return {name: stamp - offsets[name] for name, stamp in zip(CAMERAS, pair, strict=True)}

    def restart(self, waiting: Mapping[str, Iterable[int]]) -> None:
        """After a jump back, a full matcher would throw out each new stamp as its oldest."""
        self._matcher = self._new_matcher()
        for camera, stamps in waiting.items():  # The other camera may have jumped first.
            for stamp_ns in filter(None, stamps):
                self._add(camera, stamp_ns)

    def _add(self, camera: str, stamp_ns: int) -> Stamps | None:
        if (stamp_ns := stamp_ns + self._offsets_ns[camera]) < 0:
            return None
        return self._matcher.add(CAMERAS.index(camera), stamp_ns, round(self.tolerance_s * 1e9))

    @property
    def tolerance_s(self) -> float:
        if self._settings.pair_tolerance != AUTO:
            return float(self._settings.pair_tolerance)
        least_s, most_s = TOLERANCE_RANGE_S
        period_s = min(stream.stamp_period_s or math.inf for stream in self._streams.values())
        return min(max(TOLERANCE_PERIODS * period_s, least_s), most_s)

    @property
    def clock_skew_s(self) -> float:
        """The skew where there is no pair to measure, to within the cameras' delays."""
        visible, thermal = (self._streams[camera].clock_offset_s for camera in CAMERAS)
        return visible - thermal - self._offsets_ns[THERMAL] / 1e9

    def obstacle(self) -> Cause:
        """Why two live cameras do not pair."""
        for camera, stream in self._streams.items():
            if not stream.has_stamps:
                fault = "stand still" if stream.stamp_ns else "are zero"
                advice = "fix its driver, or set pair_by to arrival"
                return Cause("no_stamps", f"the {camera} camera's stamps {fault}; {advice}")
        if abs(self.clock_skew_s) > TWO_CLOCKS_S:
            return Cause(
                "two_clocks",
                f"the cameras' clocks differ by {self.clock_skew_s:+.3f} s; stamp both from one "
                "clock, add that to time_offset, or set pair_by to arrival",
            )
        return Cause(
            "unpaired",
            f"no two stamps lie within {self.tolerance_s * 1e3:.0f} ms; "
            "trigger the cameras together, or set time_offset or pair_tolerance",
        )
