"""The logic of the launch files, which runs without `launch`."""

from collections.abc import Mapping
from pathlib import Path

from uav_vehicle_detect.errors import InputError


def parameter_sources(arguments: Mapping[str, str]) -> list[str | dict[str, str | bool]]:
    """The parameter file, then the arguments that override it. An empty argument does not."""
    # launch_ros only warns about a missing file, and the aircraft would fly with the defaults.
    params_file = Path(arguments["params_file"]).expanduser()
    if not params_file.is_file():
        raise InputError(f"params_file {params_file} does not exist")

    overrides: dict[str, str | bool] = {
        name: arguments[name] for name in ("model", "transport") if arguments[name]
    }
    if use_sim_time := arguments["use_sim_time"].lower():
        if use_sim_time not in ("true", "false"):
            raise InputError(f"use_sim_time must be true or false, not {use_sim_time!r}")
        overrides["use_sim_time"] = use_sim_time == "true"
    return [str(params_file), overrides] if overrides else [str(params_file)]
