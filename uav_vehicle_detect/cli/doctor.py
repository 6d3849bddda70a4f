"""uav-detect doctor"""

import re
from collections.abc import Iterator
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

import typer

from uav_vehicle_detect.cli import options
from uav_vehicle_detect.errors import InputError

if TYPE_CHECKING:
    from uav_vehicle_detect.doctor.finding import Finding

TOPIC = r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*"
Topic = Annotated[str, typer.Option(help="As for the launch files.")]


def doctor(
    visible_topic: Topic = "visible/image_raw",
    thermal_topic: Topic = "thermal/image_raw",
    transport: Annotated[str, typer.Option(help="raw or compressed.")] = "raw",
    pose_source: Annotated[str, typer.Option(help="odometry, px4 or mavlink.")] = "odometry",
    odometry_topic: Topic = "odometry",
    fix_topic: Topic = "fix",
    mavlink_url: Annotated[str, typer.Option(help="To listen on. Nothing is sent.")] = "",
    rig: Annotated[str, typer.Option(help="The rig file that will fly.")] = "",
    model: options.Model = "auto",
    seconds: Annotated[float, typer.Option(help="How long to listen.", min=1, max=600)] = 5.0,
) -> None:
    """Check this computer, its cameras and its pose source, and say how to fix what is wrong."""
    from uav_vehicle_detect.cameras.rig import load_optional_rig
    from uav_vehicle_detect.doctor import machine
    from uav_vehicle_detect.doctor.survey import Survey
    from uav_vehicle_detect.parameters import rules_of
    from uav_vehicle_detect.pipeline.health import Level
    from uav_vehicle_detect.px4.settings import NodeSettings

    topics = {
        "visible_topic": visible_topic,
        "thermal_topic": thermal_topic,
        "odometry_topic": odometry_topic,
        "fix_topic": fix_topic,
    }
    if bad := [name for name in topics.values() if not re.fullmatch(TOPIC, name, re.ASCII)]:
        raise InputError(f"{bad[0]!r} is not a topic's name")
    arguments = topics | {
        "transport": options.one_of("--transport", transport, ("raw", "compressed"))
    }
    for name, value in (("pose_source", pose_source), ("mavlink_url", mavlink_url)):
        rules_of(NodeSettings)[name].check(name, value)
    settings = NodeSettings(pose_source=pose_source, mavlink_url=mavlink_url)
    survey = Survey(load_optional_rig(rig))

    def findings() -> Iterator["Finding"]:
        yield from machine.check_interpreter()
        yield from machine.check_torch()
        yield from machine.check_models(model)
        yield from machine.check_ros()
        if find_spec("rclpy"):
            from uav_vehicle_detect.ros.listening import listen

            yield from listen(survey, arguments, settings, seconds)

    worst = Level.OK
    for finding in findings():
        label = typer.style(f"{finding.level.name:6}", ("green", "yellow", "red")[finding.level])
        typer.echo(f"{label}{finding.subject}: {finding.text}")
        if finding.fix:
            typer.echo(f"      Fix: {finding.fix}")
        worst = max(worst, finding.level)
    raise typer.Exit(int(worst is Level.ERROR))
