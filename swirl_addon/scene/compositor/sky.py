"""What a scene's world is like, for the effects that look past the frame."""

from collections.abc import Mapping
from functools import cache
from itertools import takewhile
from typing import NamedTuple, TypeVar, cast

import bpy
from bpy.types import Depsgraph, Image, NodeSocket, Scene, ShaderNodeTree, World

from ... import compat
from ...compiler.frontend import translate
from ...compiler.graph import Function
from ...compiler.program import program_of
from ...compiler.targets.numpy_kernel import evaluate
from ...model.effect import Effect, Numbers
from ...model.parameters import Role
from ...model.textures import Placeholder, Reading, TextureKind, shrunk
from ...model.textures.placeholders import HAZE_HEIGHT
from ..animation.drivers import Variable, drive, driven_terms
from ..nodes.builder import upstream
from ..state import image_files, images
from ..state.contents import Placed
from ..state.images import Shown
from ..state.owner import effect_of, path_of
from . import screens

_Node = TypeVar("_Node", bound=bpy.types.Node)
Sources = dict[str, list[Variable | float]]
_PLAIN: Sources = {
    **{"world_color": [0.0] * 3, "world_strength": [1.0], "world_has_image": [0.0]},
    **{"world_rotation": [0.0] * 3, "world_is_inverse": [0.0], "world_is_filmed": [0.0]},
    "world_wormhole": [0.0, 0.0],
}


class Sky(NamedTuple):
    image: Image | None
    sources: Sources  # The uniforms of world.glsl are read from these.


def _first(socket: NodeSocket, kind: type[_Node]) -> _Node | None:
    return next(
        (node for node in upstream(socket) if isinstance(node, kind) and not node.mute), None
    )


def sky_of(world: World | None) -> Sky:
    def parts(path: str) -> list[Variable | float]:
        return [Variable(world, f"{path}[{index}]", 0.0) for index in range(3)]

    def path_to(socket: NodeSocket) -> str:
        return f"node_tree.{socket.path_from_id('default_value')}"

    tree = cast(ShaderNodeTree | None, world and world.node_tree)
    output = tree and tree.get_output_node("ALL")
    background = output and _first(output.inputs["Surface"], bpy.types.ShaderNodeBackground)
    if not background:
        return Sky(None, _PLAIN | ({"world_color": parts("color")} if world else {}))
    color, strength = background.inputs[:2]
    found: Sources = {**_PLAIN, "world_strength": [Variable(world, path_to(strength), 1.0)]}
    texture = _first(color, bpy.types.ShaderNodeTexEnvironment)
    if not (texture and texture.image) or image_files.problem_with(texture.image):
        return Sky(
            None, found | ({} if color.is_linked else {"world_color": parts(path_to(color))})
        )
    found["world_has_image"] = [1.0]
    if mapping := _first(texture.inputs["Vector"], bpy.types.ShaderNodeMapping):
        found["world_rotation"] = parts(path_to(mapping.inputs["Rotation"]))
        found["world_is_inverse"] = [float(mapping.vector_type == "TEXTURE")]
    return Sky(texture.image, found)


def behind_plate(sky: Sky) -> Sky:
    return sky._replace(sources=sky.sources | {"world_is_filmed": [1.0]})


def seen_by(placed: Placed, scene: Scene) -> Sky:
    """Gives the scene's sky, with the side of the last wormhole to be applied before the effect."""
    found = sky_of(scene.world)
    for earlier in takewhile(lambda each: each != placed, screens.in_scene(scene)):
        if (effect := effect_of(earlier.obj)) and (key := effect.roles.get(Role.SIDE)):
            side = Variable(earlier.obj, path_of(key), 0.0)
            found = found._replace(sources=found.sources | {"world_wormhole": [1.0, side]})
    return found


@cache
def functions() -> Mapping[str, Function]:
    """Gives the functions of world.glsl, by the uniform that each works out."""
    program = program_of("", "lib/world").with_uniforms(**{k: len(v) for k, v in _PLAIN.items()})
    found = translate(program).items()
    return {name: f for name, f in found if name.startswith("sky_") and name != "sky_row"}


def drive_socket(socket: NodeSocket, key: str, sky: Sky) -> None:
    [formulas], variables = driven_terms(functions()[key], sky.sources)
    for index, formula in enumerate(formulas):
        drive(socket, "default_value", formula, index if len(formulas) > 1 else -1, **variables)


def uniforms(sky: Sky, depsgraph: Depsgraph) -> Numbers:
    def number(source: Variable | float) -> float:
        if not isinstance(source, Variable):
            return source
        block = source.block or depsgraph.scene
        return cast(float, block.evaluated_get(depsgraph).path_resolve(source.path))

    given = {key: list(map(number, sources)) for key, sources in sky.sources.items()}
    return {key: evaluate(function, given)[0] for key, function in functions().items()}


def textures(effect: Effect, sky: Sky, may_write: bool = True) -> dict[str, Shown]:
    """Gives the world's images, which take the place of the effect's own stars."""
    if not (image := sky.image):
        return {}
    recipe = (Placeholder.HAZE, image.name_full, image.filepath, *image.size)
    if not (haze := images.with_recipe(recipe)) and may_write:
        compat.expose_bundled_modules()
        small = shrunk(image_files.pixels_of(image, Reading()), (2 * HAZE_HEIGHT, HAZE_HEIGHT))
        haze = images.packed(small, recipe, TextureKind.IMAGE)
    return {effect.roles[Role.SKY]: Shown(image), effect.roles[Role.HAZE]: Shown(haze or image)}
