"""An evaluation as `metrics.json` and one page that opens offline."""

import base64
import json
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import jinja2

from uav_vehicle_detect.evaluation.metrics import Evaluation
from uav_vehicle_detect.evaluation.sections import SECTIONS, Section
from uav_vehicle_detect.storage import atomic_path

METRICS, REPORT, GEOJSON = FILES = ("metrics.json", "report.html", "map.geojson")
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{{ title }}</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
h1, td:first-child, p { overflow-wrap: anywhere }
h2 { margin: 2rem 0 .5rem }
dl, .pictures { display: flex; flex-wrap: wrap; gap: .6rem }
dl div { flex: 1; padding: .5rem .8rem; background: #f1f4f8; border-radius: .4rem }
dd { margin: 0; font-size: 1.7rem; font-weight: 600 }
.warning { padding: .4rem .8rem; background: #fff4d6; border-left: 4px solid #f1b434 }
table { border-collapse: collapse; width: 100%; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; border-bottom: 1px solid #ddd; text-align: right }
tr > :first-child { text-align: left }
figure { flex: 1 1 26rem; margin: 0; max-width: max-content }
figcaption { color: #555; font-size: .9rem }
img { display: block; max-width: 100% }
</style>
<h1>{{ title }}</h1>
{% for section in sections %}<section>
<h2>{{ section.title }}</h2>
{% if section.headline %}<dl>{% for name, value in section.headline.items() %}
<div><dt>{{ name }}<dd>{{ value }}</div>{% endfor %}
</dl>{% endif %}
{% if section.text %}<p>{{ section.text }}</p>{% endif %}
{% for warning in section.warnings %}<p class="warning">{{ warning }}</p>{% endfor %}
{% for table in section.tables if table.rows %}<table>
<tr>{% for column in table.columns %}<th>{{ column }}{% endfor %}
{% for row in table.rows %}<tr>{% for cell in row %}<td>{{ cell }}{% endfor %}
{% endfor %}</table>{% endfor %}
<div class="pictures">{% for caption, format, content in section.pictures %}<figure>
<img alt="{{ caption }}" src="data:image/{{ format }};base64,{{ encode(content).decode() }}">
<figcaption>{{ caption }}</figcaption></figure>{% endfor %}</div>
</section>{% endfor %}
</html>
"""


def page(title: str, sections: Iterable[Section]) -> bytes:
    template = jinja2.Template(PAGE, autoescape=True)
    html = template.render(title=title, sections=sections, encode=base64.b64encode)
    return html.encode(errors="replace")


def write_report(folder: Path, evaluation: Evaluation) -> None:
    metrics = evaluation.metrics
    sections = filter(None, (section(evaluation) for section in SECTIONS))
    files = {
        METRICS: json.dumps(metrics, indent=2).encode(),
        REPORT: page(f"{metrics['model']} on {metrics['source']}", sections),
    }
    if features := evaluation.survey and evaluation.survey.geojson():
        files[GEOJSON] = json.dumps(features).encode()
    with ExitStack() as stack:  # All are written before any gets its name.
        for name, content in files.items():
            stack.enter_context(atomic_path(folder / name)).write_bytes(content)
    if GEOJSON not in files:  # An overwritten result's map must not pass for this one's.
        (folder / GEOJSON).unlink(missing_ok=True)
