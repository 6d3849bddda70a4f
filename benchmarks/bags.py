"""What evaluating a bag costs beside inference alone, in CPU time on one thread.

python benchmarks/bags.py [FRAMES]
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from uav_vehicle_detect import Detector
from uav_vehicle_detect.bags.reading import Bag
from uav_vehicle_detect.bags.types import MESSAGE_TYPES, header_at
from uav_vehicle_detect.bags.writing import new_bag
from uav_vehicle_detect.evaluation.flights import RecordedFlight, Request
from uav_vehicle_detect.evaluation.report import write_report
from uav_vehicle_detect.messages.detections import detection_array
from uav_vehicle_detect.pipeline.frames import Frame
from uav_vehicle_detect.pipeline.pipeline import Pipeline
from uav_vehicle_detect.pipeline.settings import Settings
from uav_vehicle_detect.simulation.bag import START_NS, image_message
from uav_vehicle_detect.simulation.flight import Flight, SimulatedFrame

RATE_HZ = 10


def there_and_back(frames: list[SimulatedFrame], count: int) -> list[SimulatedFrame]:
    return ((frames + frames[-2:0:-1]) * count)[:count]


def record(path: Path, frames: list[SimulatedFrame], cameras: tuple[str, ...]) -> None:
    with new_bag(path) as bag:
        for index, frame in enumerate(frames):
            header = header_at(now_ns := START_NS + index * 10**9 // RATE_HZ, "camera")
            bag.write("/ground_truth", now_ns, detection_array(MESSAGE_TYPES, header, frame.truth))
            for name in cameras:
                image = image_message(header, getattr(frame, name), compressed=False)
                bag.write(f"/{name}/image_raw", now_ns, image)


def cpu_s(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def infer(frames: list[SimulatedFrame], cameras: tuple[str, ...]) -> None:
    detector = Detector(threads=1)
    for frame in frames:
        detector(**{name: getattr(frame, name) for name in cameras})


def fly(frames: list[SimulatedFrame], cameras: tuple[str, ...]) -> None:
    """What the node does, which adds tracking and the checks on the cameras."""
    settings, now_s = Settings(cameras="both" if cameras[1:] else cameras[0]), 0.0
    pipeline = Pipeline(Detector(threads=1), settings, lambda _: None, lambda: now_s)
    for index, frame in enumerate(frames, 1):
        now_s = index / RATE_HZ
        for name in cameras:
            pixels = getattr(frame, name)
            pipeline.submit(name, Frame(None, round(now_s * 1e9), pixels, pixels.view))
        pipeline.process_next()


def measure(frames: list[SimulatedFrame], cameras: tuple[str, ...]) -> str:
    inference_s, pipeline_s = cpu_s(infer, frames, cameras), cpu_s(fly, frames, cameras)
    with TemporaryDirectory() as folder:
        record(Path(folder, "bag"), frames, cameras)
        started = time.process_time()
        with Bag(Path(folder, "bag")) as bag:
            evaluation = RecordedFlight(bag, Settings(threads=1), Request()).evaluate()
        evaluating_s = time.process_time() - started
        report_s = cpu_s(write_report, Path(folder), evaluation)
    return (
        f"| {' and '.join(cameras)} | {len(frames)} | {inference_s:.1f} | {pipeline_s:.1f} "
        f"| {evaluating_s:.1f} | {evaluating_s / inference_s - 1:+.0%} "
        f"| {evaluating_s / pipeline_s - 1:+.0%} | {report_s:.1f} |"
    )


def main(count: int) -> None:
    cv2.setNumThreads(1)
    flight = Flight(0)
    scene = [flight.frame(index / RATE_HZ) for index in range(20)]
    print("| Cameras | Frames | Inference | Pipeline | Evaluating | Over each | | Report |")
    for cameras in (("visible",), ("visible", "thermal")):
        infer(scene, cameras)  # Renders the frames, and converts the model.
        for frames in (count, 10 * count):
            print(measure(there_and_back(scene, frames), cameras))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 60)
