"""Screen effects in the Sequencer: on a strip, or as a transition between two.

The Empty that holds the parameters is in no scene. Its node group keeps it in the file.
"""

from collections.abc import Iterator

import bpy
from bpy.types import NodeTree, Object, Scene, Strip

from ...model.effect import Effect
from ...model.parameters import Role
from ..nodes.builder import NodeBuilder
from ..state.contents import Placed
from ..state.owner import DIGEST_KEY, is_editable
from . import stage
from .depth import Given
from .pixels import alpha_of, size_of, uv_of

_OWNER_KEY = "swirl_strip_effect"
_INPUTS = {"Image": "Color", "Second": "Color", "Effect Fader": "Float"}


def new_group(owner: Object, effect: Effect, scene: Scene, is_transition: bool) -> NodeTree:
    group = bpy.data.node_groups.new(owner.name, "CompositorNodeTree")
    group.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    for name, kind in list(_INPUTS.items())[: None if is_transition else 1]:
        group.interface.new_socket(name, socket_type=f"NodeSocket{kind}")
    group[_OWNER_KEY], owner[_OWNER_KEY] = owner, True
    refresh(owner, effect, scene)
    return group


def is_on_strip(owner: bpy.types.ID) -> bool:
    return _OWNER_KEY in owner


def owners_of(strip: Strip | None) -> Iterator[Object]:
    for holder in (*strip.modifiers, strip) if strip else ():
        if (group := getattr(holder, "node_group", None)) and group.get(_OWNER_KEY):
            yield group[_OWNER_KEY]


def refresh(owner: Object, effect: Effect, scene: Scene) -> None:
    for group in bpy.data.node_groups if is_on_strip(owner) else ():
        if group.get(_OWNER_KEY) == owner and is_editable(group):
            wanted = stage.stage_of(Placed(owner), effect, scene)._replace(sky=None)
            if group.get(DIGEST_KEY) != wanted.digest:
                _fill(group, wanted, scene)


def _fill(group: NodeTree, wanted: stage.Stage, scene: Scene) -> None:
    """There is no camera, so the effect is placed as it is in a bake."""
    group.animation_data_clear()
    group.nodes.clear()
    nodes, roles = NodeBuilder(group), wanted.effect.roles
    image, *transition, _ = nodes.add("NodeGroupInput").outputs
    width, height, _ = nodes.add("ShaderNodeSeparateXYZ", [size_of(nodes, image)]).outputs
    given: Given = {"uv": [uv_of(nodes, image)], "original": [image, alpha_of(nodes, image)]}
    given["u_aspect"] = [nodes.math("DIVIDE", width, height)]
    given[f"u_{roles[Role.IMAGE]}_texel"] = [
        nodes.vector_math("DIVIDE", (1.0, 1.0, 0.0), size_of(nodes, image))
    ]
    if transition:
        given |= {
            f"t_{roles[Role.SECOND]}": [transition[0]],
            f"u_{roles[Role.MIX]}": [transition[1]],
        }
        own = {key: shown for key, shown in wanted.images.items() if key != roles[Role.SECOND]}
        wanted = wanted._replace(images=own)
    nodes.add("NodeGroupOutput", stage.EffectNodes(nodes, wanted, scene).applied(given, image)[:1])
    nodes.arrange()
    group[DIGEST_KEY] = wanted.digest
