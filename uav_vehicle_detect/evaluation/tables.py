"""Metrics as tables of text, for the page and for the terminal."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from uav_vehicle_detect.evaluation.metrics import SCORES
from uav_vehicle_detect.evaluation.scores import SIZES

Metrics = Mapping[str, Any]

TITLES = dict(zip(SCORES, ("AP", "AP50", "AP75", "Precision", "Recall", "F1"), strict=True))
_CONDITIONS = {"by_weather": "weather", "by_light": "light", "by_mode": "mode"}


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


def percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{100 * fraction:.1f}"


def vehicle_groups(metrics: Metrics) -> dict[str, Metrics]:
    groups = {"all": metrics}
    groups |= {f"class: {name}": scores for name, scores in metrics.get("by_class", {}).items()}
    for name, scores in metrics.get("by_size", {}).items():
        low, high = SIZES[name]
        groups[f"{name}, {f'over {low}' if name == 'large' else f'{low} to {high}'} px"] = scores
    return groups


def frame_groups(metrics: Metrics) -> dict[str, Metrics]:
    return {
        f"{kind}: {name}": figures
        for key, kind in _CONDITIONS.items()
        for name, figures in metrics.get(key, {}).items()
    }


def score_table(metrics: Metrics) -> Table:
    return _table(vehicle_groups(metrics), ["labels"], SCORES)


def condition_table(metrics: Metrics) -> Table:
    return _table(
        frame_groups(metrics), ["frames", "detections"], SCORES if "ap" in metrics else ()
    )


def camera_table(metrics: Metrics) -> Table:
    columns = ["", "Hz", "Received", "Processed", "Dropped", "Gaps", "Out of order"]
    rows = [
        [
            name,
            f"{camera['rate_hz'] or 0:.1f}",
            str(camera["received"]),
            str(camera["processed"]),
            ", ".join(f"{count} {why}" for why, count in camera["dropped"].items()) or "0",
            str(len(camera["gaps"])),
            str(camera["stamps_out_of_order"]),
        ]
        for name, camera in metrics["cameras"].items()
    ]
    return Table(columns, rows)


def topics(metrics: Metrics) -> str:
    cameras = metrics["cameras"].items()
    return " ".join(f"The {name} camera is {camera['topic']}." for name, camera in cameras)


def weather_curves(metrics: Metrics) -> dict[str, dict[float, float | None]]:
    """AP50 by simulated condition and severity, from 0."""
    curves: dict[str, dict[float, float | None]] = {}
    for row in metrics["weather"]:
        curves.setdefault(row["condition"], {0: metrics["ap50"]})[row["severity"]] = row["ap50"]
    return curves


def weather_table(metrics: Metrics) -> Table:
    curves = weather_curves(metrics)
    columns = ["AP50 at severity", *map(str, next(iter(curves.values())))]
    return Table(columns, [[name, *map(percent, curve.values())] for name, curve in curves.items()])


def _table(groups: Mapping[str, Metrics], counts: Sequence[str], scores: Sequence[str]) -> Table:
    rows = [
        [name, *(str(group[key]) for key in counts), *(percent(group.get(key)) for key in scores)]
        for name, group in groups.items()
    ]
    return Table(["", *map(str.capitalize, counts), *(TITLES[key] for key in scores)], rows)


def warnings(metrics: Metrics) -> list[str]:
    unscored = ", ".join(metrics["unscored_classes"])
    lacking = [f"not scored, because the model lacks them: {unscored}"] if unscored else []
    return [*metrics.get("warnings", []), *lacking]
