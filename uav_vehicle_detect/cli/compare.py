"""uav-detect compare"""

from pathlib import Path
from typing import Annotated

import typer

from uav_vehicle_detect.cli import options
from uav_vehicle_detect.cli.evaluate import Overwrite, require_free


def compare(
    first: Annotated[Path, typer.Argument(help="A: a metrics.json, or its folder.")],
    second: Annotated[Path, typer.Argument(help="B: likewise.")],
    score: Annotated[str, typer.Option(help="The score to show for each group.")] = "ap50",
    output: Annotated[Path | None, typer.Option(help="Also write this HTML page.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Show two results of `evaluate` side by side."""
    from uav_vehicle_detect.evaluation import comparison, report
    from uav_vehicle_detect.evaluation.metrics import SCORES
    from uav_vehicle_detect.storage import atomic_path

    results = comparison.read_metrics(first), comparison.read_metrics(second)
    section = comparison.compare(*results, options.one_of("--score", score, SCORES))
    title = f"A: {first}, B: {second}"
    typer.echo(title)
    for table in section.tables:
        if table.rows:
            options.print_table(*table)
    for warning in section.warnings:
        typer.echo(f"Warning: {warning}", err=True)
    if output:
        options.protect_inputs(
            [first, second, first / report.METRICS, second / report.METRICS], [output]
        )
        require_free([output], overwrite)
        with atomic_path(output) as partial:
            partial.write_bytes(report.page(title, [section, comparison.curves(*results)]))
