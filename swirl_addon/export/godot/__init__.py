"""The folder for Godot 4: textures with their .import files, SpriteFrames, shaders and scenes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ...flipbook.plan import Plan
from ...flipbook.run import Baked
from ...flipbook.settings import Offer
from ...flipbook.sheets import shown_among
from .. import players
from ..folder import Folder, filled
from ..live import linked
from ..objects import body_shaders, objects_of
from ..players import has_sprite, images_of, shaders_of
from ..shader import EngineShader
from ..textures import ImageFile, Usage, convert
from . import gdshader, objects, scenes
from .gdshader import Space
from .resources import Document, made, node_name, string_name

_UID = re.compile(r'^uid="uid://[0-9a-z]+"$', re.MULTILINE)
_LOSSLESS, _COMPRESSED, _UNCOMPRESSED = 0, 2, 3
_INHERITED, _NEAREST = 0, 1
_OPEN_THEN_LOOP = """extends AnimatedSprite2D

func _ready():
\tanimation_finished.connect(_go_on)


func _go_on():
\tif animation.begins_with("open"):
\t\tplay(animation.replace("open", "loop"))
"""


def export(baked: Baked, folder: Folder) -> Iterator[None]:
    plan, name, offered = baked.plan, baked.plan.name, shaders_of(baked)
    items, particles = objects_of(plan, offered), players.particles(baked)
    live = next((item for item in items if item.source == "live"), None)
    pair = linked(plan) if live and plan.settings.offers(Offer.SPATIAL) else None
    everywhere = [*offered, *body_shaders(items), *filter(None, [particles])]
    by_space = {Space.FLAT: everywhere, Space.SPATIAL: [*everywhere, *filter(None, [pair])]}
    for image in images_of(baked, by_space[Space.SPATIAL]):
        yield from _add_texture(folder, image)
    for space, shaders in by_space.items():
        if not plan.settings.offers(Offer(space)):
            continue
        for shader in shaders:
            yield
            folder.write(f"{name}_{shader.id}_{space}.gdshader", gdshader.source(shader, space))
        for shader in offered:
            stem = f"{name}_{shader.id}_{space}"
            folder.write(f"{stem}.tscn", scenes.scene(name, shader, space, f"{stem}.gdshader"))
        for item in items:
            folder.write(f"{name}_{space}{item.suffix}.tscn", objects.scene(name, item, space))
            folder.write(f"{name}_{space}.gd", objects.script(space))
        if particles:
            emitter = objects.particles_scene(name, particles, space, plan.duration)
            folder.write(f"{name}_particles_{space}.tscn", emitter)
    if live and pair:
        folder.write(f"{name}_pair_3d.gd", objects.pair_script(name))
        folder.write(f"{name}_pair_3d.tscn", objects.pair_scene(name, replace(live, shader=pair)))
    if not has_sprite(baked):
        return
    folder.write(f"{name}_frames.tres", _sprite_frames(plan))
    folder.write(f"{name}_sprite_2d.gdshader", gdshader.source(players.sprite(baked), Space.FLAT))
    folder.write(f"{name}_sprite_2d.tscn", _sprite_scene(plan, players.sprite(baked)))


def _add_texture(folder: Folder, image: ImageFile) -> Iterator[None]:
    file = scenes.imported_file(image)
    if image.is_16_bit:
        yield from convert(image, folder.path(file), np.float16, None)
    else:
        folder.add_image(image)
    # Scenes that the user has saved find the texture by its uid.
    uid = _UID.search(folder.previous(f"{file}.import"))
    plain = _UNCOMPRESSED if file.endswith(".exr") else _LOSSLESS
    settings = partial(
        filled,
        "godot/texture.import",
        uid=f"{uid[0]}\n" if uid else "",
        # It rewrites the color of faint pixels, which in a sheet is the glow.
        fix_border=str(image.usage is Usage.IMAGE).lower(),
        mips=str(image.has_mips).lower(),
    )
    wanted = settings(mode=_COMPRESSED if image.is_compressed else plain)
    folder.write_settings(f"{file}.import", wanted, unrecorded=settings(mode=plain))


def _animation_name(plan: Plan, index: int) -> str:
    return plan.directed_clips[index].name if len(plan.directed_clips) > 1 else "default"


def _sprite_frames(plan: Plan) -> str:
    document, grid = Document("gd_resource", type="SpriteFrames"), plan.grid
    sheet = document.external("Texture2D", shown_among(plan.maps).file(plan.name))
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
        "texture_filter": _NEAREST if plan.settings.is_pixel_art else _INHERITED,
        "material": scenes.material(document, player, f"{plan.name}_sprite_2d.gdshader"),
        "sprite_frames": document.external("SpriteFrames", f"{plan.name}_frames.tres"),
        "animation": string_name(first),
        "autoplay": first,
    }
    if plan.settings.clips:
        properties["script"] = document.internal("GDScript", {"script/source": _OPEN_THEN_LOOP})
    document.add("node", {"name": node_name(plan.name), "type": "AnimatedSprite2D"}, properties)
    return document.text()
