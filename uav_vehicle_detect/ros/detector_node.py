"""The `vehicle_detector` lifecycle node: a camera, the pipeline and the outputs, wired together."""

import time
import traceback
from dataclasses import dataclass
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.health import Health, Level, judge
from uav_vehicle_detect.inference.detector import Detector
from uav_vehicle_detect.ledger import Account
from uav_vehicle_detect.pipeline import Pipeline
from uav_vehicle_detect.ros import parameters
from uav_vehicle_detect.ros.camera_input import CameraInput
from uav_vehicle_detect.ros.diagnostics import Reporter, account_values
from uav_vehicle_detect.ros.lifecycle import SteadyLifecycleNode
from uav_vehicle_detect.ros.outputs import Outputs
from uav_vehicle_detect.ros.worker import Worker

NODE_NAME = "vehicle_detector"
VISIBLE_TOPIC = "visible/image_raw"
_REPORT_PERIOD_S = 1.0
_MATCH_PERIOD_S = 0.2


@dataclass(frozen=True)
class _Configured:
    settings: parameters.Settings
    detector: Detector
    pipeline: Pipeline


@dataclass(frozen=True)
class _Active:
    camera: CameraInput
    worker: Worker
    since_s: float


class DetectorNode(SteadyLifecycleNode):
    """Configuring loads the model, and activating subscribes. It reports in every state."""

    def __init__(self, **node_options: Any) -> None:
        super().__init__(NODE_NAME, **node_options)
        self._configured: _Configured | None = None
        self._active: _Active | None = None
        self._configure_error = ""
        self._failure = ""
        self._outputs = Outputs(self)
        self._reporter = Reporter(self, "detector")
        parameters.declare_settings(self)
        self.add_on_set_parameters_callback(self._check_changes)
        # Under use_sim_time, the node's own clock stands still until someone publishes /clock.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(_REPORT_PERIOD_S, self.report, clock=steady)
        self.create_timer(_MATCH_PERIOD_S, self._match_publishers, clock=steady)

    @property
    def failure(self) -> str:
        """Why the process must exit, or an empty string."""
        return self._failure or (self._active.worker.failure if self._active else "")

    def autostart(self) -> None:
        if not parameters.read_settings(self).autostart:
            return
        self.trigger_configure()
        if self._configured:
            self.trigger_activate()
        if not self._active:
            self._failure = self._configure_error or "could not activate"

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        settings = parameters.read_settings(self)
        try:
            detector = Detector(**settings.detector_options())
        except Exception as error:  # rclpy would swallow it without a word.
            if not isinstance(error, InputError):
                traceback.print_exc()
            self._configure_error = f"cannot load model {settings.model}: {error}"
            return TransitionCallbackReturn.FAILURE
        self._configure_error = ""
        pipeline = Pipeline(detector, self._outputs.publish_result)
        self._configured = _Configured(settings, detector, pipeline)
        self._outputs.publish_labels(detector.classes, detector.threshold)
        self.get_logger().info(f"loaded {_describe(detector)}")
        if detector.device == "cpu" and settings.device == parameters.AUTO:
            self.get_logger().warning("running on the CPU; set device to cuda to insist on a GPU")
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._configured
        settings, pipeline = self._configured.settings, self._configured.pipeline
        since_s = time.monotonic()
        camera = CameraInput(
            self,
            VISIBLE_TOPIC,
            settings.transport,
            settings.reliability,
            on_frame=pipeline.submit,
            on_lost=pipeline.count_lost,
        )
        self._active = _Active(camera, Worker(pipeline), since_s)
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        if self._active:
            self._active.camera.close()
            self._active.worker.stop()
            self._failure, self._active = self.failure, None
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._configured = None
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self.on_deactivate(state)

    def on_error(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._failure = f"a lifecycle transition from {state.label} raised an error"
        return TransitionCallbackReturn.SUCCESS

    def report(self) -> None:
        values: dict[str, object] = {}
        account = None
        if self._configured:
            detector, account = self._configured.detector, self._configured.pipeline.account()
            values |= {
                "model": detector.name,
                "backend": detector.backend,
                "device": detector.device,
                "precision": detector.precision,
                "threshold": f"{detector.threshold:g}",
                **account_values(account),
            }
        if self._active:
            camera = self._active.camera
            values |= {"topic": camera.topic, "reliability": camera.reliability}
        self._reporter.report(self._health(account), values)

    def _health(self, account: Account | None) -> Health:
        if error := self.failure or self._configure_error:
            return Health(Level.ERROR, "failed", error)
        if not (self._configured and self._active and account):
            state = self.lifecycle_state
            return Health(Level.WARN, state, f"not detecting: the node is {state}")

        camera, active_s = self._active.camera, time.monotonic() - self._active.since_s
        health = judge(account, self._configured.settings.frame_timeout, active_s, camera.topic)
        if health.state in ("waiting", "silent"):
            return health._replace(message=f"{health.message}: {camera.explain_silence()}")
        if health.level is Level.OK:
            description = _describe(self._configured.detector)
            return health._replace(message=f"{health.message} with {description}")
        return health

    def _match_publishers(self) -> None:
        if self._active:
            self._active.camera.match_publishers()

    def _check_changes(self, changes: list[Parameter]) -> SetParametersResult:
        """Settings are read on configuring, so a later change is refused instead of ignored."""
        try:
            for change in changes:
                if change.name in parameters.RULES:
                    parameters.check(change.name, change.value)
                    if self._configured:
                        raise InputError(f"deactivate and clean up before changing {change.name}")
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def _describe(detector: Detector) -> str:
    device = "the CPU" if detector.device == "cpu" else detector.device
    return f"{detector.name} on {device} ({detector.backend}, {detector.precision})"
