"""The `vehicle_detector` lifecycle node: the cameras, the pipeline and the outputs, wired up."""

import traceback
from collections.abc import Callable
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter

from uav_vehicle_detect.cameras.matching import Matcher, NearestMatcher
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference.detector import Detector
from uav_vehicle_detect.inference.model import Model
from uav_vehicle_detect.pipeline.figures import Figures, camera_figures, detector_figures
from uav_vehicle_detect.pipeline.health import DETECTOR, Health, Level, judge
from uav_vehicle_detect.pipeline.pipeline import Pipeline
from uav_vehicle_detect.pipeline.settings import AUTO, RULES, Settings
from uav_vehicle_detect.pipeline.status import Status
from uav_vehicle_detect.ros.camera_input import MATCH_PERIOD_S
from uav_vehicle_detect.ros.detecting import Detecting
from uav_vehicle_detect.ros.diagnostics import Reporter
from uav_vehicle_detect.ros.executables import require
from uav_vehicle_detect.ros.lifecycle import SteadyLifecycleNode
from uav_vehicle_detect.ros.outputs import Outputs
from uav_vehicle_detect.ros.parameters import declare_settings, read_settings

NODE_NAME = "vehicle_detector"
_REPORT_PERIOD_S = 1.0
_TICK_PERIOD_S = 0.1


class DetectorNode(SteadyLifecycleNode):
    """Configuring loads the models, and activating subscribes. It reports in every state."""

    def __init__(self, **node_options: Any) -> None:
        super().__init__(NODE_NAME, **node_options)
        self._pipeline: Pipeline | None = None
        self._active: Detecting | None = None
        self._configure_error = ""
        self._failure = ""
        self._reported: object = None
        self._outputs = Outputs(self)
        self._reporter = Reporter(self)
        declare_settings(self, Settings)
        self.add_on_set_parameters_callback(self._check_changes)
        # Under use_sim_time, the node's own clock stands still until someone publishes /clock.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(_REPORT_PERIOD_S, self.report, clock=steady)
        self.create_timer(_TICK_PERIOD_S, self._tick, clock=steady)
        self.create_timer(MATCH_PERIOD_S, self._match_publishers, clock=steady)

    @property
    def failure(self) -> str:
        """Why the process must exit, or an empty string."""
        return self._failure or (self._active.failure if self._active else "")

    def autostart(self) -> None:
        if not read_settings(self, Settings).autostart:
            return
        self.trigger_configure()
        if self._pipeline:
            self.trigger_activate()
        if not self._active:
            self._failure = self._configure_error or "could not activate"

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        settings = read_settings(self, Settings)
        self.get_logger().info("loading the models, which takes longest the first time")
        try:
            new_matcher = _matcher(settings)
            detector = Detector(**settings.detector_options())
            pipeline = Pipeline(
                detector, settings, self._outputs.publish_result, new_matcher=new_matcher
            )
            pipeline.prepare()
        except Exception as error:  # rclpy would swallow it without a word.
            if not isinstance(error, InputError):
                traceback.print_exc()
            self._configure_error = f"cannot start: {error}"
            return TransitionCallbackReturn.FAILURE
        self._configure_error, self._pipeline = "", pipeline
        models = dict.fromkeys(map(detector.model_for, pipeline.modes))
        self._outputs.publish_labels(detector.classes, min(model.threshold for model in models))
        self.get_logger().info(f"loaded {' and '.join(map(_describe, models))}")
        if settings.device == AUTO and any(model.device == "cpu" for model in models):
            self.get_logger().warning("running on the CPU; set device to cuda to insist on a GPU")
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._pipeline
        self._active = Detecting(self, self._pipeline)
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        if self._active:
            self._active.stop()
            self._failure, self._active = self.failure, None
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._pipeline = None
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self.on_deactivate(state)

    def on_error(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._failure = f"a lifecycle transition from {state.label} raised an error"
        return TransitionCallbackReturn.SUCCESS

    def report(self) -> None:
        if not (pipeline := self._pipeline):
            self._reporter.report({DETECTOR: self._idle_health()}, {DETECTOR: {}})
            return
        status = pipeline.status()
        model = pipeline.detector.model_for(
            status.latest.mode if status.latest else pipeline.modes[-1]
        )
        figures: dict[str, Figures] = {}
        if self._active and not self.failure:
            inputs = self._active.inputs
            sources = {
                name: f"{each.topic} ({each.explain_silence()})" for name, each in inputs.items()
            }
            healths = judge(status, pipeline.settings, sources)
            for name, each in inputs.items():
                figures[name] = {"topic": each.topic, "reliability": each.reliability}
                figures[name] |= camera_figures(status.cameras[name])
        else:
            healths = {DETECTOR: self._idle_health()}
        health = healths[DETECTOR]
        if health.level is Level.OK:
            healths[DETECTOR] = health._replace(message=f"{health.message} with {_describe(model)}")
        figures[DETECTOR] = _model_figures(model) | detector_figures(status, health)
        self._reported = _gist(status, healths)
        self._reporter.report(healths, figures)

    def _idle_health(self) -> Health:
        if error := self.failure or self._configure_error:
            return Health(Level.ERROR, "failed", error)
        state = self.lifecycle_state
        return Health(Level.WARN, state, f"not detecting: the node is {state}")

    def _tick(self) -> None:
        """A change of mode or level is reported at once, and not at the next whole second."""
        if self._active and (pipeline := self._pipeline):
            pipeline.tick()
            status = pipeline.status()
            healths = judge(status, pipeline.settings, dict.fromkeys(pipeline.cameras, ""))
            if _gist(status, healths) != self._reported:
                self.report()

    def _match_publishers(self) -> None:
        for camera in self._active.inputs.values() if self._active else ():
            camera.match_publishers()

    def _check_changes(self, changes: list[Parameter]) -> SetParametersResult:
        """Settings are read on configuring, so a later change is refused instead of ignored."""
        try:
            for change in changes:
                if change.name in RULES:
                    RULES[change.name].check(change.name, change.value)
                    if self._pipeline:
                        raise InputError(f"deactivate and clean up before changing {change.name}")
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def _matcher(settings: Settings) -> Callable[[], Matcher]:
    if settings.pairing != "message_filters":
        return NearestMatcher
    require("message_filters", "pairing with message_filters")
    from uav_vehicle_detect.ros.filter_matcher import FilterMatcher

    return FilterMatcher


def _gist(status: Status, healths: dict[str, Health]) -> object:
    return healths[DETECTOR].level, status.latest and status.latest.mode


def _model_figures(model: Model) -> Figures:
    return {
        "model": model.name,
        "backend": model.backend,
        "device": model.device,
        "precision": model.precision,
        "threshold": f"{model.threshold:g}",
    }


def _describe(model: Model) -> str:
    device = "the CPU" if model.device == "cpu" else model.device
    return f"{model.name} on {device} ({model.backend}, {model.precision})"
