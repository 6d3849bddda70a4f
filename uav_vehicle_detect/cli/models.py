"""uav-detect models"""

import json
from typing import Annotated, Any

import typer

from uav_vehicle_detect.cli import options

# The papers count their networks with SWUAV's and DroneVehicle's five classes.
PAPER_CLASSES = 5


def models(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """List the models, with their parameters and GFLOPs at 640x640 counted from the networks."""
    from uav_vehicle_detect.models import networks
    from uav_vehicle_detect.models.catalogue import CONFIGS
    from uav_vehicle_detect.models.weights import load_weights, shipped_path

    entries: list[dict[str, Any]] = []
    for name, config in CONFIGS.items():
        weights = load_weights(name) if shipped_path(name).exists() else None
        network = (
            networks.trained_network(weights)
            if weights
            else networks.build_network(config, PAPER_CLASSES)
        )
        entries.append(
            {
                "name": name,
                "parameters": networks.count_parameters(network),
                "gflops": round(networks.count_gflops(network), 2),
                "weights": str(weights.path) if weights else None,
            }
        )
    if as_json:
        typer.echo(json.dumps(entries, indent=2))
        return
    rows = (
        (name, f"{parameters:,}", str(gflops), "shipped" if path else "none")
        for name, parameters, gflops, path in (entry.values() for entry in entries)
    )
    options.print_table(("Model", "Parameters", "GFLOPs", "Weights"), rows)
