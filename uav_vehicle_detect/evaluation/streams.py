"""How the cameras and the detector fared over a flight."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from uav_vehicle_detect.evaluation.metrics import spread
from uav_vehicle_detect.evaluation.replay import Replay
from uav_vehicle_detect.evaluation.shots import Shot

# A gap is longer than both, so that one lost frame is one, and a recorder's jitter is not.
GAP_PERIODS, LEAST_GAP_S = 1.75, 0.05


def stream_figures(replay: Replay) -> dict[str, Any]:
    status = replay.pipeline.status()
    cameras = {}
    for name, camera in status.cameras.items():
        if shots := replay.shots.get(name):
            account = camera.account
            cameras[name] = {
                "topic": shots[0].topic and shots[0].topic.name,
                "received": account.received,
                "processed": account.processed,
                "dropped": {why.value: count for why, count in account.dropped.items() if count},
                "last_bad_frame": account.last_fault,
                **_pace(shots, replay),
            }
    health = [
        {
            "part": part,
            "start_s": start_s,
            "end_s": end_s,
            "level": level.name,
            "state": state,
            "message": message,
        }
        for part, changes in replay.health.items()
        for (start_s, (level, state, message)), end_s in zip(
            changes, [*(time_s for time_s, _ in changes[1:]), replay.duration_s], strict=True
        )
    ]
    return {
        "duration_s": replay.duration_s,
        "cameras": cameras,
        "health": health,
        "skew_ms": spread([1e3 * skew_s for skew_s in replay.skews_s]),
        "registration": status.registration,
    }


def _pace(shots: Sequence[Shot], replay: Replay) -> dict[str, Any]:
    times_s = [replay.since_start_s(shot.logged_ns / 1e9) for shot in shots]
    period_s = float(np.median(np.diff(times_s))) if len(shots) > 1 else 0.0
    edges_s = [0.0, *times_s, replay.duration_s]
    lengths_s = np.diff(edges_s)
    return {
        "rate_hz": 1 / period_s if period_s > 0 else None,
        "stamps_out_of_order": int(np.sum(np.diff([shot.stamp_ns for shot in shots]) < 0)),
        "gaps": [
            {"start_s": edges_s[index], "end_s": edges_s[index + 1]}
            for index in np.flatnonzero(lengths_s > max(GAP_PERIODS * period_s, LEAST_GAP_S))
        ],
    }
