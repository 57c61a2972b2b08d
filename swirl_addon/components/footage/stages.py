"""The stages that put a scene's effects into its plate.

    Plate Behind   lays the render over the lit, undistorted plate, for screen effects to bend
    Into Plate     takes the effects through the lens, and holds them out by the matte
    Plate Back     adds the plate to their light, which has had its glow by then

The finished frame reads the plate just once, where the passes say. So a pixel that no effect
reaches is the plate's own, and a bright plate does not glow.
"""

from functools import partial
from typing import NamedTuple

from bpy.types import NodeSocket, Scene

from ...model.textures import Reading
from ...scene.component import Stage
from ...scene.compositor import chain, region, screens, view
from ...scene.compositor.chain import Wires
from ...scene.compositor.pixels import (
    alpha_of,
    as_number,
    filtered,
    resized,
    size_of,
    uv_of,
    with_alpha,
)
from ...scene.named_stages import named_stage
from ...scene.nodes import image_nodes
from ...scene.nodes.builder import NodeBuilder, Wire
from ...scene.state import plates
from ...scene.state.contents import Placed
from . import haze, light
from .driven import Driven
from .lens import Lens, lens_of, mapped
from .overscan import overscan_of

PLATE, MATTE = "Plate", "Plate Matte"
SURFACE = ("Position", "Normal")  # These inputs take the passes of the same names.
_SOURCES = {PLATE: "Color", MATTE: "Float"}
_PASSES = {"Glow": "Color", "Matte": "Float", "ST Map": "Color"}
_FLAT, _UP, _WHITE = (1.0, 1.0, 0.0), (0.0, 0.0, 1.0), (1.0, 1.0, 1.0)
_WHITE_HOT = (0.05, 0.05, 0.05)  # This share of the light above white runs into each channel.
_SOLID = 0.98  # A matte or an alpha above this hides all that is behind it.
_AT_THE_LENS = 1e-3  # The actor is given this depth.
_WRAP_REACH, _BRIGHTEST_WRAP = 0.015, (2.0, 2.0, 2.0)  # The reach is in frame heights.
# On the CPU, Map UV can read the next pixel for a UV that rounding has left just short of a center.
_PAST_ROUNDING = (3e-7, 3e-7, 0.0)
_HAZE_ROWS = 360  # Haze is smooth, so it is worked out on at most this many rows of pixels.


class _Shot(NamedTuple):
    """All that the stages are built from."""

    lens: Lens | None
    overscan: float
    plate: Reading
    matte: Reading | None
    lamps: list[Placed]
    has_haze: bool
    has_screen_effects: bool


class _Frame:
    """Reads the plate and the render. UVs are those of the image that comes in, which may be
    cropped to a Render Region."""

    def __init__(self, nodes: NodeBuilder, shot: _Shot, given: Wires) -> None:
        self.nodes, self._shot, self._given = nodes, shot, given
        self.driven = Driven(nodes)
        self.uv = uv_of(nodes, given["Image"])
        self._corner, self.span = region.placement(nodes, given["Image"])

    def in_frame(self, uv: Wire) -> NodeSocket:
        return self.nodes.vector_math("MULTIPLY_ADD", uv, self.span, self._corner)

    def through_lens(self, uv: Wire, to_render: bool) -> Wire:
        nodes, lens = self.nodes, self._shot.lens
        if not lens:
            return uv
        moved = mapped(nodes, lens, self._shot.overscan, self.in_frame(uv), to_render)
        return nodes.vector_math(
            "DIVIDE", nodes.vector_math("SUBTRACT", moved, self._corner), self.span
        )

    def read(self, image: Wire, uv: Wire) -> Wire:
        return filtered(self.nodes, image, uv, repeats=False)[0]

    def plate(self, uv: Wire) -> Wire:
        at = image_nodes.in_file(self.nodes, self.in_frame(uv), self._shot.plate)
        return self.read(self._given[PLATE], at)

    def in_front(self, uv: Wire) -> NodeSocket:
        nodes = self.nodes
        at = image_nodes.in_file(nodes, self.in_frame(uv), self._shot.matte or Reading())
        matte = nodes.one("ShaderNodeClamp", as_number(nodes, self.read(self._given[MATTE], at)))
        return nodes.math("MULTIPLY", matte, self.driven.control(plates.IN_FRONT))

    def as_map(self, uv: Wire) -> NodeSocket:
        return self.nodes.vector_math("MULTIPLY_ADD", uv, _FLAT, _UP)

    def rows(self) -> NodeSocket:
        size = self.nodes.vector_math(
            "DIVIDE", size_of(self.nodes, self._given["Image"]), self.span
        )
        return self.nodes.add("ShaderNodeSeparateXYZ", [size]).outputs[1]


