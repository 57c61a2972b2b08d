"""Takes over a plate that Setup Tracking Scene, or the user, has already laid behind the render.

Their nodes all stay. What fed the Alpha Over feeds the add-on's node instead, so that a grade on
the plate still counts.
"""

from collections.abc import Iterator

from bpy.types import LayerCollection, Node, NodeSocket, Scene

from ...activity import ACTIVITY
from ...scene.bodies.keys import is_solid
from ...scene.compositor import user_tree
from ...scene.nodes import edits
from ...scene.nodes.builder import upstream
from ...scene.state import image_files
from ...scene.state.owner import owner_of
from ...scene.state.plates import Matte, Plate
from ...scene.state.schema import Key

# This is on an Alpha Over, and names the node and the output that were its background.
JOINED_KEY = Key("had_background", str)
SHOWN_BY = {"MOVIECLIP": "clip", "IMAGE": "image", "MASK": "mask"}


def shown_by(node: Node) -> Matte | None:
    return getattr(node, SHOWN_BY[node.type]) if node.type in SHOWN_BY else None


def shows(node: Node, footage: Matte) -> bool:
    own = shown_by(node)
    if isinstance(own, Plate) and isinstance(footage, Plate) and own.filepath:
        return image_files.file_of(own) == image_files.file_of(footage)
    return own == footage


def _pictures(over: Node) -> list[NodeSocket]:
    """Gives the background and the foreground of an Alpha Over."""
    return [socket for socket in over.inputs if socket.type == "RGBA"]


def _has_render(socket: NodeSocket) -> bool:
    return any(node.type in ("R_LAYERS", "GROUP_INPUT") for node in upstream(socket))


def _plate_overs(node: Node) -> Iterator[Node]:
    for over in (each for each in upstream(node.inputs[0]) if each.type == "ALPHAOVER"):
        back, front = _pictures(over)
        if any(map(shown_by, upstream(back))) and not _has_render(back) and _has_render(front):
            yield over


def _collections(top: LayerCollection) -> Iterator[LayerCollection]:
    yield top
    for child in top.children:
        yield from _collections(child)


def _catchers_layer(over: Node, scene: Scene) -> tuple[Node, LayerCollection] | None:
    """Finds Setup Tracking Scene's second render, which has only the catchers, and the collection
    that its first render holds out."""
    render = _pictures(over)[1].links[0].from_node
    layer, front = user_tree.layer_of(render, scene), scene.view_layers.get("Foreground")
    if render.type != "R_LAYERS" or layer.name != "Background" or not front:
        return None
    held = next(
        (each for each in _collections(front.layer_collection) if each.name == "background"), None
    )
    objects = held.collection.all_objects if held else ()
    is_plain = not any(owner_of(o) or (is_solid(o) and not o.is_shadow_catcher) for o in objects)
    return (render, held) if held and is_plain else None


def _use_catchers_layer(over: Node, scene: Scene, is_used: bool) -> None:
    """One layer renders the catchers with all else. Two would each show an effect that is in
    neither of their collections, and take twice as long."""
    if not (found := _catchers_layer(over, scene)):
        return
    render, held = found
    held.holdout = user_tree.layer_of(render, scene).use = is_used
    if is_used:
        edits.unmute(render)
    else:
        edits.mute(render)
        ACTIVITY.tell("The view layer 'Background' is now off, since 'Foreground' has its catchers")


def take_plate(node: Node, plate: Plate, scene: Scene) -> NodeSocket | None:
    """Takes any plate from behind the image that comes into the add-on's node. Gives the socket
    that has this one, as it was filmed."""
    found, tree = None, node.id_data
    for over in list(_plate_overs(node)):
        back, front = _pictures(over)
        source, nodes = back.links[0].from_socket, list(upstream(back))
        over[JOINED_KEY] = f"{source.identifier}\n{source.node.name}"
        tree.links.remove(back.links[0])
        back.default_value = front.default_value = (0.0, 0.0, 0.0, 0.0)
        _use_catchers_layer(over, scene, False)
        if any(shows(each, plate) for each in nodes):
            found = source
            for each in nodes:
                if each.type == "MOVIEDISTORTION" or _fits_to_render(each):
                    edits.mute(each)
    return found


def _fits_to_render(node: Node) -> bool:
    if node.type != "SCALE":
        return False
    kind = (
        node.inputs["Type"].default_value if "Type" in node.inputs else getattr(node, "space", "")
    )
    return kind in ("Render Size", "RENDER_SIZE")


def give_plate_back(node: Node, scene: Scene) -> None:
    tree = node.id_data
    for over in [each for each in tree.nodes if JOINED_KEY in each]:
        identifier, _, name = over.pop(JOINED_KEY).partition("\n")
        back, front = _pictures(over)
        outputs = tree.nodes[name].outputs if name in tree.nodes and not back.is_linked else ()
        for source in (socket for socket in outputs if socket.identifier == identifier):
            tree.links.new(source, back)
        for each in upstream(back):
            edits.unmute(each)
        if front.is_linked:
            _use_catchers_layer(over, scene, True)
