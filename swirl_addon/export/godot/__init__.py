"""The folder for Godot 4: textures with their .import files, SpriteFrames, shaders and scenes."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from ...flipbook.plan import Plan
from ...flipbook.settings import Offer, Settings
from ...flipbook.sheets import shown_among
from .. import players
from ..contents import Contents
from ..folder import Folder, filled
from ..live import linked
from ..objects import GameObject, live_object
from ..players import has_sprite, images_of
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


def export(contents: Contents, folder: Folder) -> Iterator[None]:
    baked, offered, particles = contents.baked, contents.shaders, contents.particles
    plan, name = baked.plan, baked.plan.name
    bare = [*offered, *filter(None, [particles])]
    for image in images_of(baked, bare):
        yield from _add_texture(folder, image)
    for space in _spaces(plan.settings):
        for shader in bare:
            yield from _add_shader(folder, name, shader, space)
        for shader in offered:
            file = objects.shader_file(name, shader, space)
            folder.write(
                f"{name}_{shader.id}_{space}.tscn", scenes.scene(name, shader, space, file)
            )
        if particles:
            emitter = objects.particles_scene(name, particles, space, plan.duration)
            folder.write(f"{name}_particles_{space}.tscn", emitter)
    yield from add_objects(folder, contents.objects, plan.settings)
    if plan.has_live_shader and plan.settings.offers(Offer.SPATIAL) and (pair := linked(plan)):
        item, stem = live_object(plan, pair, contents.take), f"{name}_pair_3d"
        yield from _add_layers(folder, stem, item, Space.SPATIAL)
        folder.write(f"{stem}.gd", objects.pair_script(name))
        folder.write(f"{stem}.tscn", objects.pair_scene(name, stem, item))
    if not has_sprite(baked):
        return
    folder.write(f"{name}_frames.tres", _sprite_frames(plan))
    folder.write(f"{name}_sprite_2d.gdshader", gdshader.source(players.sprite(baked), Space.FLAT))
    folder.write(f"{name}_sprite_2d.tscn", _sprite_scene(plan, players.sprite(baked)))


def add_objects(folder: Folder, items: Sequence[GameObject], settings: Settings) -> Iterator[None]:
    for item, space in product(items, _spaces(settings)):
        stem = f"{folder.name}_{space}{item.suffix}"
        yield from _add_layers(folder, stem, item, space)
        folder.write(f"{folder.name}_{space}.gd", objects.script(space))
        folder.write(f"{stem}.tscn", objects.scene(folder.name, stem, item, space))


def _spaces(settings: Settings) -> list[Space]:
    return [space for space in Space if settings.offers(Offer(space))]


def _add_layers(folder: Folder, stem: str, item: GameObject, space: Space) -> Iterator[None]:
    for image in item.images:
        yield from _add_texture(folder, image)
    for layer in item.layers:
        for shader in objects.shaders_of(layer, space):
            yield from _add_shader(folder, layer.stem, shader, space)
    for file, text in objects.resources(stem, item, space):
        folder.write(file, text)


def _add_shader(folder: Folder, stem: str, shader: EngineShader, space: Space) -> Iterator[None]:
    if not folder.has(file := objects.shader_file(stem, shader, space)):
        yield
        folder.write(file, gdshader.source(shader, space))


def _add_texture(folder: Folder, image: ImageFile) -> Iterator[None]:
    if folder.has(file := scenes.imported_file(image)):
        return
    if image.is_16_bit:
        yield from convert(image, folder.path(file), np.float16)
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
