"""uav-detect register"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from uav_vehicle_detect.cli import options
from uav_vehicle_detect.errors import InputError


def register(
    visible: Annotated[Path, typer.Option(help="A visible image, a folder of them or a video.")],
    thermal: Annotated[Path, typer.Option(help="The same from the thermal camera.")],
    output: Annotated[Path, typer.Option(help="The rig file to write, such as rig.yaml.")],
    picture: Annotated[
        Path | None,
        typer.Option(help="The picture to check by eye.", show_default="NAME.check.png beside it"),
    ] = None,
) -> None:
    """Work out from pairs of frames how the thermal camera lines up with the visible one."""
    from uav_vehicle_detect.cameras import files
    from uav_vehicle_detect.cameras.alignment import Verdict
    from uav_vehicle_detect.cameras.registration import estimate_rig
    from uav_vehicle_detect.cameras.registration_picture import draw_registration
    from uav_vehicle_detect.cameras.rig import load_rig, save_rig

    picture = picture or output.parent / f"{output.stem}.check.png"
    source = files.open_pairs(visible, thermal)
    options.protect_inputs(source.paths, [output, picture])
    if picture.resolve() == output.resolve():
        raise InputError(f"the rig and the picture cannot both be {output}")
    frames = options.track(source.frames(), "Reading", source.count)
    try:
        estimate = estimate_rig((a, b) for _, a, b in frames if a is not None and b is not None)
    except InputError as error:
        raise InputError(f"cannot register {thermal} with {visible}: {error}") from error

    rig, pairs, verdicts = estimate.rig, estimate.pairs, estimate.verdicts
    if output.is_file():
        with suppress(InputError):  # Pictures cannot tell what else a user has measured.
            rig = replace(load_rig(output), registration=rig.registration)
    files.write_image(picture, draw_registration(*pairs[0], rig))
    save_rig(output, rig)
    typer.echo(
        f"Wrote {output}. Error: {estimate.error_px:.1f} px in the visible image. "
        f"Pairs used: {len(pairs)}, of which {verdicts[Verdict.ALIGNED]} line up "
        f"and {verdicts[Verdict.MISALIGNED]} do not.\n"
        f"Look at {picture}: the green thermal edges should lie on the visible ones."
    )
