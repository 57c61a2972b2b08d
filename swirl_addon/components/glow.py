"""The bloom that effects with Glow on share, as the last stage in a scene's compositor."""

import string
from functools import partial

from bpy.types import Material, NodeTree, Scene

from .. import compat
from ..scene.animation.drivers import Variable, drive
from ..scene.component import Order, SceneComponent, Stage
from ..scene.compositor import stage
from ..scene.compositor.pixels import keep_on_transparent_film, uv_of, with_alpha
from ..scene.nodes.builder import NodeBuilder
from ..scene.nodes.generated import new_group
from ..scene.state.contents import effects_in
from ..scene.state.owner import DIGEST_KEY, effect_of, materials_of, path_of

_DIGEST = "glow"
_NAMES = string.ascii_lowercase
_RANK = 10


def _glowing_in(scene: Scene) -> list[Material]:
    """Gives as many of them as one driver can read."""
    found = {material for placed in effects_in(scene) for material in materials_of(placed.obj)}
    glowing = (each for each in found if each and each.get("use_bloom") and effect_of(each))
    return sorted(glowing, key=lambda material: material.name_full)[: len(_NAMES)]


def _is_glow(group: NodeTree) -> bool:
    return bool(group[DIGEST_KEY].startswith(_DIGEST))


def _build(materials: list[Material], digest: str) -> NodeTree:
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

    return new_group("Glow", "CompositorNodeTree", digest, fill)


class Glow(SceneComponent):
    name = "glow"
    order = Order.COMPOSITOR

    def is_wanted(self, scene: Scene) -> bool:
        return bool(self.stages(scene))

    def stages(self, scene: Scene) -> list[Stage]:
        if not (materials := _glowing_in(scene)):
            return []
        digest = f"{_DIGEST} {materials}"
        return [Stage(digest, _is_glow, partial(_build, materials, digest), _RANK)]