def _hazy(frame: _Frame, hazes: list[haze.Haze], scene: Scene, position: Wire) -> Wire:
    """Gives the UV at which each pixel of the render shows the plate."""
    nodes = frame.nodes
    shrink = nodes.math("MINIMUM", nodes.math("DIVIDE", _HAZE_ROWS, frame.rows()), 1.0)
    coarse = resized(nodes, position, shrink)
    at, total = frame.in_frame(uv_of(nodes, coarse)), None
    for each in hazes:
        offset = haze.offset_by(frame.driven, each, scene, at, coarse)
        total = nodes.vector_math("ADD", total, offset) if total else offset
    assert total is not None
    offset = nodes.vector_math("DIVIDE", frame.read(total, frame.uv), frame.span)
    return nodes.vector_math("ADD", frame.uv, offset)


def _behind(
    shot: _Shot, hazes: list[haze.Haze], scene: Scene, nodes: NodeBuilder, given: Wires
) -> Wires:
    frame, render = _Frame(nodes, shot, given), given["Image"]
    position, normal = (given[name] for name in SURFACE)
    gain, cover = frame.driven.control(plates.PLATE_LIGHT), alpha_of(nodes, render)
    gain = nodes.math("MULTIPLY", gain, nodes.math("LESS_THAN", cover, _SOLID))
    source = _hazy(frame, hazes, scene, position) if hazes else frame.uv
    found: Wires = {"Glow": render, "Matte": cover, "ST Map": frame.as_map(source)}
    found["Light"] = light.light_from(frame.driven, shot.lamps, gain, position, normal)
    if shot.has_screen_effects:
        in_plate = frame.through_lens(frame.uv, to_render=False)
        found["Lit Plate"] = lit = nodes.vector_math(
            "MULTIPLY", frame.plate(in_plate), found["Light"]
        )
        seen = frame.read(lit, source) if hazes else lit
        clear = nodes.math("SUBTRACT", 1.0, cover)
        found["Image"] = nodes.vector_math("MULTIPLY_ADD", seen, clear, render)
        if shot.matte:
            is_actor = nodes.math("GREATER_THAN", frame.in_front(in_plate), _SOLID)
            found["Depth"] = nodes.mix(given["Depth"], _AT_THE_LENS, is_actor)
    frame.driven.write()
    return found


def _wrapped(frame: _Frame, light_behind: Wire, in_front: Wire) -> NodeSocket:
    """Gives the light that creeps over the edges of what is in front."""
    nodes, limited = frame.nodes, frame.nodes.vector_math("MINIMUM", light_behind, _BRIGHTEST_WRAP)
    reach = nodes.math("MULTIPLY", frame.rows(), _WRAP_REACH)
    size = nodes.one("ShaderNodeCombineXYZ", reach, reach)
    blur = nodes.add("CompositorNodeBlur", {"Image": limited, "Size": size})
    amount = nodes.math("MULTIPLY", in_front, frame.driven.control(plates.LIGHT_WRAP))
    return nodes.scale(blur.outputs[0], amount)


def _remainder(frame: _Frame, given: Wires) -> NodeSocket:
    """Gives what screen effects do to the plate that an ST map cannot hold, such as a blur."""
    nodes = frame.nodes
    bent = frame.read(given["Lit Plate"], given["ST Map"])
    clear = nodes.math("SUBTRACT", 1.0, given["Matte"])
    merged = nodes.vector_math("MULTIPLY_ADD", bent, clear, given["Glow"])
    return nodes.vector_math("SUBTRACT", given["Image"], merged)


