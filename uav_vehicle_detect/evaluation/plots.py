"""The report's pictures."""

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import cv2
import matplotlib
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from uav_vehicle_detect.evaluation.metrics import Evaluation
from uav_vehicle_detect.evaluation.observations import Observation
from uav_vehicle_detect.evaluation.tables import Metrics, weather_curves
from uav_vehicle_detect.evaluation.tracks import Survey
from uav_vehicle_detect.evaluation.verdicts import NONE, Verdict

# Class names come from the bag, and `$` in one must not start a formula.
matplotlib.rcParams.update({"text.parse_math": False, "font.size": 9})
TIMELINE_POINTS = 400
FRAME_SIDE = 1280
LEVEL_COLOURS = {"OK": "#59a14f", "WARN": "#f1b434", "ERROR": "#d62728"}
HIT, MISS, FALSE_ALARM, WRONG_CLASS = (80, 230, 60), (40, 40, 255), (0, 230, 255), (255, 190, 40)


class Picture(NamedTuple):
    caption: str
    format: str
    content: bytes


def timeline(evaluation: Evaluation) -> Picture:
    metrics, observations = evaluation.metrics, evaluation.observations
    figure = Figure(figsize=(11, 6), layout="constrained")
    counts, latency, lanes = figure.subplots(3, sharex=True, height_ratios=[2, 1, 2.4])
    verdicts = [(each, each.verdict) for each in observations if each.verdict]
    series = {
        "detections": [(each, len(each.found)) for each in observations],
        "labels": [(each, np.sum(verdict.actual != NONE)) for each, verdict in verdicts],
        "mistakes": [(each, verdict.mistakes) for each, verdict in verdicts],
    }
    for (name, values), colour in zip(series.items(), ("C0", "0.4", "C3"), strict=True):
        if values:
            counts.plot(*_binned(values), ".-", ms=2, lw=1, color=colour, label=name)
    counts.set(ylabel="in a frame", ylim=(0, None))
    counts.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    latency.plot(*_binned([(each, each.latency_ms) for each in observations]), ".", ms=3)
    latency.set(ylabel="latency, ms", ylim=(0, None))

    bars: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
    for span in metrics["health"]:
        bars[span["part"], span["level"]].append((span["start_s"], span["end_s"]))
    for name, camera in metrics["cameras"].items():
        bars[f"{name} gaps", "ERROR"] += [(gap["start_s"], gap["end_s"]) for gap in camera["gaps"]]
    for lane, tags in (
        ("mode", [each.mode for each in observations]),
        ("weather", [each.weather.condition for each in observations]),
    ):
        starts = [index for index, tag in enumerate(tags) if not index or tag != tags[index - 1]]
        edges = [*(observations[index].time_s for index in starts), metrics["duration_s"]]
        for index, start_s, end_s in zip(starts, edges, edges[1:], strict=False):
            bars[lane, tags[index]].append((start_s or 0, end_s or 0))
    _draw_lanes(lanes, bars)
    return _png(figure, "Vehicles, latency and health over the flight")


def ground_map(survey: Survey, named: Sequence[str]) -> Picture:
    """Only the `named` tracks get their ids, or a long flight's would hide the map."""
    figure = Figure(figsize=(9, 7), layout="constrained")
    axes, trails = figure.subplots(), defaultdict(list)
    for name, track in survey.tracks.items():
        if trail := [place.east_north for place in track.trail.places]:
            trails[track.class_name].append(trail)
            if name in named:
                east, north = trail[-1]
                axes.annotate(name, (east, north), (4, 3), textcoords="offset points", fontsize=7)
    flight = np.array([place.east_north for place in survey.flight.places])
    handles = axes.plot(*flight.T, "k-^", markevery=[-1], zorder=3)
    for index, lines in enumerate(trails.values()):
        axes.add_collection(LineCollection(lines, colors=f"C{index}", linewidths=1))
        handles += axes.plot(*np.array([line[-1] for line in lines]).T, f"C{index % 10}o", ms=4)
    axes.set(xlabel="east, m", ylabel="north, m")
    axes.set_aspect("equal", "datalim")
    axes.grid(alpha=0.3)
    figure.legend(handles, ["aircraft", *trails], loc="outside right upper", frameon=False)
    return _png(
        figure, "The aircraft and the vehicles, in the pose's frame, marked where last seen"
    )


