"""Two results side by side, and a result against its limits."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.evaluation import plots
from uav_vehicle_detect.evaluation.metrics import FORMAT_VERSION, SCORES
from uav_vehicle_detect.evaluation.report import METRICS
from uav_vehicle_detect.evaluation.sections import Section
from uav_vehicle_detect.evaluation.tables import (
    TITLES,
    Metrics,
    Table,
    frame_groups,
    percent,
    vehicle_groups,
)
from uav_vehicle_detect.storage import read_text

_REQUIRED = {"source", "model", "weights_sha256", "settings", "frames", "detections"}


def read_metrics(path: Path) -> Metrics:
    """`path` is a metrics.json, or its folder."""
    path = path / METRICS if path.is_dir() else path
    try:
        metrics = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not JSON: {error}") from error
    is_ours = isinstance(metrics, dict) and metrics.keys() >= _REQUIRED
    if not is_ours or metrics.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{path} is not a {METRICS} of format version {FORMAT_VERSION}")
    return metrics


def compare(first: Metrics, second: Metrics, score: str) -> Section:
    """Every headline figure, `score` for each group, and the settings that differ."""
    both = (first, second)
    overall = [
        [key.capitalize(), str(first[key]), str(second[key]), f"{second[key] - first[key]:+}"]
        for key in ("frames", "detections")
    ]
    overall += [_row(TITLES[key], first.get(key), second.get(key)) for key in SCORES]
    before, after = (vehicle_groups(each) | frame_groups(each) for each in both)
    groups = [
        _row(name, before.get(name, {}).get(score), after.get(name, {}).get(score))
        for name in before | after
    ]
    old, new = (
        each["settings"] | {"model": each["model"], "weights": (each["weights_sha256"] or "")[:12]}
        for each in both
    )
    changed = [
        [name, str(old.get(name)), str(new.get(name))]
        for name in old | new
        if old.get(name) != new.get(name)
    ]
    warnings = [
        f"the results differ in their {key}: {first.get(key)} and {second.get(key)}"
        for key in ("source", "labels")
        if first.get(key) != second.get(key)
    ]
    columns = ("A", "B", "B - A")
    tables = [
        Table(["", *columns], overall),
        Table([TITLES[score], *columns], [row for row in groups if row[1:3] != ["-", "-"]]),
        Table(["Setting", "A", "B"], changed),
    ]
    return Section("Side by side", warnings=warnings, tables=tables)


def curves(first: Metrics, second: Metrics) -> Section:
    pictures = [
        plots.precision_recall(metrics["curves"])._replace(caption=f"{name}: {metrics['model']}")
        for name, metrics in (("A", first), ("B", second))
        if metrics.get("curves")
    ]
    return Section("Precision against recall" if pictures else "", pictures=pictures)


def parse_limits(texts: Sequence[str]) -> dict[str, float]:
    """Each is `SCORE=FRACTION`, or a bare fraction for AP50."""
    limits = {}
    for text in texts:
        name, _, number = text.lower().rpartition("=")
        try:
            if (name or "ap50") not in SCORES or not 0 <= float(number) <= 1:
                raise ValueError
        except ValueError:
            raise InputError(
                f"--fail-under takes a fraction from 0 to 1 for AP50, or one of "
                f"{', '.join(SCORES)} and a fraction, such as recall=0.8; not {text!r}"
            ) from None
        limits[name or "ap50"] = float(number)
    return limits


def shortfalls(metrics: Metrics, limits: Mapping[str, float]) -> list[str]:
    """A score that could not be measured fails, so that lost labels do not open the gate."""
    return [
        f"{name} could not be measured" if value is None else f"{name} {value:.4f} is under {limit}"
        for name, limit in limits.items()
        if (value := metrics.get(name)) is None or value < limit
    ]


def _row(name: str, old: float | None, new: float | None) -> list[str]:
    change = "-" if old is None or new is None else f"{100 * (new - old):+.1f}"
    return [name, percent(old), percent(new), change]
