import threading

from uav_vehicle_detect.ledger import Drop
from uav_vehicle_detect.pipeline import Frame, Pipeline
from uav_vehicle_detect.ros.worker import Worker


def test_a_back_end_that_raises_ends_the_worker_with_the_cause():
    reached = threading.Event()

    def detect(*, visible):
        reached.set()
        raise RuntimeError("CUDA out of memory")

    pipeline = Pipeline(detect, deliver=print)
    worker = Worker(pipeline)
    pipeline.submit(Frame(header=None, decode=lambda: None))
    assert reached.wait(120)
    worker.stop()
    assert "CUDA out of memory" in worker.failure
    assert pipeline.account().dropped[Drop.ERROR] == 1
