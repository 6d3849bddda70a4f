"""Vehicle detection for a drone's companion computer."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from uav_vehicle_detect.inference.detector import Detector

__all__ = ["Detector"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `uav-detect --help` and launch files load no network library.
    if name == "Detector":
        from uav_vehicle_detect.inference.detector import Detector

        return Detector
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
