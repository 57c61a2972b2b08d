"""The bloom that effects with Glow on share, as the last stage of a scene's chain."""

import string

import bpy
from bpy.types import Material, NodeTree, Scene

from ... import compat
from ..animation.drivers import Variable, drive, targets_of
from ..nodes.builder import NodeBuilder
from ..nodes.generated import new_group
from ..state.contents import placed_in
from ..state.owner import DIGEST_KEY, effect_of, materials_of, path_of
from . import stage
from .pixels import keep_on_transparent_film, uv_of, with_alpha

_DIGEST = "glow"
_NAMES = string.ascii_lowercase


def glowing_in(scene: Scene) -> list[Material]:
    """As many as a driver can read."""
    wanted = {m for m in bpy.data.materials if m.get("use_bloom") and effect_of(m)}
    placed = (
        placed_in(scene, lambda obj: not wanted.isdisjoint(materials_of(obj))) if wanted else ()
    )
    found = {material for each in placed for material in materials_of(each.obj)} & wanted
    return sorted(found, key=lambda material: material.name_full)[: len(_NAMES)]


def is_glow(group: NodeTree) -> bool:
    return bool(group.get(DIGEST_KEY) == _DIGEST)


def is_current(group: NodeTree, materials: list[Material]) -> bool:
    return is_glow(group) and targets_of(group, *_NAMES) == materials


def build(materials: list[Material]) -> NodeTree:
    def fill(group: NodeTree) -> None:
        stage.add_sockets(group)
        nodes = NodeBuilder(group)
        glare = nodes.add("CompositorNodeGlare", [nodes.add("NodeGroupInput").outputs[0]])
        compat.choose(glare, "Type", "Bloom", before_5="glare_type")
        nodes.feed(glare, {"Threshold": 1.0, "Size": 0.55})
        amounts = {
            n: Variable(m, path_of("bloom_amount"), 0.0)
            for n, m in zip(_NAMES, materials, strict=False)
        }
        drive(glare.inputs["Strength"], "default_value", f"max(0,{','.join(amounts)})", **amounts)
        added = nodes.vector_math(
            "SUBTRACT", glare.outputs[0], glare.inputs[0].links[0].from_socket
        )
        image = keep_on_transparent_film(nodes, glare.outputs[0], added)
        unbent = nodes.vector_math("ADD", uv_of(nodes, image), (0.0, 0.0, 1.0))
        nodes.add("NodeGroupOutput", [image, with_alpha(nodes, added, 0.0), 0.0, unbent])
        group[stage.STAGE_KEY] = True

    return new_group("Glow", "CompositorNodeTree", _DIGEST, fill)
