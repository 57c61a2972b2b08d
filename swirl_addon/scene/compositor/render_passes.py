"""Passes of the user's render that a component switches on, and wires to the add-on's node."""

from collections.abc import Iterable, Mapping

from bpy.types import Node, Scene, ViewLayer
from idprop.types import IDPropertyGroup

from ... import compat
from ...model.parameters import Value
from ..nodes.builder import upstream
from ..state.owner import is_editable
from ..state.schema import Key
from . import user_tree

# By component and then by a setting's path, this holds the value that the view layer had.
_HAD_KEY = Key("passes_had", IDPropertyGroup)


def _render_for(node: Node) -> Node | None:
    renders = (each for each in upstream(node.inputs[0]) if each.type == "R_LAYERS")
    return next((r for r in renders if user_tree.WINDOW_KEY not in r and not r.mute), None)


def layer_for(node: Node, scene: Scene) -> ViewLayer:
    """Gives the view layer whose image comes into the node."""
    render = _render_for(node)
    return user_tree.layer_of(render, scene) if render else scene.view_layers[0]


def _put(layer: ViewLayer, path: str, value: Value) -> None:
    holder, _, name = path.rpartition(".")
    setattr(layer.path_resolve(holder) if holder else layer, name, value)


def feed(
    name: str, node: Node, scene: Scene, settings: Mapping[str, Value], passes: Iterable[str]
) -> None:
    """Gives that layer these settings for the component `name`. Each of `passes` goes to the
    node's input of the same name. An input that is wired already stays so."""
    layer = layer_for(node, scene)
    if is_editable(layer.id_data) and name not in layer.get(_HAD_KEY, ()):
        had = {path: layer.path_resolve(path) for path in settings}
        layer[_HAD_KEY] = {**layer.get(_HAD_KEY, {}), name: had}
        for path, value in settings.items():
            _put(layer, path, value)
    render = _render_for(node) or user_tree.render_layers(node.id_data)
    for key in passes:
        source = render.outputs.get(compat.PASS_NAMES.get(key, key))
        if (socket := node.inputs.get(key)) and not socket.is_linked:
            if socket.type == "RGBA":
                socket.default_value = (0.0, 0.0, 0.0, 0.0)  # Not every engine has every pass.
            if source and source.enabled:
                node.id_data.links.new(source, socket)


def release(name: str, scene: Scene) -> None:
    for layer in scene.view_layers:
        if name in layer.get(_HAD_KEY, ()):
            for path, value in layer[_HAD_KEY][name].items():
                _put(layer, path, type(layer.path_resolve(path))(value))
            del layer[_HAD_KEY][name]
            if not len(layer[_HAD_KEY]):
                del layer[_HAD_KEY]
