"""The light that portals' lamps cast on the plate.

It is worked out from the Position and Normal passes. So it has no grain, is the same in both
engines, and does not depend on how well the scene's own lights match the footage.
"""

import math

from bpy.types import NodeSocket, Scene

from ...scene.animation.drivers import Variable
from ...scene.compositor import screens
from ...scene.nodes.builder import Wire
from ...scene.parts import KIND_KEY
from ...scene.state.contents import Placed, placed_in
from ..destination.exits import in_world
from ..light import FOLLOWS_KEY
from .driven import Driven

_PER_WATT = 1 / (4 * math.pi**2)  # This is how bright a white surface is, 1 m from a point light.


def lamps_in(scene: Scene) -> list[Placed]:
    found = placed_in(scene, lambda o: o.type == "LIGHT" and (KIND_KEY in o or FOLLOWS_KEY in o))
    return sorted(screens.rendered(found, scene), key=repr)


def _from_lamp(
    driven: Driven, lamp: Placed, gain: Wire, position: Wire, normal: Wire
) -> NodeSocket:
    nodes, graph, light = driven.nodes, driven.graph, lamp.obj.data
    power = graph.read(Variable(light, "energy")) * driven.is_shown(lamp) * _PER_WATT
    color = driven.socket([graph.read(Variable(light, f"color[{n}]")) * power for n in range(3)])
    radius = graph.read(Variable(light, "shadow_soft_size"))
    way = nodes.vector_math(
        "SUBTRACT", driven.socket(in_world(graph, lamp, (0, 0, 0, 1))), position
    )
    squared = nodes.vector_math("DOT_PRODUCT", way, way)
    spread = nodes.math("POWER", nodes.math("ADD", squared, driven.socket([radius * radius])), 1.5)
    facing = nodes.math("MAXIMUM", nodes.vector_math("DOT_PRODUCT", way, normal), 0.0)
    return nodes.scale(nodes.scale(color, gain), nodes.math("DIVIDE", facing, spread))


def light_from(
    driven: Driven, lamps: list[Placed], gain: Wire, position: Wire, normal: Wire
) -> Wire:
    """Gives what the plate is multiplied by."""
    total: Wire = (1.0, 1.0, 1.0)
    # At a catcher's edge a pixel may have a normal but no position, which then reads as the origin.
    has_position = driven.nodes.math(
        "GREATER_THAN", driven.nodes.vector_math("LENGTH", position), 0.0
    )
    normal = driven.nodes.scale(normal, has_position)
    for lamp in lamps:
        added = _from_lamp(driven, lamp, gain, position, normal)
        total = driven.nodes.vector_math("ADD", added, total)
    return total
