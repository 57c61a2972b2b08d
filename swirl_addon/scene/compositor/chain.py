"""The node group that the user sees: a scene's stages, one after another. It is edited in place,
so that whatever holds it need not be.

A stage takes the image and the depth, and gives the image and the passes. Any further socket is
matched by its name: an input gets what an earlier stage gave, or else becomes an input of the whole
group.
"""

from collections.abc import Sequence
from functools import reduce
from typing import cast

import bpy
from bpy.types import CompositorNodeGroup, CompositorNodeTree, Node, NodeSocket, NodeTree

from ...model.parameters import Value
from ..animation.drivers import drivers_of
from ..nodes import generated
from ..nodes.builder import NodeBuilder, Wire, declare_sockets, group_of
from ..state.owner import FORMAT, FORMAT_KEY, is_editable
from ..state.schema import Key
from . import stage
from .pixels import filtered, with_alpha

_CHAIN_KEY = Key("chain", int)  # This holds how many Depth inputs it was filled for.
UNDRIVEN_KEY = Key("undriven", bool)  # This is on a stage that never had drivers.
_FAR = 1e10
# A stage gives these as part of its Glow. They are taken out of it at the end.
LIGHT_LAYERS = ("Far View", "Sparks")
# These leave the group if a stage gives them, as the passes always do.
LAYERS = (*LIGHT_LAYERS, "Light", "Residual")
Wires = dict[str, Wire]


def is_chain(group: NodeTree | None) -> bool:
    return group is not None and _CHAIN_KEY in group


def is_ours(chain: NodeTree) -> bool:
    return is_editable(chain) and chain.get(FORMAT_KEY, FORMAT) <= FORMAT


def new() -> CompositorNodeTree:
    chain = bpy.data.node_groups.new(".Swirl FX Screen Effects", "CompositorNodeTree")
    stage.add_sockets(chain)
    fill(chain, [])
    return cast(CompositorNodeTree, chain)


def stage_nodes(tree: NodeTree) -> list[CompositorNodeGroup]:
    groups = (node for node in tree.nodes if isinstance(node, CompositorNodeGroup))
    return [node for node in groups if stage.is_stage(node.node_tree)]


def has_lost_drivers(group: NodeTree) -> bool:
    return not (drivers_of(group) or UNDRIVEN_KEY.on(group))


def _sockets(group: NodeTree, side: str) -> dict[str, Value]:
    items: Value = group.interface.items_tree
    return {item.name: item for item in items if getattr(item, "in_out", "") == side}


def _is_depth(name: str) -> bool:
    return name.startswith("Depth")


def depth_inputs(node: Node) -> list[NodeSocket]:
    return [socket for socket in node.inputs if _is_depth(socket.name)]


def depth_count(chain: NodeTree) -> int:
    return sum(map(_is_depth, _sockets(chain, "INPUT")))


def holds(chain: NodeTree, stages: Sequence[NodeTree]) -> bool:
    return chain[_CHAIN_KEY] == depth_count(chain) and stages == [
        group_of(node) for node in stage_nodes(chain)
    ]


def _over(nodes: NodeBuilder, own: Wires, earlier: Wires) -> Wires:
    """Lays a stage's passes over the earlier ones. A stage bends the passes of those before it, as
    it does their image."""
    st_map, clear = own["ST Map"], nodes.math("SUBTRACT", 1.0, own["Matte"])
    light, covered = filtered(nodes, earlier["Glow"], st_map, False)
    assert covered is not None  # Only an image that repeats is read without its alpha.
    matte = nodes.mix(covered, 1.0, own["Matte"])
    glow = nodes.vector_math("MULTIPLY_ADD", light, clear, own["Glow"])
    found: Wires = {"Glow": with_alpha(nodes, glow, matte), "Matte": matte}
    found["ST Map"] = filtered(nodes, earlier["ST Map"], st_map, False)[0]
    for name in earlier.keys() & LIGHT_LAYERS:
        found[name] = nodes.scale(filtered(nodes, earlier[name], st_map, False)[0], clear)
    return found


