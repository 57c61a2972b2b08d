"""The bloom that effects with Glow on share, as the last stage in a scene's compositor."""

from functools import partial

from bpy.types import NodeTree, Object, Scene

from .. import compat
from ..scene.animation.drivers import Variable, drive
from ..scene.component import Order, SceneComponent, Stage
from ..scene.compositor import region, screens, stage
from ..scene.compositor.pixels import keep_on_transparent_film, unbent_map, with_alpha
from ..scene.nodes.builder import NodeBuilder, Wire
from ..scene.nodes.generated import new_group
from ..scene.state.contents import effects_in
from ..scene.state.owner import DIGEST_KEY, Owner, effect_of, materials_of, path_of, read

_DIGEST = "glow"
_RANK = 10


def _glows(owner: Owner) -> bool:
    """Tells whether its Glow is on. The switch is hidden, and rests, while it gives no light."""
    effect = effect_of(owner) if owner.get("use_bloom") else None
    switch = effect.by_key.get("use_bloom") if effect else None
    if not (effect and switch):
        return False
    # Reading all the values is slow in a crowd, and most switches depend on none.
    return not switch.shown_if or switch.is_shown(read(owner, effect)[0])


def _glowing_in(scene: Scene) -> list[Owner]:
    found: set[Owner | None] = {
        placed.obj for placed in screens.rendered(screens.in_scene(scene), scene)
    }
    for placed in effects_in(scene):
        found.update(materials_of(placed.obj))
    glowing = (each for each in found if each and _glows(each))
    return sorted(glowing, key=lambda owner: (owner.id_type, owner.name_full))


def _is_glow(group: NodeTree) -> bool:
    return bool(group[DIGEST_KEY].startswith(_DIGEST))


def _strongest(nodes: NodeBuilder, owners: list[Owner]) -> Wire:
    strength: Wire = 0.0
    for owner in owners:
        strength = nodes.math("MAXIMUM", strength, 0.0)
        formula, variables = "a", {"a": Variable(owner, path_of("bloom_amount"), 0.0)}
        if isinstance(owner, Object):
            formula, variables["hidden"] = "a*(1-hidden)", Variable(owner, "hide_render", 0.0)
        drive(strength.node.inputs[1], "default_value", formula, **variables)
    return strength


def _build(owners: list[Owner], digest: str) -> NodeTree:
    def fill(group: NodeTree) -> None:
        stage.add_sockets(group)
        nodes = NodeBuilder(group)
        rendered = nodes.add("NodeGroupInput").outputs[0]
        _, _, frame = region.whole_frame(nodes, rendered)
        glare = nodes.add("CompositorNodeGlare", [frame])
        compat.choose(glare, "Type", "Bloom", before_5="glare_type")
        strength = _strongest(nodes, owners)
        nodes.feed(glare, {"Threshold": 1.0, "Size": 0.55, "Strength": strength})
        added = nodes.vector_math("SUBTRACT", glare.outputs[0], frame)
        image = keep_on_transparent_film(nodes, glare.outputs[0], added)
        results: list[Wire] = [image, with_alpha(nodes, added, 0.0), 0.0, unbent_map(nodes, image)]
        nodes.add("NodeGroupOutput", region.cut_out(nodes, rendered, *results))
        group[stage.STAGE_KEY] = True

    return new_group("Glow", "CompositorNodeTree", digest, fill)


class Glow(SceneComponent):
    name = "glow"
    order = Order.COMPOSITOR

    def is_wanted(self, scene: Scene) -> bool:
        return bool(self.stages(scene))

    def stages(self, scene: Scene) -> list[Stage]:
        if not (owners := _glowing_in(scene)):
            return []
        digest = f"{_DIGEST} 2 {owners}"
        return [Stage(digest, _is_glow, partial(_build, owners, digest), _RANK)]
