"""A flight's tracks, each kept in a fixed space however long it lasts."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from uav_vehicle_detect.tracking.geojson import error_ellipses, feature_collection
from uav_vehicle_detect.tracking.locator import Located

TRACK_POINTS, FLIGHT_POINTS = 32, 2000


class Place(NamedTuple):
    east_north: list[float]
    longitude_latitude: list[float] | None  # None without a fix.


class Trail:
    """Evenly thinned to at most `most` places, with the first and the last among them."""

    def __init__(self, most: int = TRACK_POINTS) -> None:
        self.places: list[Place] = []
        self._most, self._count, self._stride = most, 0, 1

    def add(self, place: Place) -> None:
        if (self._count - 1) % self._stride:
            self.places.pop()  # It was kept only for being the last.
        if len(self.places) == self._most:
            self.places, self._stride = self.places[::2], 2 * self._stride
        self.places.append(place)
        self._count += 1

    def line(self, properties: dict[str, Any]) -> list[dict[str, Any]]:
        """A GeoJSON feature, if two places have a fix."""
        points = [place.longitude_latitude for place in self.places if place.longitude_latitude]
        geometry = {"type": "LineString", "coordinates": points}
        feature = {"type": "Feature", "geometry": geometry, "properties": properties}
        return [feature] if len(points) > 1 else []


@dataclass
class VehicleTrack:
    first_s: float
    last_s: float = 0.0
    votes: Counter[str] = field(default_factory=Counter)
    trail: Trail = field(default_factory=Trail)
    # Of its last position:
    speed_m_s: float = np.nan
    error_95_m: float = np.nan
    feature: dict[str, Any] | None = None

    @property
    def class_name(self) -> str:
        return self.votes.most_common(1)[0][0]


@dataclass
class Survey:
    """What was tracked and, where it could be located, where it was."""

    tracks: dict[str, VehicleTrack] = field(default_factory=dict)
    flight: Trail = field(default_factory=lambda: Trail(FLIGHT_POINTS))
    located_frames: int = 0
    withheld: Counter[str] = field(default_factory=Counter)
    problems: dict[str, str] = field(default_factory=dict)  # The first of each kind.
    topics: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)  # The locator's.

    def see(self, name: str, class_name: str, time_s: float) -> VehicleTrack:
        track = self.tracks.get(name) or self.tracks.setdefault(name, VehicleTrack(time_s))
        track.last_s = time_s
        track.votes[class_name] += 1
        return track

    def place(self, located: Located, time_s: float) -> None:
        self.located_frames += 1
        aircraft, anchor = located.pose.position, located.anchor
        on_earth = anchor.geodetic(aircraft[None])[0, 1::-1].round(7).tolist() if anchor else None
        self.flight.add(Place(aircraft[:2].tolist(), on_earth))
        collection = feature_collection(located)
        speeds, errors = np.hypot(*located.velocities.T), error_ellipses(located.covariances)[0]
        for row, name in enumerate(located.ids):
            track = self.see(name, located.class_names[row], time_s)
            feature = collection["features"][row] if collection else None
            on_earth = feature["geometry"]["coordinates"] if feature else None
            track.trail.add(Place(located.positions[row, :2].tolist(), on_earth))
            track.speed_m_s, track.error_95_m = speeds[row], errors[row, 0]
            track.feature = feature or track.feature

    def figures(self) -> dict[str, Any]:
        classes = Counter(track.class_name for track in self.tracks.values())
        return {
            "tracks": dict(classes.most_common()),
            "map": {
                "located_frames": self.located_frames,
                "withheld": dict(self.withheld),
                "problems": self.problems,
                "topics": self.topics,
                "settings": self.settings,
            },
        }

    def geojson(self) -> dict[str, Any] | None:
        """The flight, and each vehicle's last position and trail. None without a fix."""
        features = self.flight.line({"kind": "flight"})
        for name, track in self.tracks.items():
            if last := track.feature:
                about = {"id": name, "class": track.class_name, "frames": track.votes.total()}
                about |= {"first_s": track.first_s, "last_s": track.last_s}
                properties = last["properties"] | about | {"kind": "vehicle"}
                features.append(last | {"properties": properties})
                features += track.trail.line(about | {"kind": "trail"})
        return {"type": "FeatureCollection", "features": features} if features else None
