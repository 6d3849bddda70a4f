"""What evaluating a bag costs beside inference alone, in CPU time on one thread.

python benchmarks/bags.py [FRAMES]
"""

import resource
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


def measure(frames: list[SimulatedFrame], cameras: tuple[str, ...]) -> str:
    detector = Detector(threads=1)

    def infer(some: list[SimulatedFrame]) -> None:
        for frame in some:
            detector(**{name: getattr(frame, name) for name in cameras})

    start_s = cpu_s(infer, frames[:1])
    inference_s = start_s + cpu_s(infer, frames)
    with TemporaryDirectory() as folder:
        record(Path(folder, "bag"), frames, cameras)
        started = time.process_time()
        with Bag(Path(folder, "bag")) as bag:
            evaluation = RecordedFlight(bag, Settings(threads=1), Request()).evaluate()
        evaluating_s = time.process_time() - started
        report_s = cpu_s(write_report, Path(folder), evaluation)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"| {' and '.join(cameras)} | {len(frames)} | {inference_s:.2f} | {evaluating_s:.2f} "
        f"| {evaluating_s / inference_s - 1:+.0%} | {report_s:.2f} | {peak_mb:.0f} |"
    )


def main(count: int) -> None:
    cv2.setNumThreads(1)
    flight = Flight(0)
    scene = [flight.frame(index / RATE_HZ) for index in range(20)]
    print("| Cameras | Frames | Inference, s | Evaluating, s | More | Report, s | Peak, MB |")
    for cameras in (("visible",), ("visible", "thermal")):
        for frames in (count, 10 * count):
            print(measure(there_and_back(scene, frames), cameras))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 60)
