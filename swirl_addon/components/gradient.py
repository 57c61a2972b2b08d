"""A gradient, and the widget in which the user edits it."""

from collections.abc import Iterable
from typing import cast

import numpy as np
from bpy.types import ID, ColorRamp, ShaderNodeValToRGB, bpy_struct
from idprop.types import IDPropertyArray

from ..model.parameters import Value
from ..scene.component import Look, LookComponent, Order
from ..scene.state import widgets
from ..scene.state.owner import write
from ..scene.state.schema import Key

# This is on the widget, and holds the stops as they were when the two last agreed.
_SEEN_KEY = Key("seen", IDPropertyArray)


def _shown_keys(look: Look) -> list[str]:
    effect = look.effect
    return [key for key in effect.gradients if effect.param(key).is_shown(look.values)]


def _nodes(look: Look) -> list[ShaderNodeValToRGB]:
    editor = widgets.editor_of(look.owner)
    found = (editor.nodes.get(key) for key in _shown_keys(look)) if editor else ()
    return [node for node in found if isinstance(node, ShaderNodeValToRGB)]


def _show(ramp: ColorRamp, stops: Value) -> None:
    while len(ramp.elements) > 1:
        ramp.elements.remove(ramp.elements[-1])
    ramp.elements[0].position = stops[0][0]
    for index, (place, rgb) in enumerate(stops):
        element = ramp.elements.new(place) if index else ramp.elements[0]
        element.color = (*rgb, 1)


class Gradient(LookComponent):
    """Whichever of the stored stops and the widget has changed sets the other."""

    name = "gradient"
    order = Order.VALUES
    keys = (_SEEN_KEY,)

    def applies_to(self, look: Look) -> bool:
        return bool(look.effect.gradients)

    def is_wanted(self, look: Look) -> bool:
        return bool(_shown_keys(look))

    def signature(self, look: Look) -> object:
        drawn = [widgets.stops_of(node.color_ramp) for node in _nodes(look)]
        return [look.values[key] for key in _shown_keys(look)], drawn

    def sources(self, look: Look) -> Iterable[ID | None]:
        return [widgets.editor_of(look.owner)]

    def build(self, look: Look) -> None:
        for key in _shown_keys(look):
            node = widgets.ensure_node(widgets.own_editor(look.owner), key, "ShaderNodeValToRGB")
            ramp, stops = cast(ShaderNodeValToRGB, node).color_ramp, look.values[key]
            drawn, stored = widgets.stops_of(ramp), np.ravel([(at, *rgb) for at, rgb in stops])
            if list(node.get(_SEEN_KEY, drawn)) != drawn:
                rows = np.reshape(drawn, (-1, 4)).tolist()
                write(look.owner, look.effect, {key: [(row[0], row[1:]) for row in rows]})
            elif len(drawn) != len(stored) or not np.allclose(drawn, stored, atol=1e-5):
                _show(ramp, stops)
            node[_SEEN_KEY] = widgets.stops_of(ramp)

    def made(self, look: Look) -> Iterable[bpy_struct]:
        return _nodes(look)
