"""The folder for Godot 4: textures with their .import files, SpriteFrames, shaders and scenes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from ...flipbook.maps import GRAY
from ...flipbook.plan import Plan
from ...flipbook.run import Baked
from ...flipbook.settings import Offer
from ...model.effect import MapType
from .. import players
from ..folder import Folder, filled
from ..players import has_sprite, images_of, shaders_of
from ..shader import EngineShader
from ..textures import ImageFile, Usage, convert
from . import gdshader, scenes
from .gdshader import Space
from .resources import Document, made, node_name, string_name

_UID = re.compile(r'^uid="uid://[0-9a-z]+"$', re.MULTILINE)
_LOSSLESS, _COMPRESSED, _UNCOMPRESSED = 0, 2, 3
_NEAREST, _LINEAR_WITH_MIPS = 1, 4
_OPEN_THEN_LOOP = """extends AnimatedSprite2D

func _ready():
\tanimation_finished.connect(_go_on)


func _go_on():
\tif animation.begins_with("open"):
\t\tplay(animation.replace("open", "loop"))
"""


def export(baked: Baked, folder: Folder) -> Iterator[None]:
    plan, name, offered = baked.plan, baked.plan.name, shaders_of(baked)
    for image in images_of(baked, offered):
        yield from _add_texture(folder, image)
    for shader, space in product(offered, (s for s in Space if plan.settings.offers(Offer(s)))):
        yield
        stem = f"{name}_{shader.id}_{space}"
        imported = replace(shader, all_images=[*map(_imported, shader.images)])
        folder.write(f"{stem}.gdshader", gdshader.source(imported, space))
        folder.write(f"{stem}.tscn", scenes.scene(name, imported, space, f"{stem}.gdshader"))
    if not has_sprite(baked):
        return
    folder.write(f"{name}_frames.tres", _sprite_frames(plan))
    folder.write(f"{name}_sprite_2d.gdshader", gdshader.source(players.sprite(baked), Space.FLAT))
    folder.write(f"{name}_sprite_2d.tscn", _sprite_scene(plan, players.sprite(baked)))


def _imported(image: ImageFile) -> ImageFile:
    """Godot keeps only 8 bits of a PNG."""
    return replace(image, file=image.file[:-3] + "exr") if image.is_16_bit else image


def _add_texture(folder: Folder, image: ImageFile) -> Iterator[None]:
    file = _imported(image).file
    if image.is_16_bit:
        yield from convert(image, folder.path(file), np.float16, None)
    else:
        folder.add_image(image)
    # Scenes that the user has saved find the texture by its uid.
    uid = _UID.search(folder.previous(f"{file}.import"))
    settings = filled(
        "godot/texture.import",
        uid=f"{uid[0]}\n" if uid else "",
        mode=_COMPRESSED
        if image.is_compressed
        else _UNCOMPRESSED
        if file.endswith(".exr")
        else _LOSSLESS,
        # It rewrites the color of faint pixels, which in a sheet is the glow.
        fix_border=str(image.usage is Usage.IMAGE).lower(),
        mips=str(image.has_mips).lower(),
    )
    folder.write(f"{file}.import", settings)


def _animation_name(plan: Plan, index: int) -> str:
    return plan.directed_clips[index].name if plan.directed_clips[1:] else "default"


def _sprite_frames(plan: Plan) -> str:
    document, grid = Document("gd_resource", type="SpriteFrames"), plan.grid
    sheet = document.external(
        "Texture2D", plan.maps.get(GRAY, plan.maps[MapType.COLOR]).file(plan.name)
    )
    frames = []
    for index in range(grid.frames):
        region = made("Rect2", *grid.corner(index), *grid.cell)
        cell = {"atlas": sheet, "region": region, "filter_clip": True}
        frames.append({"duration": 1.0, "texture": document.internal("AtlasTexture", cell)})
    animations = [
        {
            "frames": frames[clip.first :][: clip.frames],
            "loop": clip.loop,
            "name": string_name(_animation_name(plan, index)),
            "speed": plan.fps,
        }
        for index, clip in enumerate(plan.directed_clips)
    ]
    document.add("resource", {}, {"animations": animations})
    return document.text()


def _sprite_scene(plan: Plan, player: EngineShader) -> str:
    document = Document("gd_scene")
    first = _animation_name(plan, 0)
    properties = {
        "texture_filter": _NEAREST if plan.settings.is_pixel_art else _LINEAR_WITH_MIPS,
        "material": scenes.material(document, player, f"{plan.name}_sprite_2d.gdshader"),
        "sprite_frames": document.external("SpriteFrames", f"{plan.name}_frames.tres"),
        "animation": string_name(first),
        "autoplay": first,
    }
    if plan.settings.clips:
        properties["script"] = document.internal("GDScript", {"script/source": _OPEN_THEN_LOOP})
    document.add("node", {"name": node_name(plan.name), "type": "AnimatedSprite2D"}, properties)
    return document.text()
