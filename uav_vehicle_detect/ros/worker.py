"""A thread for slow work, so that the executor stays free to receive and report."""

import threading
import traceback
from collections.abc import Callable

_STOP_CHECK_S = 0.1
_HUNG_AFTER_S = 20.0


class Worker:
    """Calls `step` again and again, with the longest that it may wait for work."""

    def __init__(self, name: str, step: Callable[[float], object]) -> None:
        self.failure = ""  # Why it cannot go on.
        self._name, self._step = name, step
        self._stopping = threading.Event()
        # A daemon, so that a hung back end cannot keep the process from exiting.
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Finish the step in hand."""
        self._stopping.set()
        self._thread.join(_HUNG_AFTER_S)
        if self._thread.is_alive():
            self.failure = f"{self._name} did not finish within {_HUNG_AFTER_S:g} s"

    def _run(self) -> None:
        try:
            while not self._stopping.is_set():
                self._step(_STOP_CHECK_S)
        except Exception as error:
            traceback.print_exc()
            self.failure = f"{self._name} failed: {type(error).__name__}: {error}"
