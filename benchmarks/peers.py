"""Image to boxes at 640x512, beside Ultralytics' YOLO11-n, in one run.

Ultralytics is AGPL, so it lives in an environment of its own:

    python -m venv .venv-peers && .venv-peers/bin/pip install . ultralytics nncf
    .venv-peers/bin/python benchmarks/peers.py

The peer is built untrained. It then finds nothing, so its post-processing is at its fastest,
while ours has a frame full of vehicles.
"""

import contextlib
import io
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from uav_vehicle_detect import Detector
from uav_vehicle_detect.inference.openvino_backend import import_openvino
from uav_vehicle_detect.simulation.flight import Flight

ROUNDS, CALLS, WARM_UP_CALLS = 4, 25, 3
PEER_SIZE = (512, 640)


def peers(image: np.ndarray, folder: Path) -> dict[str, Callable[[], object]]:
    # Left alone, Ultralytics reports its use, installs packages and gives torch one thread.
    os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false")
    os.environ.update(YOLO_CONFIG_DIR=str(folder), OMP_NUM_THREADS=str(os.cpu_count()), NNCF_CI="1")
    os.chdir(folder)
    openvino = import_openvino()
    import nncf
    import torch
    from ultralytics import YOLO, settings

    settings.update(sync=False)
    exported = Path(YOLO("yolo11n.yaml").export(format="openvino", imgsz=PEER_SIZE))
    rounded = shutil.copytree(exported, folder / "int8_openvino_model")
    (graph,) = exported.glob("*.xml")
    samples = nncf.Dataset([np.float32(image[None].transpose(0, 3, 1, 2)) / 255])
    model = nncf.quantize(openvino.Core().read_model(graph), samples, subset_size=1)
    openvino.save_model(model, rounded / graph.name)

    def predictor(source: object) -> Callable[[], object]:
        peer = YOLO(source, task="detect")
        peer.predict(image, imgsz=PEER_SIZE)
        torch.set_num_threads(os.cpu_count() or 1)
        return lambda: peer.predict(image, imgsz=PEER_SIZE, verbose=False)

    sources = {"eager": "yolo11n.yaml", "OpenVINO": exported, "OpenVINO INT8": rounded}
    return {f"YOLO11-n {name}": predictor(source) for name, source in sources.items()}


def median_ms(calls: dict[str, Callable[[], object]]) -> dict[str, float]:
    """In turns, so that a busy moment of the machine hits all alike."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(ROUNDS):
        for name, call in calls.items():
            for index in range(-WARM_UP_CALLS, CALLS):
                started = time.perf_counter()
                call()
                if index >= 0:
                    times[name].append(1000 * (time.perf_counter() - started))
    return {name: statistics.median(values) for name, values in times.items()}


def main() -> None:
    frame = Flight(0).frame(4.0)
    visible, thermal = frame.visible, frame.thermal
    with tempfile.TemporaryDirectory() as folder:
        with contextlib.redirect_stdout(io.StringIO()):
            theirs = peers(visible, Path(folder))
        danet, amsrdet = Detector("danet-n", device="cpu"), Detector("amsrdet-n", device="cpu")
        ours = {
            "danet-n": lambda: danet(visible=visible),
            "amsrdet-n, a pair": lambda: amsrdet(visible=visible, thermal=thermal),
        }
        medians = median_ms(theirs | ours)
    for name, milliseconds in medians.items():
        print(f"{name:26}{milliseconds:7.2f} ms")
    for runs, name in enumerate(ours, 1):
        for peer in theirs:
            print(f"{name} is {runs * medians[peer] / medians[name]:.2f} times {runs} x {peer}")


if __name__ == "__main__":
    main()
