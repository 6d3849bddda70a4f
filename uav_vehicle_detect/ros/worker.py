"""The one thread that runs the network, so that the executor stays free to receive and report."""

import threading
import traceback

from uav_vehicle_detect.ledger import Drop
from uav_vehicle_detect.pipeline import Pipeline

_STOP_CHECK_S = 0.1
_HUNG_AFTER_S = 20.0


class Worker:
    def __init__(self, pipeline: Pipeline) -> None:
        self.failure = ""  # Why it cannot go on.
        self._pipeline = pipeline
        self._stopping = threading.Event()
        # A daemon, so that a hung back end cannot keep the process from exiting.
        self._thread = threading.Thread(target=self._run, name="detector", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Drop the waiting frame and finish the one in hand."""
        self._pipeline.drop_waiting(Drop.INACTIVE)
        self._stopping.set()
        self._thread.join(_HUNG_AFTER_S)
        if self._thread.is_alive():
            self.failure = f"the back end did not finish its frame within {_HUNG_AFTER_S:g} s"

    def _run(self) -> None:
        try:
            while not self._stopping.is_set():
                self._pipeline.process_next(_STOP_CHECK_S)
        except Exception as error:
            traceback.print_exc()
            self.failure = f"detection failed: {type(error).__name__}: {error}"
