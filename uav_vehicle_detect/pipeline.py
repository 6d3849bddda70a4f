"""Frames in, results out. Nothing here knows ROS, and the owner supplies the clock.

`process_frame` runs one frame. `Pipeline` decides which frames run, and accounts for them all.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.ledger import Account, Drop, Ledger


class Detect(Protocol):
    """What the pipeline needs of a `Detector`."""

    def __call__(self, *, visible: np.ndarray) -> Detections: ...


@dataclass(frozen=True)
class Frame:
    """One camera frame, still encoded: a frame that is dropped is never decoded."""

    header: Any  # Comes back untouched in the result.
    decode: Callable[[], np.ndarray]


@dataclass(frozen=True)
class Result:
    header: Any
    image: np.ndarray
    detections: Detections
    stage_ms: dict[str, float]


def process_frame(detect: Detect, frame: Frame) -> Result:
    started = time.perf_counter()
    image = frame.decode()
    decode_ms = (time.perf_counter() - started) * 1e3
    detections = detect(visible=image)
    return Result(frame.header, image, detections, {"decode": decode_ms, **detections.stage_ms})


class Pipeline:
    """Runs the newest frame, so that overload costs frames and never latency.

    One thread may `submit` while another runs `process_next`.
    """

    def __init__(
        self,
        detect: Detect,
        deliver: Callable[[Result], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._detect, self._deliver, self._clock = detect, deliver, clock
        self._changed = threading.Condition()
        self._ledger = Ledger()
        self._waiting: tuple[Frame, float] | None = None  # With the time at which it came.
        self._busy = False

    def submit(self, frame: Frame) -> None:
        with self._changed:
            now_s = self._clock()
            self._ledger.received(now_s)
            self.drop_waiting(Drop.OVERLOAD)
            self._waiting = (frame, now_s)
            self._changed.notify()

    def drop_waiting(self, reason: Drop) -> None:
        with self._changed:
            if self._waiting is not None:
                self._ledger.dropped(reason)
            self._waiting = None

    def count_lost(self, count: int) -> None:
        """Record frames that the transport lost on their way here."""
        with self._changed:
            self._ledger.lost(self._clock(), count)

    def process_next(self, wait_s: float = 0.0) -> None:
        """Process the waiting frame, if there is one within `wait_s`, and deliver its result.

        A bad frame is counted and skipped. Any other error is counted and raised.
        """
        with self._changed:
            waiting = self._changed.wait_for(lambda: self._waiting, wait_s)
            if waiting is None:
                return
            self._waiting, self._busy = None, True
        try:
            stage_ms = self._run(*waiting)
        except InputError as error:
            fault = str(error)
            self._settle(lambda: self._ledger.refused(self._clock(), fault))
        except Exception:
            self._settle(lambda: self._ledger.dropped(Drop.ERROR))
            raise
        else:
            self._settle(lambda: self._ledger.processed(self._clock(), stage_ms))

    def account(self) -> Account:
        with self._changed:
            return self._ledger.account(self._clock(), self._busy + (self._waiting is not None))

    def _run(self, frame: Frame, received_s: float) -> dict[str, float]:
        started_s = self._clock()
        result = process_frame(self._detect, frame)
        detected_s = self._clock()
        self._deliver(result)
        delivered_s = self._clock()
        return {
            "wait": (started_s - received_s) * 1e3,
            **result.stage_ms,
            "publish": (delivered_s - detected_s) * 1e3,
            "total": (delivered_s - received_s) * 1e3,
        }

    def _settle(self, record: Callable[[], None]) -> None:
        # Under one lock, so that no account shows the frame twice or not at all.
        with self._changed:
            record()
            self._busy = False
