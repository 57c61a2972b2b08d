"""What the sockets of a group node stand for, where an earlier format did not note it."""

import re

from bpy.types import NodeSocket

from ...model.effect import Effect
from ..animation.drivers import driver_of
from ..state.owner import PREFIX

_ARGUMENTS = ("uv", "start", "point", "shutter")  # These are inputs that are no uniforms.


def name_of(socket: NodeSocket) -> str:
    return socket.name.lower().replace(" ", "_")


def key_of(socket: NodeSocket, effect: Effect | None = None) -> str:
    """Labels repeat, but each socket's driver names its property."""
    if curve := driver_of(socket, "default_value"):
        for variable in curve.driver.variables:
            if match := re.match(rf'\["(?:{PREFIX})?(\w+)"\]', variable.targets[0].data_path):
                return f"u_{match[1]}"
    if name_of(socket) in _ARGUMENTS:
        return name_of(socket)
    labeled = [param.key for param in effect.params if param.label == socket.name] if effect else []
    return f"u_{labeled[0] if labeled else name_of(socket)}"
