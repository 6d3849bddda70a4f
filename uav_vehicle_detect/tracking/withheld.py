"""Why there is no position."""


class WithheldError(Exception):
    """A position cannot be trusted. `word` is fixed, for programs."""

    def __init__(self, word: str, message: str) -> None:
        super().__init__(message)
        self.word, self.message = word, message
