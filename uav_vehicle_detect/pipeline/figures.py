"""A `Status` as the keys and values of its diagnostics."""

import statistics
from collections.abc import Sequence

from uav_vehicle_detect.pipeline.health import Health, Level
from uav_vehicle_detect.pipeline.ledger import Account, Drop
from uav_vehicle_detect.pipeline.status import CameraStatus, Status
from uav_vehicle_detect.weather.tagger import NO_EVIDENCE

Figures = dict[str, object]


def detector_figures(status: Status, health: Health) -> Figures:
    latest, skew_s = status.latest, status.skew_s
    accounts = {name: camera.account for name, camera in status.cameras.items()}
    weather = latest.weather if latest else NO_EVIDENCE
    recall = 0.0 if health.level is Level.ERROR else status.expected_recall
    figures: Figures = {
        "mode": latest.mode.value if latest else "none",
        "mode_reason": (latest.cause.word if latest.cause else "paired") if latest else "no_result",
        "weather": weather.condition,
        "weather_score": f"{weather.score:.2f}",
        "weather_severity": f"{weather.severity:.2f}",
        "expected_recall": "unknown" if recall is None else f"{recall:.2f}",
        "registration": status.registration,
        "alignment": status.alignment,
        **{f"{name}_hz": f"{account.input_hz:.1f}" for name, account in accounts.items()},
        "output_hz": f"{status.output_hz:.1f}",
        "skew_ms": "unknown" if skew_s is None else f"{skew_s * 1e3:.1f}",
        "unmatched": sum(account.dropped[Drop.UNMATCHED] for account in accounts.values()),
        "time_jumps": status.time_jumps,
        "warm": status.is_warm,
        "results": status.results,
        **_counts(list(accounts.values())),
    }
    for stage, times in status.stage_ms.items():
        figures[f"latency_{stage}_ms"] = f"{statistics.median(times):.1f}"
        figures[f"latency_{stage}_max_ms"] = f"{max(times):.1f}"
    return figures


def camera_figures(camera: CameraStatus) -> Figures:
    view = camera.sight.view._asdict() if camera.sight else {}
    return {
        "input_hz": f"{camera.account.input_hz:.1f}",
        **{name: f"{value:.2f}" for name, value in view.items()},
        **_counts([camera.account]),
    }


def _counts(accounts: Sequence[Account]) -> Figures:
    dropped = {reason: sum(each.dropped[reason] for each in accounts) for reason in Drop}
    return {
        "received": sum(each.received for each in accounts),
        "processed": sum(each.processed for each in accounts),
        "pending": sum(each.pending for each in accounts),
        "dropped": sum(dropped.values()),
        **{f"dropped_{reason.value}": count for reason, count in dropped.items()},
        "lost_in_transport": sum(each.lost for each in accounts),
        "last_bad_frame": "; ".join(each.last_fault for each in accounts if each.last_fault),
    }
