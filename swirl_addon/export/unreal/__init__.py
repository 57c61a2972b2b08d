"""The folder for Unreal: textures, sprites, Custom node code, and a script for its editor."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...compiler.targets.dialects import UNREAL, number
from ...compiler.targets.engine_source import Binding
from ...flipbook.plan import Plan
from ...flipbook.settings import Alpha
from ...model.parameters import Values
from ..contents import Contents
from ..folder import Folder, filled, plain_name
from ..players import images_of, repeated_clip
from ..shader import EngineShader
from ..textures import ImageFile, Usage

_CONSTANTS = {"fx_modulate": (1.0,) * 4, "fx_reads_srgb": (0.0,), "fx_writes_srgb": (0.0,)}
_CONSTANTS |= {"fx_gap": (-1.0, 0.0)}
# In ray tracing shaders Unreal defines ddx(x) as a plain 0.
_STEPS = "float4((float2)ddx({0}), (float2)ddy({0}))"
_INPUTS = {
    "fx_uv": "at",
    "fx_screen_uv": "ScreenUV",
    "fx_uv_steps": _STEPS.format("at"),
    "fx_screen_steps": _STEPS.format("ScreenUV"),
}
_BLEND_MODES = {Alpha.STRAIGHT: "Translucent", Alpha.PREMULTIPLIED: "AlphaComposite"}


def export(contents: Contents, folder: Folder) -> Iterator[None]:
    baked, shaders = contents.baked, contents.players
    plan, images, players = baked.plan, images_of(baked, shaders), {}
    for image in images:
        folder.add_image(image)
    for shader in shaders:
        yield
        file, bends = f"{plan.name}_{shader.id}.hlsl", shader.reads_screen
        if bends:  # only a SceneColor node can read the screen
            shader = replace(shader, program=replace(shader.program, entry="fx_bent_uv"))
        textures = [*map(_input, shader.images)]
        inputs = [*(["UV", "ScreenUV"] if bends else ["UV"]), "Time", *textures]
        named = {"inputs": ", ".join(inputs), "width": 2 if bends else 4}
        folder.write(file, filled("unreal.hlsl", body=_body(shader, plan), **named))
        players[shader.id, bends] = {"title": shader.id.title(), "file": file, "textures": textures}
    folder.write_json(f"{plan.name}.paper2dsprites", _sprites(baked.sidecar))
    folder.write(f"{plan.name}_import.py", _script(plan, images, players))
    folder.write(f"{plan.name}_import.txt", _instructions(plan))


def _input(image: ImageFile) -> str:
    return f"{image.label.replace(' ', '')}Tex"


def _body(shader: EngineShader, plan: Plan) -> str:
    textures = {image.key: Binding(_input(image), image.mips) for image in shader.images}
    writer = shader.writer(UNREAL, _INPUTS | {"frame": f"(Time * {number(plan.fps)})"}, textures)
    fixed = {p.key: p.default for p in shader.parameters if p.key != "frame"}
    return writer.flattened(_CONSTANTS | fixed | {"auto_play": (0.0,)})


def _sprites(sidecar: Values) -> Values:
    meta = {key: item for key, item in sidecar["meta"].items() if key != "swirl"}
    # Paper2D makes one flipbook of the sprites whose names differ only in a last number.
    frames, clips = sidecar["frames"], sidecar["animations"]
    if len(clips) > 1:
        frames = {
            f"{name.rpartition('_')[0]}_{clip}_{index:04}": frames[name]
            for clip, names in clips.items()
            for index, name in enumerate(names)
        }
    return {"frames": frames, "meta": meta | {"target": "paper2d"}}


def _texture(name: str, image: ImageFile) -> Values:
    """Its settings have the names of Unreal's Python API."""
    compression = "TC_BC7" if image.is_compressible else "TC_VECTOR_DISPLACEMENTMAP"
    return {
        "file": image.file,
        "asset": f"T_{name}_{image.key}",
        "input": _input(image),
        "srgb": image.is_srgb,
        "compression": "TC_HDR" if image.file.endswith(".exr") or image.is_16_bit else compression,
        "mips": "TMGS_FROM_TEXTURE_GROUP" if image.has_mips else "TMGS_NO_MIPMAPS",
        "filter": "TF_NEAREST" if image.is_nearest else "TF_DEFAULT",
        "address": "TA_WRAP" if image.usage is Usage.NOISE else "TA_CLAMP",
    }


def _script(plan: Plan, images: list[ImageFile], players: Mapping[tuple[str, bool], Values]) -> str:
    """`players` are by their id, and by whether they bend the scene."""
    name, clip, materials = plain_name(plan.name), repeated_clip(plan), []
    for (kind, bends), player in players.items():
        # What bends the scene lays the first player's color over it.
        parts = {"color": next(iter(players.values())), "bend": player, "zoom": plan.zoom}
        parts = parts if bends else {"color": player, "bend": None, "zoom": 1.0}
        materials.append({"name": f"{name}_{kind}", **parts})
    bake = {
        "name": name,
        "start": clip.first / plan.fps,
        "length": clip.frames / plan.fps,
        "textures": [_texture(name, image) for image in images],
        "materials": materials,
    }
    return filled("unreal/editor_script.txt", bake=repr(json.dumps(bake)))


def _instructions(plan: Plan) -> str:
    grid = plan.grid
    clips = [
        f"  {name}: Time {first / plan.fps:g} to {(first + frames) / plan.fps:g}"
        + (", looping" if loop else ", once")
        for name, first, frames, loop in plan.directed_clips
    ]
    if any(side & (side - 1) for side in grid.size):
        clips.append("The sheet's sides are not powers of two, so Unreal will not stream it.")
    return filled(
        "unreal/import.txt",
        name=plan.name,
        columns=grid.columns,
        rows=grid.rows,
        frames=grid.frames,
        fps=f"{plan.fps:g}",
        alpha=plan.settings.alpha,
        blend=_BLEND_MODES.get(plan.settings.alpha, "Additive"),
        clips="\n".join(clips),
        folder=plain_name(plan.name),
    )
