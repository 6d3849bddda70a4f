"""Located vehicles as GeoJSON (RFC 7946)."""

import math
from typing import Any

import numpy as np

from uav_vehicle_detect.tracking.frames import compass_deg
from uav_vehicle_detect.tracking.locator import Located

SIGMAS_95 = math.sqrt(-2 * math.log(0.05))  # The radius that holds 95% of a plane's Gaussian.
LEAST_MOVING_M_S = 1.5  # Any slower, and the heading is noise.


def error_ellipses(covariances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 95% ellipses' (N, 2) half-axes, longer first, and that one's angle from east."""
    xx, xy, yy = covariances[:, 0, 0], covariances[:, 0, 1], covariances[:, 1, 1]
    mean, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    variances = np.column_stack([mean + spread, np.maximum(mean - spread, 0)])
    return SIGMAS_95 * np.sqrt(variances), np.arctan2(2 * xy, xx - yy) / 2


def feature_collection(located: Located) -> dict[str, Any] | None:
    """None without a fix. A third coordinate must be above the ellipsoid, so there is none."""
    if not (anchor := located.anchor):
        return None
    # Odometry can be surer of its own frame than the fix is of where that frame lies.
    by_fix = max(0.0, anchor.fix.sigma_m**2 - located.pose.sigmas.horizontal_m**2)
    errors = error_ellipses(located.covariances + by_fix * np.eye(3))[0][:, 0]
    places = anchor.geodetic(located.positions) if located.ids else np.empty((0, 3))
    speeds, headings = (
        np.hypot(*located.velocities.T),
        compass_deg(*np.nan_to_num(located.velocities).T),
    )
    figures = np.column_stack([located.scores, places[:, 2], errors, speeds, headings]).round(2)
    rows = located.ids, located.class_names, places[:, 1::-1].round(7).tolist(), figures.tolist()
    features = [
        {
            "type": "Feature",
            "id": name,
            "geometry": {"type": "Point", "coordinates": coordinates},
            "properties": {
                "id": name,
                "class": class_name,
                "score": score,
                "speed_m_s": None if math.isnan(speed) else speed,
                "heading_deg": heading % 360 if speed >= LEAST_MOVING_M_S else None,
                "error_95_m": error,
                "altitude_m": altitude,
                "altitude_datum": anchor.fix.datum,
                "time_s": located.sighting.time_s,
            },
        }
        for name, class_name, coordinates, (score, altitude, error, speed, heading) in zip(
            *rows, strict=True
        )
    ]
    return {"type": "FeatureCollection", "features": features}
