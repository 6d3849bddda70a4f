"""An evaluation's result, as `metrics.json` and a page that opens offline."""

import base64
import io
import json
from pathlib import Path
from typing import Any

import jinja2

from uav_vehicle_detect.evaluation.scores import SIZES
from uav_vehicle_detect.storage import atomic_path

COLUMNS = ("", "Labels", "AP", "AP50", "AP75")
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>{{ model }} on {{ source }}</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 44rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #ddd; text-align: right }
tr > :first-child { text-align: left }
img { width: 100%; margin-top: 1rem }
code { overflow-wrap: anywhere }
</style>
{% macro table(columns, rows) %}<table>
<tr>{% for column in columns %}<th>{{ column }}{% endfor %}
{% for row in rows %}<tr>{% for cell in row %}<td>{{ cell }}{% endfor %}
{% endfor %}</table>{% endmacro %}
<h1>{{ model }} on {{ source }}</h1>
<p>COCO average precision in percent, over {{ frames }} frames.
{% if unscored_classes %}The model lacks: {{ unscored_classes | join(", ") }}.{% endif %}
{{ table(columns, rows) }}
{% if weather %}<h2>Simulated weather</h2>
{{ table(*weather_table) }}
<img alt="AP50 by condition and severity" src="data:image/png;base64,{{ plot }}">
{% endif %}<h2>Settings</h2>
<table>
{% for name, value in settings.items() %}<tr><td>{{ name }}<td>{{ value }}
{% endfor %}<tr><td>weights<td><code>{{ weights_sha256 }}</code>
</table>
</html>
"""


def score_rows(metrics: dict[str, Any]) -> list[list[str]]:
    """The cells under COLUMNS: all vehicles, then each class, then each size."""
    groups = [("all", metrics), *metrics["by_class"].items()]
    for name, (low, high) in SIZES.items():
        span = f"over {low}" if name == "large" else f"{low} to {high}"
        groups.append((f"{name}, {span} px", metrics["by_size"][name]))
    return [
        [name, str(scores["labels"]), *(percent(scores[key]) for key in ("ap", "ap50", "ap75"))]
        for name, scores in groups
    ]


def percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{100 * fraction:.1f}"


def weather_curves(metrics: dict[str, Any]) -> dict[str, dict[float, float | None]]:
    """AP50 by condition and severity, from 0."""
    curves: dict[str, dict[float, float | None]] = {}
    for row in metrics["weather"]:
        curves.setdefault(row["condition"], {0: metrics["ap50"]})[row["severity"]] = row["ap50"]
    return curves


def weather_table(metrics: dict[str, Any]) -> tuple[list[str], list[list[str]]]:
    curves = weather_curves(metrics)
    columns = ["AP50 at severity", *map(str, next(iter(curves.values())))]
    return columns, [[name, *map(percent, curve.values())] for name, curve in curves.items()]


def weather_plot(metrics: dict[str, Any]) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.5), dpi=120, layout="constrained")
    axes = figure.subplots()
    for index, (name, curve) in enumerate(weather_curves(metrics).items()):
        scores = [100 * (ap50 or 0) for ap50 in curve.values()]
        axes.plot(list(curve), scores, "o-" if index < 6 else "s--", label=name, markersize=4)
    axes.set(xlabel="severity", ylabel="AP50", ylim=(0, None), title="Simulated weather")
    figure.legend(loc="outside right center", frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def write_report(folder: Path, metrics: dict[str, Any]) -> None:
    files = {"metrics.json": json.dumps(metrics, indent=2).encode()}
    parts: dict[str, Any] = {"columns": COLUMNS, "rows": score_rows(metrics)}
    if "weather" in metrics:
        files["weather.png"] = weather_plot(metrics)
        parts["plot"] = base64.b64encode(files["weather.png"]).decode()
        parts["weather_table"] = weather_table(metrics)
    files["report.html"] = (
        jinja2.Template(PAGE, autoescape=True).render(**parts, **metrics).encode()
    )
    for name, content in files.items():
        with atomic_path(folder / name) as partial:
            partial.write_bytes(content)
