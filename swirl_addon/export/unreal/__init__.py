"""The folder for Unreal: textures, Paper2D sprites, Custom node code and the settings to enter."""

from collections.abc import Iterator
from dataclasses import replace

from ...compiler.targets.dialects import UNREAL, number
from ...compiler.targets.engine_source import Binding
from ...flipbook.plan import Plan
from ...flipbook.run import Baked
from ...flipbook.settings import Alpha
from ...model.parameters import Values
from ..folder import Folder, filled
from ..players import images_of, players_of
from ..shader import EngineShader
from ..takes import Take
from ..textures import ImageFile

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
_COLOR_USE = "RGB goes to Emissive Color and A to Opacity."
_BEND_USE = (
    "ScreenUV is ScreenPosition's ViewportUV. The result goes to the UVs of a SceneColor node;\n"
    "    multiply that by 1 - A of the flipbook and add its RGB for Emissive Color, with Opacity 1."
)


def export(baked: Baked, folder: Folder, _: Take) -> Iterator[None]:
    plan, images, nodes = baked.plan, images_of(baked), []
    for image in images:
        folder.add_image(image)
    for shader in players_of(baked):
        yield
        file, bends = f"{plan.name}_{shader.id}.hlsl", shader.reads_screen
        if bends:  # only a SceneColor node can read the screen
            shader = replace(shader, program=replace(shader.program, entry="fx_bent_uv"))
        positions = ["UV", "ScreenUV"] if bends else ["UV"]
        inputs = [*positions, "Time", *map(_input, shader.images)]
        named = {"inputs": ", ".join(inputs), "width": 2 if bends else 4}
        folder.write(file, filled("unreal.hlsl", body=_body(shader, plan), **named))
        nodes.append("  {}: CMOT Float {width}; inputs {inputs}.".format(file, **named))
        nodes.append(f"    {_BEND_USE if bends else _COLOR_USE}")
    folder.write_json(f"{plan.name}.paper2dsprites", _sprites(baked.sidecar))
    folder.write(f"{plan.name}_import.txt", _instructions(plan, images, nodes))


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


def _settings(image: ImageFile) -> str:
    if image.file.endswith(".exr") or image.is_16_bit:
        compression = "HDR (RGBA16F)"
    else:
        compression = "BC7" if image.is_compressible else "VectorDisplacementmap (RGBA8)"
    mips = "FromTextureGroup" if image.has_mips else "NoMipmaps"
    filtering = ", Filter Nearest" if image.is_nearest else ""
    return (
        f"  {image.file} ({_input(image)}): sRGB {'on' if image.is_srgb else 'off'}, "
        f"Compression {compression}, Mip Gen {mips}, Tiling Clamp{filtering}"
    )


def _instructions(plan: Plan, images: list[ImageFile], nodes: list[str]) -> str:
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
        textures="\n".join(map(_settings, images)),
        nodes="\n".join(nodes),
    )