def _match_sockets(chain: NodeTree, stages: Sequence[NodeTree]) -> None:
    """Gives the group the inputs that its stages need, and the outputs that they give. An output
    stays once it is there, with whatever the user has wired to it."""
    given = {"Image", "Depth", stage.BENT_DEPTH, *stage.PASSES, *LIGHT_LAYERS}
    needed: dict[str, Value] = {}
    for group in stages:
        needed |= {k: item for k, item in _sockets(group, "INPUT").items() if k not in given}
        given |= _sockets(group, "OUTPUT").keys()
    had = _sockets(chain, "INPUT")
    for name, item in list(had.items())[1:]:
        if name not in needed and not _is_depth(name):
            chain.interface.remove(item)
    for name in (name for name in needed if name not in had):
        chain.interface.new_socket(name, socket_type=needed[name].socket_type).hide_value = True
    stage.add_passes(chain)
    for name in (name for name in LAYERS if name not in _sockets(chain, "OUTPUT")):
        if any(name in _sockets(group, "OUTPUT") for group in stages):
            declare_sockets(chain, {name: "Color"}, {})


def _nearest(nodes: NodeBuilder, depths: list[NodeSocket]) -> Wire:
    def known(depth: Wire) -> Wire:
        """Treats a depth of 0, which a missing pass reads, as far away."""
        return nodes.math("MULTIPLY_ADD", nodes.math("COMPARE", depth, 0.0, 0.0), _FAR, depth)

    passes = map(known, depths) if len(depths) > 1 else depths
    return reduce(lambda a, b: nodes.math("MINIMUM", a, b), passes)


def _run(nodes: NodeBuilder, group: NodeTree, wires: Wires) -> Wires:
    """Adds a stage's node, and gives what it changes. A stage that takes Glow gives the passes
    whole, and those of any other are laid over the earlier ones."""
    depth = wires[stage.BENT_DEPTH if stage.BENT_DEPTH in _sockets(group, "INPUT") else "Depth"]
    node = nodes.add("CompositorNodeGroup", [wires["Image"], depth], node_tree=group)
    node.label = group.name.lstrip(".")
    nodes.feed(node, {s.name: wires[s.name] for s in node.inputs[2:] if s.name in wires})
    own: Wires = {socket.name: socket for socket in node.outputs[1:]}
    if "Depth" in own:
        own[stage.BENT_DEPTH] = own["Depth"]
    if "Glow" in wires and "Glow" not in node.inputs and own.keys() >= stage.PASSES.keys():
        own |= _over(nodes, own, wires)
    return own | {"Image": node.outputs[0]}


def fill(chain: NodeTree, stages: Sequence[NodeTree]) -> None:
    chain.animation_data_clear()
    chain.nodes.clear()
    _match_sockets(chain, stages)
    nodes = NodeBuilder(chain)
    image, *others, _ = nodes.add("NodeGroupInput").outputs
    depths = [socket for socket in others if _is_depth(socket.name)]
    wires: Wires = {socket.name: socket for socket in others}
    wires |= {"Image": image, **dict.fromkeys(("Depth", stage.BENT_DEPTH), _nearest(nodes, depths))}
    for group in stages:
        wires |= _run(nodes, group, wires)
    for name in (name for name in LIGHT_LAYERS if name in wires):
        rest = nodes.vector_math("SUBTRACT", wires["Glow"], wires[name])
        wires["Glow"] = with_alpha(nodes, rest, wires["Matte"])
        wires[name] = with_alpha(nodes, wires[name], 0.0)
    wires.setdefault("Light", (1.0, 1.0, 1.0))
    _, *outputs = _sockets(chain, "OUTPUT")
    nodes.add("NodeGroupOutput", [wires["Image"], *map(wires.get, outputs)])
    nodes.arrange()
    chain[_CHAIN_KEY], chain[FORMAT_KEY] = len(depths), FORMAT
    chain.pop(generated.EDITED_KEY, None)
    generated.seal(chain)
