"""A lifecycle node that survives a request for a transition that its state does not have."""

from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.lifecycle import LifecycleNode


class SteadyLifecycleNode(LifecycleNode):
    """rclpy raises out of the executor on, say, a second `activate`. This refuses it instead."""

    def __init__(self, name: str, **node_options: Any) -> None:
        super().__init__(name, **node_options)
        self._change_state = self._service_change_state.callback
        self._service_change_state.callback = self._change_state_or_refuse

    @property
    def lifecycle_state(self) -> str:
        return self._state_machine.current_state[1]

    def _change_state_or_refuse(self, request: Any, response: Any) -> Any:
        try:
            return self._change_state(request, response)
        except rclpy_implementation.RCLError:
            transition = request.transition.label or request.transition.id
            self.get_logger().warning(f"no transition {transition} while {self.lifecycle_state}")
            response.success = False
            return response
