"""What surfaces are made of, which is all that the thermal camera knows about them."""

from enum import IntEnum, auto


class Material(IntEnum):
    GRASS = 0  # a new canvas
    LEAVES = auto()
    PAVING = auto()
    ASPHALT = auto()
    REPAIR = auto()
    MARKING = auto()
    WALL = auto()
    WINDOW = auto()
    ROOF = auto()
    SEAM = auto()
    METAL = auto()
    GLASS = auto()
    MACHINE = auto()
    VENT = auto()
    BODY = auto()
    TOP = auto()  # a vehicle's roof
    WINDSCREEN = auto()
    ENGINE = auto()
    TYRE = auto()