def precision_recall(curves: Mapping[str, Sequence[float]]) -> Picture:
    figure = Figure(figsize=(5.4, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, precisions in curves.items():
        axes.plot(np.linspace(0, 1, len(precisions)), precisions, label=name)
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
    axes.legend(frameon=False, loc="lower left")
    return _png(figure, "Precision against recall, at IoU 0.5")


def confusion(metrics: Metrics) -> Picture:
    figure = Figure(figsize=(5.4, 4.2), layout="constrained")
    axes, counts, classes = figure.subplots(), np.array(metrics["confusion"]), metrics["by_class"]
    shares = counts / counts.sum(1, keepdims=True).clip(min=1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.6 else "black"
        axes.text(column, row, str(count or ""), ha="center", va="center", color=colour)
    axes.set_xticks(range(len(counts)), [*classes, "missed"], rotation=30, ha="right")
    axes.set_yticks(range(len(counts)), [*classes, "false alarm"])
    axes.set(xlabel="detected as", ylabel="labelled as")
    return _png(figure, "Confusion matrix, at the detector's threshold")


def confidence(metrics: Metrics) -> Picture:
    figure = Figure(figsize=(5.4, 2.4), layout="constrained")
    axes, counts = figure.subplots(), metrics["confidence_histogram"]
    axes.stairs(counts, np.linspace(0, 1, len(counts) + 1), fill=True)
    axes.set(xlabel="score", ylabel="detections", xlim=(0, 1))
    return _png(figure, "Confidence")


def simulated_weather(metrics: Metrics) -> Picture:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for index, (name, curve) in enumerate(weather_curves(metrics).items()):
        scores = [100 * (ap50 or 0) for ap50 in curve.values()]
        axes.plot(list(curve), scores, "o-" if index < 6 else "s--", label=name, markersize=4)
    axes.set(xlabel="severity", ylabel="AP50", ylim=(0, None), title="Simulated weather")
    figure.legend(loc="outside right center", frameon=False)
    return _png(figure, "AP50 by condition and severity")


def marked_frame(observation: Observation, image: np.ndarray) -> Picture:
    scale = min(1.0, FRAME_SIDE / max(image.shape[:2]))
    canvas = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    found, verdict = observation.found, observation.verdict
    boxes = verdict.boxes if verdict else found.boxes
    colours = _colours(verdict) if verdict else [HIT] * len(found)
    for box, colour in zip((boxes * scale).round().astype(int).tolist(), colours, strict=True):
        cv2.rectangle(canvas, box, colour, 1 if verdict and colour == HIT else 2)
    kinds = {"found": HIT, "missed": MISS, "false": FALSE_ALARM, "of the wrong class": WRONG_CLASS}
    counts = ", ".join(
        f"{colours.count(each)} {name}" for name, each in kinds.items() if each in colours
    )
    caption = f"{observation.name} ({observation.mode}, {observation.weather.condition}): {counts}"
    jpeg = cv2.imencode(".jpg", canvas, [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
    return Picture(caption, "jpeg", jpeg.tobytes())


def _colours(verdict: Verdict) -> list[tuple[int, int, int]]:
    rules = [verdict.actual == verdict.called, verdict.called == NONE, verdict.actual == NONE]
    return [(HIT, MISS, FALSE_ALARM, WRONG_CLASS)[kind] for kind in np.select(rules, [0, 1, 2], 3)]


def _binned(values: Sequence[tuple[Observation, Any]]) -> np.ndarray:
    """Mean times and values, of few enough stretches to draw."""
    points = np.array([(each.time_s, value) for each, value in values], float)
    stretches = np.array_split(points, min(len(points), TIMELINE_POINTS))
    return np.array([stretch.mean(0) for stretch in stretches]).T


def _draw_lanes(axes: Any, bars: Mapping[tuple[str, str], Sequence[tuple[float, float]]]) -> None:
    lanes = list(dict.fromkeys(lane for lane, _ in bars))
    palette = matplotlib.colormaps["tab20"](
        [0, 1, 8, 9, 18, 19, 10, 11, 12, 13, 16, 17, 2, 3, 5, 7]
    )
    colours: dict[str, Any] = {"unknown": "0.8", **LEVEL_COLOURS}
    colours |= zip(
        dict.fromkeys(tag for _, tag in bars if tag not in colours), palette, strict=False
    )
    handles = {}
    for (lane, tag), spans in bars.items():
        widths = [(start_s, end_s - start_s) for start_s, end_s in spans]
        if widths:
            place = lanes.index(lane) - 0.4, 0.8
            handles[tag] = axes.broken_barh(widths, place, color=colours[tag])
    axes.set_yticks(range(len(lanes)), lanes)
    axes.set(xlabel="seconds", ylim=(len(lanes) - 0.5, -0.5))
    axes.legend(
        handles.values(),
        handles,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        ncols=1 + len(handles) // 12,
    )


def _png(figure: Figure, caption: str) -> Picture:
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=120)
    return Picture(caption, "png", content.getvalue())
