"""The one error that the product raises on purpose."""


class InputError(ValueError):
    """An image, file or setting cannot be used. The message names it and the cause."""
