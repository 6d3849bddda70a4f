"""The command's entry point, where errors become messages."""

import os
import sys

import typer

from uav_vehicle_detect.cli import (
    calibrate,
    compare,
    demo,
    detect,
    doctor,
    evaluate,
    export,
    models,
    register,
    simulate,
    train,
    train_tagger,
)
from uav_vehicle_detect.errors import InputError

EXTRAS = {
    "faster_coco_eval": "evaluate",
    "huggingface_hub": "train",
    "jinja2": "evaluate",
    "matplotlib": "evaluate",
    "rosbags": "evaluate",
    "apsw": "evaluate",
    "zstandard": "evaluate",
    "scipy": "train",
    "onnxruntime": "export",
}

app = typer.Typer(
    help="Find vehicles in a drone's images.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    detect.detect,
    evaluate.evaluate,
    compare.compare,
    simulate.simulate,
    train.train,
    train_tagger.train_tagger,
    calibrate.calibrate,
    export.export,
    register.register,
    models.models,
    doctor.doctor,
):
    app.command()(command)


def main() -> None:
    # Our own message names the file and the cause; the decoders' would only bury it.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    try:
        app(prog_name="uav-detect")
    except (InputError, OSError, FloatingPointError) as error:
        sys.exit(f"uav-detect: {error}")
    except ModuleNotFoundError as error:
        if (extra := EXTRAS.get(error.name or "")) is None:
            raise
        sys.exit(f'uav-detect: {error}. In the project\'s folder, run: pip install ".[{extra}]"')


if __name__ == "__main__":
    main()
