"""Screen effects in the Sequencer: on a strip, or as a transition between two.

The Empty that holds the parameters is in no scene. Its node group keeps it in the file.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import cast

import bpy
from bpy.types import NodeTree, Object, Scene, Strip, bpy_struct

from .. import compat
from ..model.parameters import Role, Value
from ..model.preset_format import Preset
from ..scene import create, sync
from ..scene.animation import fcurves
from ..scene.animation.drivers import retarget
from ..scene.component import KeptEdit, Look, LookComponent, Order, SceneComponent
from ..scene.compositor import screens, stage
from ..scene.compositor.depth import Given
from ..scene.compositor.pixels import size_of, uv_of
from ..scene.nodes import generated
from ..scene.nodes.builder import NodeBuilder
from ..scene.state import survey
from ..scene.state.contents import Placed
from ..scene.state.owner import DIGEST_KEY, is_editable
from ..scene.state.schema import Key

# On the group this points at the Empty, and on the Empty it is a mark.
OWNER_KEY = Key("strip_effect", object)
_INPUTS = {"Image": "Color", "Second": "Color", "Effect Fader": "Float"}


def new_effect(preset: Preset, scene: Scene, is_transition: bool) -> tuple[Object, NodeTree]:
    """Gives its Empty, and the group for the strip."""
    owner = screens.new_empty(preset.label)
    group = bpy.data.node_groups.new(owner.name, "CompositorNodeTree")
    group.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    for name in _INPUTS if is_transition else ["Image"]:
        group.interface.new_socket(name, socket_type=f"NodeSocket{_INPUTS[name]}")
    group[OWNER_KEY], owner[OWNER_KEY] = owner, True
    flat = {"anchor": "screen", "size_unit": "frame", "use_depth": False}
    create.load_preset(owner, replace(preset, values={**preset.values, **flat}), scene)
    if (unit := preset.values["size_unit"]) != "frame":
        height = screens.USUAL_HEIGHT if unit == "world" else scene.render.resolution_y
        screens.rescale(owner, preset.effect, 1 / height)
    sync.update(owner)
    return owner, group


def is_on_strip(owner: bpy.types.ID) -> bool:
    return OWNER_KEY in owner


def _holders_in(strip: Strip) -> Iterator[Value]:
    """Gives the strip itself, or those of its modifiers, that run an effect's group."""
    for holder in (*strip.modifiers, strip):
        group = getattr(holder, "node_group", None)
        if group and group.get(OWNER_KEY):
            yield holder


def owners_of(strip: Strip | None) -> list[Object]:
    return [holder.node_group[OWNER_KEY] for holder in _holders_in(strip)] if strip else []


def _groups_of(owner: bpy.types.ID) -> list[NodeTree]:
    return [
        each for each in bpy.data.node_groups if each.get(OWNER_KEY) == owner and is_editable(each)
    ]


def _stage_of(look: Look) -> stage.EffectStage:
    placed = Placed(cast(Object, look.owner))
    return stage.stage_of(placed, look.effect, look.scene)._replace(sky=None)


def _fill(group: NodeTree, wanted: stage.EffectStage, scene: Scene) -> None:
    """Builds the strip's compositor group. There is no camera, so the effect is placed as it is in
    a bake."""
    group.animation_data_clear()
    group.nodes.clear()
    nodes, roles = NodeBuilder(group), wanted.effect.roles
    image, *transition, _ = nodes.add("NodeGroupInput").outputs
    width, height, _ = nodes.add("ShaderNodeSeparateXYZ", [size_of(nodes, image)]).outputs
    given: Given = {"uv": uv_of(nodes, image), "original": image}
    given["u_aspect"] = nodes.math("DIVIDE", width, height)
    given[f"u_{roles[Role.IMAGE]}_texel"] = nodes.vector_math(
        "DIVIDE", (1.0, 1.0, 0.0), size_of(nodes, image)
    )
    if transition:
        given |= {f"t_{roles[Role.SECOND]}": transition[0], f"u_{roles[Role.MIX]}": transition[1]}
        own = {key: shown for key, shown in wanted.images.items() if key != roles[Role.SECOND]}
        wanted = wanted._replace(images=own)
    nodes.add("NodeGroupOutput", stage.EffectNodes(nodes, wanted, scene).applied(given, image)[:1])
    nodes.arrange()
    group[DIGEST_KEY] = wanted.digest
    group.pop(generated.EDITED_KEY, None)
    generated.seal(group)


class StripEffect(LookComponent):
    name = "strip_effect"
    order = Order.COMPOSITOR
    keys = (OWNER_KEY,)
    example = "api.add_strip_effect(strip, 'screen_swirl')"

    def applies_to(self, look: Look) -> bool:
        return is_on_strip(look.owner)

    def signature(self, look: Look) -> object:
        return _stage_of(look).digest, _groups_of(look.owner)

    def build(self, look: Look, force: bool = False) -> None:
        wanted, groups = _stage_of(look), _groups_of(look.owner)
        stale = [group for group in groups if force or group.get(DIGEST_KEY) != wanted.digest]
        kept = [group for group in stale if not force and generated.edited_in(group)]
        for group in stale:
            if group not in kept:
                _fill(group, wanted, look.scene)
        if kept:
            raise KeptEdit

    def rebuild(self, look: Look) -> None:
        self.build(look, force=True)

    def made(self, look: Look) -> Iterable[bpy_struct]:
        return look.owner, *_groups_of(look.owner)


@survey.remembered
def _holders(scene: Scene) -> list[Value]:
    strips = scene.sequence_editor.strips_all if scene.sequence_editor else ()
    return [holder for strip in strips for holder in _holders_in(strip)]


def _borrowed_groups(scene: Scene) -> list[NodeTree]:
    """Finds the groups of its strips that an older scene has too."""
    older = (each for each in bpy.data.scenes if each.session_uid < scene.session_uid)
    theirs = {h.node_group for each in filter(survey.is_users_scene, older) for h in _holders(each)}
    groups = dict.fromkeys(holder.node_group for holder in _holders(scene))
    return [group for group in groups if group in theirs and is_editable(group)]


class OwnStrips(SceneComponent):
    """A copy of a scene gets strip effects of its own, as it gets strips of its own."""

    name = "own_strips"
    order = Order.SHARING
    example = StripEffect.example

    def is_wanted(self, scene: Scene) -> bool:
        return compat.IS_5 and survey.is_users_scene(scene) and bool(_holders(scene))

    def signature(self, scene: Scene) -> object:
        return _borrowed_groups(scene)

    def build(self, scene: Scene) -> None:
        for shared in _borrowed_groups(scene):
            group, owner = shared.copy(), shared[OWNER_KEY].copy()
            for block in (group, owner):
                fcurves.own_actions(block)
            retarget(group, shared[OWNER_KEY], owner)
            group[OWNER_KEY] = owner
            for holder in _holders(scene):
                if holder.node_group == shared:
                    holder.node_group = group
            sync.touch(owner)
