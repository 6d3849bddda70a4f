"""Every figure in docs/tracking.md: identities and CPU time."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer

from uav_vehicle_detect import Detector
from uav_vehicle_detect.cameras.files import open_pairs
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.simulation.camera import Camera
from uav_vehicle_detect.simulation.flight import Flight
from uav_vehicle_detect.simulation.telemetry import true_fix, true_intrinsics, true_pose
from uav_vehicle_detect.simulation.tracks import BriskPath, moments, with_errors
from uav_vehicle_detect.tracking.camera_motion import CameraMotion
from uav_vehicle_detect.tracking.geojson import feature_collection
from uav_vehicle_detect.tracking.locator import Locator, Sighting
from uav_vehicle_detect.tracking.scores import score_tracks
from uav_vehicle_detect.tracking.settings import LocatorSettings
from uav_vehicle_detect.tracking.tracker import Tracker
from uav_vehicle_detect.tracking.video import VideoTracker

FLIGHTS = [(10, 1), (10, 4), (3, 1)]  # The frame rate, and the aircraft's pace.
SEEDS, SECONDS = (0, 900_001, 900_002), 10
TRUCK_RATE_HZ, TRUCK_OVERLAP = 10, 0.3


def identities(detector: Detector) -> None:
    print("\nSimulated | Boxes | IDF1 (worst flight) | Switches | Recall")
    for rate_hz, pace in FLIGHTS:
        scores: dict[str, list] = {"true": [], "true, with errors": [], "detected": []}
        for seed in SEEDS:
            flight, rng = Flight(seed), np.random.default_rng(seed)
            flight.path = BriskPath(seed, pace)
            runs = {name: (VideoTracker(), []) for name in scores}
            for time_s, frame, truth in moments(flight, SECONDS, rate_hz):
                given = frame.truth, with_errors(truth, rng), detector.find(frame.visible)
                for (tracker, frames), found in zip(runs.values(), given, strict=True):
                    frames.append((truth, tracker.update(found, frame.visible, time_s)))
            for name, (_, frames) in runs.items():
                scores[name].append(score_tracks(frames))
        for name, each in scores.items():
            idf1, switches, recall = np.transpose(each)
            figures = f"{idf1.mean():.2f} ({idf1.min():.2f}) | {switches.sum():.0f}"
            print(f"{rate_hz} Hz, pace {pace} | {name} | {figures} | {recall.mean():.2f}")


def truck(folder: Path, detectors: dict[str, Detector]) -> None:
    print("\nThe real truck's boxes | Id switches | Recall")
    labels = np.loadtxt(folder / "highway.txt", delimiter=",")
    runs = {name: (VideoTracker(), []) for name in ("labelled", *detectors)}
    for index, image, _ in open_pairs(folder / "highway.mp4", None).frames():
        truth = replace(_cars(labels[index][None]), track_ids=np.ones(1, int))
        for name, (tracker, frames) in runs.items():
            found = detectors[name].find(image) if name in detectors else truth
            frames.append((truth, tracker.update(found, image, index / TRUCK_RATE_HZ)))
    for name, (_, frames) in runs.items():
        scores = score_tracks(frames, TRUCK_OVERLAP)
        print(f"{name} | {scores.switches} | {scores.recall:.2f}")


def speeds() -> None:
    print("\nCPU ms a frame: vehicles | Tracking | Locating | Both | GeoJSON")
    for count in (10, 100, 300, 1000):
        tracker, locator = Tracker(), Locator(LocatorSettings(mount="nadir"))
        laps = []
        for time_s, camera, found in _car_park(count):
            lens = replace(true_intrinsics(camera), distortion=(-0.1, 0.02, 0, 0, 0))
            locator.calibrate("visible", lens)
            locator.add(pose := true_pose(camera, time_s + 0.01), time_s)
            locator.add(true_fix(pose), time_s)
            clock = [time.process_time()]
            found = tracker.update(found, time_s, frame_size=camera.size)
            clock.append(time.process_time())
            located = locator.locate(Sighting(None, time_s, "", found, found.ids), time_s)
            clock.append(time.process_time())
            feature_collection(located)
            laps.append(np.diff([*clock, time.process_time()]) * 1e3)
        tracking, locating, geojson = np.median(laps, axis=0)
        print(
            f"{count} | {tracking:.2f} | {locating:.2f} | {tracking + locating:.2f} | {geojson:.2f}"
        )
    for size in ((640, 512), (1920, 1080)):
        flight, motion = Flight(0), CameraMotion()
        images = [cv2.resize(flight.frame(step / 15).visible, size) for step in range(10)]
        started_s = time.process_time()
        for image in (images + images[::-1]) * 5:
            motion(image)
        print(f"Camera motion at {size}: {(time.process_time() - started_s) * 10:.2f}")


def _car_park(count: int) -> Iterator[tuple[float, Camera, Detections]]:
    """Cars side by side, so that every one has rivals for its track."""
    rng, camera = np.random.default_rng(0), Camera(np.array([0, 0, 100.0]), 0.0, (1920, 1080))
    rows, columns = np.divmod(np.arange(count), 50)
    boxes = np.column_stack([100 + 20 * columns, 50 + 45 * rows, np.tile((18, 40), (count, 1))])
    for step in range(100):
        shaken = boxes + rng.normal(0, 1, boxes.shape) + (step, 0, 0, 0)
        yield step / 30, camera, _cars(rng.permutation(shaken))


def _cars(boxes: np.ndarray) -> Detections:
    return Detections(boxes, np.ones(len(boxes)), np.zeros(len(boxes), int), ("car",))


def main(
    video: Annotated[
        Path | None, typer.Option(help="A folder with UAV123's truck4: highway.mp4 and .txt.")
    ] = None,
    model: str = "danet-n",
) -> None:
    cv2.setNumThreads(1)
    speeds()
    identities(detector := Detector(model, threads=1))
    if video:
        truck(
            video,
            {model: detector, f"{model} at 1280": Detector(model, input_size=1280, threads=1)},
        )


if __name__ == "__main__":
    typer.run(main)
