"""Tells the effects that look past the frame what the scene's world is like."""

from typing import TypeVar, cast

import bpy
import numpy as np
from bpy.types import Image, NodeSocket, Scene, ShaderNodeTree, World

from ... import compat
from ...model.effect import Effect, Numbers, Uniforms
from ...model.parameters import Role, Value
from ...model.textures import Placeholder, TextureKind, shrunk
from ...model.textures.placeholders import HAZE_HEIGHT
from ..nodes.builder import upstream
from ..state import images
from ..state.owner import PREFIX, Owner, is_editable, read

_Node = TypeVar("_Node", bound=bpy.types.Node)


def _first(socket: NodeSocket, kind: type[_Node]) -> _Node | None:
    return next(
        (node for node in upstream(socket) if isinstance(node, kind) and not node.mute), None
    )


def _value(node: bpy.types.Node, name: str) -> Value:
    return node.inputs[name].default_value


def _describe(world: World | None) -> tuple[Image | None, Uniforms]:
    """The world's environment image, if it has one, and the uniforms of sky.glsl that it sets."""
    tree = cast(ShaderNodeTree | None, world and world.node_tree)
    output = tree and tree.get_output_node("ALL")
    background = output and _first(output.inputs["Surface"], bpy.types.ShaderNodeBackground)
    if not background:
        return None, {"sky_base": tuple(world.color)} if world else {}
    color, strength = background.inputs["Color"], _value(background, "Strength")
    texture = _first(color, bpy.types.ShaderNodeTexEnvironment)
    if not (texture and texture.image) or images.problem_with(texture.image):
        base = np.multiply(_value(background, "Color")[:3], strength * (not color.is_linked))
        return None, {"sky_base": base.tolist()}
    found: Numbers = {"sky_gain": (strength,), "sky_stars": (0.0,)}
    if mapping := _first(texture.inputs["Vector"], bpy.types.ShaderNodeMapping):
        turn = _value(mapping, "Rotation").to_matrix()
        rows = turn.transposed() if mapping.vector_type == "TEXTURE" else turn
        found |= {f"sky_{axis}": tuple(row) for axis, row in zip("xyz", rows, strict=True)}
    return texture.image, found


def _haze_of(image: Image) -> Image:
    recipe = (Placeholder.HAZE, image.name_full, image.filepath, *image.size)
    if found := images.with_recipe(recipe):
        return found
    compat.expose_bundled_modules()
    small = shrunk(images.pixels_of(image), (2 * HAZE_HEIGHT, HAZE_HEIGHT))
    return images.packed(small, recipe, TextureKind.IMAGE)


def refresh(owner: Owner, effect: Effect, scene: Scene) -> None:
    if Role.SKY not in effect.roles or not is_editable(owner):
        return
    image, uniforms = _describe(scene.world)
    values, stored = read(owner, effect)
    sky, haze, small = effect.roles[Role.SKY], effect.roles[Role.HAZE], image and _haze_of(image)
    if (owner.get(sky), owner.get(haze)) != (image, small):
        owner[sky], owner[haze] = image, small
        owner[images.SHOWN_KEY] = images.in_use(owner, effect, values)
        owner.update_tag()
    for key, value in {**effect.extra_uniforms, **uniforms}.items():
        if not np.allclose(stored[key], value):
            owner[PREFIX + key] = value if len(value) > 1 else value[0]
            owner.update_tag()
