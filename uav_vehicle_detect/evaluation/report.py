"""An evaluation's result, as `metrics.json` and a page that opens offline."""

import json
from pathlib import Path
from typing import Any

import jinja2

from uav_vehicle_detect.evaluation.scores import SIZES
from uav_vehicle_detect.storage import atomic_path

COLUMNS = ("", "Labels", "AP", "AP50", "AP75")
FILES = ("metrics.json", "report.html")
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>{{ model }} on {{ source }}</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 44rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #ddd; text-align: right }
tr > :first-child { text-align: left }
code { overflow-wrap: anywhere }
</style>
<h1>{{ model }} on {{ source }}</h1>
<p>COCO average precision in percent, over {{ frames }} frames.
{% if unscored_classes %}The model lacks these classes: {{ unscored_classes | join(", ") }}.{% endif %}
<table>
<tr>{% for column in columns %}<th>{{ column }}{% endfor %}
{% for row in rows %}<tr>{% for cell in row %}<td>{{ cell }}{% endfor %}
{% endfor %}</table>
<h2>Settings</h2>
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


def write_report(folder: Path, metrics: dict[str, Any]) -> None:
    template = jinja2.Template(PAGE, autoescape=True)
    page = template.render(columns=COLUMNS, rows=score_rows(metrics), **metrics)
    for name, text in zip(FILES, (json.dumps(metrics, indent=2) + "\n", page), strict=True):
        with atomic_path(folder / name) as partial:
            partial.write_text(text, encoding="utf-8")
