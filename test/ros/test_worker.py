import threading

from uav_vehicle_detect.ros.worker import Worker


def test_a_step_that_raises_ends_the_worker_with_the_cause():
    reached = threading.Event()

    def step(wait_s):
        reached.set()
        raise RuntimeError("CUDA out of memory")

    worker = Worker("detection", step)
    assert reached.wait(120)
    worker.stop()
    assert worker.failure == "detection failed: RuntimeError: CUDA out of memory"