def _into(shot: _Shot, nodes: NodeBuilder, given: Wires) -> Wires:
    frame, vector = _Frame(nodes, shot, given), nodes.vector_math
    in_render = frame.through_lens(frame.uv, to_render=True)

    def distorted(image: Wire) -> Wire:
        return frame.read(image, in_render) if shot.lens else image

    glow, cover = given["Glow"], given["Matte"]
    if shot.lens:
        glow, alpha = filtered(nodes, glow, in_render, repeats=False)
        assert alpha is not None  # Only an image that repeats is read without its alpha.
        cover = alpha
    found: Wires = {name: distorted(given[name]) for name in chain.LIGHT_LAYERS}
    source: Wire = frame.uv
    plate = bent = frame.plate(frame.uv)
    gain = given["Light"]
    if shot.has_haze or shot.has_screen_effects:
        ends = (frame.through_lens(uv, to_render=False) for uv in (given["ST Map"], frame.uv))
        moved = distorted(vector("SUBTRACT", *ends))
        source = vector("ADD", vector("ADD", frame.uv, _PAST_ROUNDING), moved)
        bent, gain = frame.plate(source), frame.read(gain, given["ST Map"])
    gain = distorted(gain)
    kept = nodes.scale(gain, nodes.math("SUBTRACT", 1.0, cover))
    backdrop = vector("MULTIPLY", bent, kept)
    if shot.has_screen_effects:
        backdrop = vector("ADD", backdrop, distorted(_remainder(frame, given)))
    if shot.matte:
        in_front = frame.in_front(frame.uv)
        clear = nodes.math("SUBTRACT", 1.0, in_front)
        backdrop = nodes.mix(backdrop, plate, in_front, vectors=True)
        found = {name: nodes.scale(layer, clear) for name, layer in found.items()}
        glow, cover = nodes.scale(glow, clear), nodes.math("MULTIPLY", cover, clear)
        glow = vector("ADD", glow, _wrapped(frame, glow, in_front))
        # The passes have the actor in them too, so that another compositor needs no matte.
        is_actor = nodes.math("GREATER_THAN", in_front, 0.5)
        source = nodes.mix(source, frame.uv, is_actor, vectors=True)
        bent = nodes.mix(bent, plate, is_actor, vectors=True)
        kept = nodes.mix(kept, _WHITE, in_front, vectors=True)
        shown = nodes.math("SUBTRACT", 1.0, cover)
        is_shown = nodes.math("GREATER_THAN", shown, 1e-4)
        gain = nodes.mix(gain, vector("DIVIDE", kept, shown), is_shown, vectors=True)
    glow = with_alpha(nodes, glow, cover)
    found |= {"Image": glow, "Glow": glow, "Matte": cover, "ST Map": frame.as_map(source)}
    residual = vector("SUBTRACT", backdrop, vector("MULTIPLY", bent, kept))
    found |= {"Backdrop": backdrop, "Light": gain, "Residual": with_alpha(nodes, residual, 0.0)}
    frame.driven.write()
    return found


def _back(nodes: NodeBuilder, given: Wires) -> Wires:
    """Also has bright light run into the other channels. The plate's view transform would clip it
    to a flat color."""
    driven, vector = Driven(nodes), nodes.vector_math
    excess = vector("MAXIMUM", vector("SUBTRACT", given["Image"], _WHITE), (0.0, 0.0, 0.0))
    burnt = vector("DOT_PRODUCT", excess, nodes.scale(_WHITE_HOT, driven.control(plates.BURN)))
    total = vector("ADD", vector("ADD", given["Image"], burnt), given["Backdrop"])
    glow = with_alpha(nodes, vector("ADD", given["Glow"], burnt), given["Matte"])
    driven.write()
    return {"Image": with_alpha(nodes, total, 1.0), "Glow": glow}


def stages_of(scene: Scene, has_matte: bool) -> list[Stage]:
    hazes = haze.hazes_in(scene)
    shot = _Shot(
        lens_of(plates.plate_of(scene)),
        overscan_of(scene),
        Reading(plates.PLATE_TURN_KEY.on(scene) or 1),
        Reading(plates.MATTE_TURN_KEY.on(scene) or 1) if has_matte else None,
        light.lamps_in(scene),
        bool(hazes),
        bool(screens.rendered(screens.in_scene(scene), scene)),
    )
    lights = [lamp.obj.data for lamp in shot.lamps]
    seen = shot, lights, [each.built_from for each in hazes], hazes and view.summary_of(scene)
    behind = {**_SOURCES, **dict.fromkeys(SURFACE, "Vector"), "Glow": "Color"}
    layers = (*chain.LIGHT_LAYERS, "Light", *(["Lit Plate"] if shot.has_screen_effects else []))
    into = {**_SOURCES, **_PASSES, **dict.fromkeys(layers, "Color")}
    back = {"Backdrop": "Color", "Glow": "Color", "Matte": "Float"}
    return [
        named_stage("Plate Behind", -10, seen, behind, partial(_behind, shot, hazes, scene)),
        named_stage("Into Plate", 5, shot._replace(lamps=[]), into, partial(_into, shot)),
        named_stage("Plate Back", 20, None, back, _back),
    ]
