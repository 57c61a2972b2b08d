"""The node group that the user sees: a scene's stages, one after another. It is edited in place,
so that whatever holds it need not be."""

from collections.abc import Sequence
from functools import reduce
from typing import cast

import bpy
from bpy.types import CompositorNodeGroup, CompositorNodeTree, NodeTree

from ..nodes import generated
from ..nodes.builder import NodeBuilder, Wire, group_of
from ..state.owner import FORMAT, FORMAT_KEY, is_editable
from ..state.schema import Key
from . import stage
from .pixels import filtered, with_alpha

_CHAIN_KEY = Key("chain", int)  # This holds how many Depth inputs it was filled for.
_FAR = 1e10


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


def depth_count(chain: NodeTree) -> int:
    return sum(getattr(item, "in_out", "") == "INPUT" for item in chain.interface.items_tree) - 1


def holds(chain: NodeTree, stages: Sequence[NodeTree]) -> bool:
    return chain[_CHAIN_KEY] == depth_count(chain) and stages == [
        group_of(node) for node in stage_nodes(chain)
    ]


def _over(nodes: NodeBuilder, own: list[Wire], earlier: list[Wire]) -> list[Wire]:
    """Lays a stage's passes over the earlier ones. A stage bends the passes of those before it, as
    it does their image."""
    if not earlier:
        return own
    glow, matte, st_map = own
    (light, covered), (composed, _) = (filtered(nodes, p, st_map, False) for p in earlier[::2])
    glow = nodes.vector_math("MULTIPLY_ADD", light, nodes.math("SUBTRACT", 1.0, matte), glow)
    assert covered is not None  # Only an image that repeats is read without its alpha.
    matte = nodes.mix(covered, 1.0, matte)
    return [with_alpha(nodes, glow, matte), matte, composed]


def fill(chain: NodeTree, stages: Sequence[NodeTree]) -> None:
    chain.animation_data_clear()
    chain.nodes.clear()
    stage.add_passes(chain)
    nodes = NodeBuilder(chain)
    image, *depths, _ = nodes.add("NodeGroupInput").outputs

    def known(depth: Wire) -> Wire:
        """Treats a depth of 0, which a missing pass reads, as far away."""
        return nodes.math("MULTIPLY_ADD", nodes.math("COMPARE", depth, 0.0, 0.0), _FAR, depth)

    passes = map(known, depths) if len(depths) > 1 else depths
    nearest = reduce(lambda a, b: nodes.math("MINIMUM", a, b), passes)
    passes_so_far: list[Wire] = []
    for group in stages:
        node = nodes.add("CompositorNodeGroup", [image, nearest], node_tree=group)
        image, node.label = node.outputs[0], group.name.lstrip(".")
        if all(name in node.outputs for name in stage.PASSES):
            passes_so_far = _over(nodes, [node.outputs[n] for n in stage.PASSES], passes_so_far)
    nodes.add("NodeGroupOutput", [image, *passes_so_far])
    nodes.arrange()
    chain[_CHAIN_KEY], chain[FORMAT_KEY] = len(depths), FORMAT
    chain.pop(generated.EDITED_KEY, None)
    generated.seal(chain)
