"""The report's sections. To add one, write a function and list it in SECTIONS."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from uav_vehicle_detect.evaluation import plots, tables
from uav_vehicle_detect.evaluation.metrics import Evaluation
from uav_vehicle_detect.evaluation.plots import Picture
from uav_vehicle_detect.evaluation.tables import TITLES, Table, percent
from uav_vehicle_detect.evaluation.tracks import Survey

MOST_EVENTS = MOST_TRACKS = 30
_RUNS = {
    "every frame": "Every frame had all the time that it needed. Latency is this machine's.",
    "timed": "Frames came at their recorded times, and those that found the detector busy were "
    "dropped. Only the processed ones are scored.",
    "recorded": "These detections were recorded in the flight. None is under its threshold, so AP "
    "is lower than a replay's.",
}


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    headline: Mapping[str, str] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    tables: Sequence[Table] = ()
    pictures: Sequence[Picture] = ()


def summary(evaluation: Evaluation) -> Section:
    metrics = evaluation.metrics
    figures = {title: percent(metrics[key]) for key, title in TITLES.items() if key in metrics}
    figures |= {"Frames": str(metrics["frames"]), "Detections": str(metrics["detections"])}
    if "duration_s" in metrics:
        figures["Seconds"] = f"{metrics['duration_s']:.1f}"
    text = _RUNS.get(metrics["settings"].get("run"), "")
    text += "" if "ap" in metrics else " No frame has labels, so nothing is scored."
    return Section("Summary", text, figures, tables.warnings(metrics))


def flight(evaluation: Evaluation) -> Section | None:
    if "duration_s" not in evaluation.metrics:
        return None
    return Section("Timeline", pictures=[plots.timeline(evaluation)])


def ground_map(evaluation: Evaluation) -> Section | None:
    if not (survey := evaluation.survey):
        return None
    if not survey.located_frames:
        return Section("Map", f"There is no map: {'; '.join(survey.problems.values())}")
    text = f"{survey.located_frames} frames were located, with {', '.join(survey.topics)}."
    if not any(place.longitude_latitude for place in survey.flight.places):
        text += " There is no GeoJSON: it needs a fix, and a pose whose heading is from north."
    warnings = [
        f"{count} frames are not on the map: {survey.problems[word]}"
        for word, count in survey.withheld.items()
    ]
    picture = plots.ground_map(survey, _longest_tracks(survey))
    return Section("Map", text, warnings=warnings, pictures=[picture])


def tracks(evaluation: Evaluation) -> Section | None:
    if not (survey := evaluation.survey):
        return None
    if not survey.tracks:
        return Section("Tracks", "No detection has a track id.")
    rows = []
    for name in _longest_tracks(survey):
        track = survey.tracks[name]
        figures = track.first_s, track.last_s, track.speed_m_s, track.error_95_m
        cells = ["-" if math.isnan(figure) else f"{figure:.1f}" for figure in figures]
        rows.append([name, track.class_name, str(track.votes.total()), *cells])
    columns = ["Id", "Class", "Frames", "From, s", "To, s", "Last speed, m/s", "95% error, m"]
    text = "A vehicle that is lost and found again counts twice."
    if len(rows) < len(survey.tracks):
        text += f" These are the longest {len(rows)} of {len(survey.tracks)} tracks."
    counts = {name: str(count) for name, count in evaluation.metrics["tracks"].items()}
    return Section("Tracks", text, counts, tables=[Table(columns, rows)])


def _longest_tracks(survey: Survey) -> list[str]:
    return sorted(survey.tracks, key=lambda name: -survey.tracks[name].votes.total())[:MOST_TRACKS]


def scores(evaluation: Evaluation) -> Section | None:
    if not (metrics := evaluation.metrics).get("labels"):
        return None
    return Section(
        "Scores",
        f"In percent, over {metrics['labelled_frames']} labelled frames. AP is COCO's. Precision, "
        "recall and F1 are at the detector's threshold and IoU 0.5, and need the right class.",
        tables=[tables.score_table(metrics)],
        pictures=[plots.precision_recall(metrics["curves"]), plots.confusion(metrics)],
    )


def conditions(evaluation: Evaluation) -> Section:
    text = "The weather is the tagger's. Weather and light are unknown without a visible frame."
    return Section("Conditions", text, tables=[tables.condition_table(evaluation.metrics)])


def frames(evaluation: Evaluation) -> Section | None:
    if not (pictures := [plots.marked_frame(*each) for each in evaluation.pictures.items()]):
        return None
    if "ap" not in evaluation.metrics:
        return Section("Busiest frames", pictures=pictures)
    text = "Misses are red, false alarms yellow, wrong classes blue and hits green."
    return Section("Worst frames", text, pictures=pictures)


def detections(evaluation: Evaluation) -> Section:
    metrics = evaluation.metrics
    counts = [[name, str(count)] for name, count in metrics["counts"].items()]
    kinds = {"confidence": "Confidence", "latency_ms": "Latency, ms", "skew_ms": "Skew, ms"}
    spreads = [
        [title, *(f"{value:.2f}" for value in metrics[key].values())]
        for key, title in kinds.items()
        if metrics.get(key)
    ]
    return Section(
        "Detections and timing",
        tables=[
            Table(["Class", "Detections"], counts),
            Table(["", "Least", "Median", "95%", "Most"], spreads),
        ],
        pictures=[plots.confidence(metrics)],
    )


def cameras(evaluation: Evaluation) -> Section | None:
    if not (metrics := evaluation.metrics).get("cameras"):
        return None
    events = [
        (span["start_s"], span["end_s"], f"{span['part']}, {span['level']}: {span['message']}")
        for span in metrics["health"]
        if span["level"] != "OK"
    ] + [
        (gap["start_s"], gap["end_s"], f"{name}: a gap in the recording")
        for name, camera in metrics["cameras"].items()
        for gap in camera["gaps"]
    ]
    longest = sorted(events, key=lambda event: event[0] - event[1])[:MOST_EVENTS]
    rows = [[what, f"{start:.1f}", f"{end - start:.1f}"] for start, end, what in sorted(longest)]
    more = f"These are the longest {MOST_EVENTS} of {len(events)} events; metrics.json has all."
    return Section(
        "Cameras and health",
        tables.topics(metrics) + (f" {more}" if len(events) > MOST_EVENTS else ""),
        tables=[tables.camera_table(metrics), Table(["Event", "At, s", "For, s"], rows)],
    )


def simulated_weather(evaluation: Evaluation) -> Section | None:
    if "weather" not in (metrics := evaluation.metrics):
        return None
    table, picture = tables.weather_table(metrics), plots.simulated_weather(metrics)
    return Section("Simulated weather", tables=[table], pictures=[picture])


def settings(evaluation: Evaluation) -> Section:
    metrics = evaluation.metrics
    models = [
        [model["name"], f"{model['threshold']:g}", model["weights_sha256"]]
        for model in metrics["models"]
    ]
    values = ", ".join(f"{name}: {value}" for name, value in metrics["settings"].items() if value)
    return Section("Settings", values, tables=[Table(["Model", "Threshold", "SHA-256"], models)])


SECTIONS: tuple[Callable[[Evaluation], Section | None], ...] = (
    summary,
    flight,
    scores,
    conditions,
    frames,
    ground_map,
    tracks,
    cameras,
    detections,
    simulated_weather,
    settings,
)
