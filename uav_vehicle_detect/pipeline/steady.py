"""A judgement that is renewed now and then, and does not flicker."""

import math
from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Steady(Generic[Value]):
    """Asks every `period_s`. The first answer counts at once, and a change needs `votes`."""

    def __init__(self, period_s: float, votes: int) -> None:
        self.value: Value | None = None
        self._period_s, self._votes = period_s, votes
        self._asked_s, self._dissent = -math.inf, 0

    def update(self, time_s: float, ask: Callable[[], Value | None]) -> Value | None:
        """`ask` gives None when it cannot tell."""
        if 0 <= time_s - self._asked_s < self._period_s:
            return self.value
        self._asked_s = time_s
        if (answer := ask()) is not None:
            self._dissent = 0 if answer == self.value else self._dissent + 1
            if self.value is None or self._dissent >= self._votes:
                self.settle(answer)
        return self.value

    def settle(self, value: Value) -> None:
        self.value, self._dissent = value, 0

    def forget(self) -> None:
        self.value, self._asked_s = None, -math.inf
