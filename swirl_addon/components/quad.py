"""The mesh that carries a surface effect: how large an added quad must be, and how its UVs lie."""

from collections.abc import Iterable
from functools import lru_cache
from typing import cast

import numpy as np
from bpy.types import ID, FCurve, Material, Object, bpy_struct

from ..compiler.graph import Builder, Function, Term, function_of
from ..compiler.linking import link, with_clamped_inputs
from ..compiler.targets.driver_expression import expression
from ..compiler.targets.numpy_kernel import evaluate
from ..model.effect import Effect, Options
from ..scene import meshes, quads
from ..scene.animation import fcurves, ramp_state
from ..scene.animation.drivers import Variable, drive, driven_terms, driver_of, variables_of
from ..scene.animation.timelines import keyed_state
from ..scene.component import Copy, CopyComponent, Look, LookComponent, Order
from ..scene.nodes import modifiers
from ..scene.quads import REACH_KEY
from ..scene.state.owner import (
    EFFECT_KEY,
    PREFIX,
    effect_of,
    is_editable,
    materials_of,
    path_of,
    store,
)
from ..scene.state.schema import Key

_MOST_FRAMES_MEASURED = 100


@lru_cache(maxsize=64)
def _reach(effect: Effect, options: Options) -> Function:
    """Gives the function of how far the effect reaches. The result is at least `keyed_reach`, and
    takes each ramp to be at least at its `_peak`."""
    build = Builder()
    bounds = with_clamped_inputs(effect, link(effect, options), {"bounds": "EFFECT_bounds"})
    ramps = (node for node in bounds.inputs if node.data.endswith("_ramp"))
    peaks = {n: build.term(n.data).apply("max", build.term(f"{n.data}_peak")).node for n in ramps}
    reach = build.term("u_keyed_reach").apply("max", Term(build, build.inline(bounds, peaks)[0]))
    return function_of("reach", {"reach": reach.node})


def _keyed_reach(look: Look, curves: list[FCurve], peaks: dict[str, float]) -> float:
    """Finds the most room that the effect needs on any keyed frame."""
    reach, largest = _reach(look.effect, look.options), 1.0
    keys = [node.data.removeprefix("u_") for node in reach.inputs]
    frames = fcurves.sample_frames(curves)
    spread = frames[:: len(frames) // _MOST_FRAMES_MEASURED + 1]
    for frame in np.union1d(spread, fcurves.key_frames(curves)[:_MOST_FRAMES_MEASURED]):
        values, derived = keyed_state(look.owner, look.effect, frame)
        known = {**values, **derived, **peaks, "keyed_reach": largest}
        largest = evaluate(reach, {key: np.ravel(known[key]).tolist() for key in keys})[0][0]
    return largest


class Reach(LookComponent):
    """A driver makes room for the effect. Keys count ahead, so that the size holds still."""

    name = "reach"
    order = Order.SURFACE
    keys = (REACH_KEY, Key("keyed_reach", float), Key("*_peak", float))

    def applies_to(self, look: Look) -> bool:
        return look.effect.bounded and not look.effect.on_screen

    def is_wanted(self, look: Look) -> bool:
        return bool(look.values.get("fit", True))

    def signature(self, look: Look) -> object:
        keyed = fcurves.keyed(look.owner)
        shapes = {key: fcurves.fingerprint(c) for key, c in keyed.items() if key[0] in look.values}
        moving = {key for key, _ in shapes} | fcurves.indirectly_animated(look.owner)
        # With keys, the room is worked out here, from the other values too.
        steady = [value for key, value in look.values.items() if shapes and key not in moving]
        has_driver = driver_of(look.owner, path_of(REACH_KEY)) is not None
        peaks = ramp_state.peaks(look.owner)
        return look.effect.digest, look.options, shapes, steady, peaks, has_driver

    def build(self, look: Look) -> None:
        owner, reach = look.owner, _reach(look.effect, look.options)
        keys = [node.data.removeprefix("u_") for node in reach.inputs]
        peaks = {f"{key}_peak": peak for key, peak in ramp_state.peaks(owner).items()}
        stored = {key: peak for key, peak in peaks.items() if key in keys}
        curves = [curve for (key, _), curve in fcurves.keyed(owner).items() if key in keys]
        stored["keyed_reach"] = _keyed_reach(look, curves, stored) if curves else 1.0
        for key, number in stored.items():
            store(owner, PREFIX + key, number)
        sources = {key: [Variable(owner, path_of(PREFIX + key))] for key in stored}
        sources |= {key: variables_of(owner, look.effect, key) for key in keys if key not in stored}
        [[formula]], variables = driven_terms(reach, sources)
        curve = driver_of(owner, path_of(REACH_KEY))
        if not curve or curve.driver.expression != expression(formula.node):
            drive(owner, path_of(REACH_KEY), formula, **variables)

    def mute(self, look: Look) -> None:
        if driver_of(look.owner, path_of(REACH_KEY)):
            look.owner.driver_remove(path_of(REACH_KEY))
        store(look.owner, REACH_KEY, 1.0)


def _image_aspects(obj: Object) -> list[float]:
    """Gives how much the Size modifiers widen the mesh, to suit the images that it shows."""
    found = []
    for material in quads.modifiers_of(obj).values():
        if material and effect_of(material) and (marks := quads.marked_with(obj, material)):
            paths = [variable.path for variable in quads.image_texel(material)]
            sides = [cast(float, material.path_resolve(path)) for path in paths]
            if sides and sides[0]:
                found.append(sides[1] / sides[0] / marks[1])
    return found


def _follow_materials(obj: Object) -> None:
    """Hands each Size modifier whose material has left the mesh to another effect."""
    materials, sized = materials_of(obj), quads.modifiers_of(obj)
    with_effects = [each for each in materials if each and effect_of(each)]
    spare = [each for each in with_effects if each not in sized.values()]
    for modifier, material in sized.items():
        if material is None or material not in materials:
            if spare:
                quads.follow(modifier, spare.pop(0))
            elif modifiers.taken_over(modifier):
                modifiers.set_inputs(modifier, {"Material": None})
            else:
                modifiers.remove(modifier)


def _lacking_modifiers(obj: Object) -> list[Material]:
    """Gives the materials that need a Size modifier. One that the user has applied or deleted stays
    gone for as long as the mesh has the right size."""
    sized, is_new, found = quads.modifiers_of(obj).values(), meshes.AXIS_KEYS[0] not in obj, []
    for material in dict.fromkeys(materials_of(obj)):
        if material and effect_of(material) and material not in sized:
            marks = quads.marked_with(obj, material)
            if marks and (is_new or abs(material.get(REACH_KEY, 1.0) - marks[0]) > 1e-3):
                found.append(material)
    return found


def _lacks_uvs(obj: Object) -> bool:
    mesh = obj.data
    may_unwrap = len(mesh.polygons) > 0 and is_editable(mesh) and not mesh.is_editmode
    return may_unwrap and not meshes.render_uvs(mesh)


class Quad(CopyComponent):
    """Gives the mesh UVs and measures them for Keep Round, and keeps the Size modifier on the right
    material."""

    name = "quad"
    order = Order.SURFACE
    keys = meshes.AXIS_KEYS

    def applies_to(self, look: Look) -> bool:
        return not look.effect.on_screen

    def signature(self, copy: Copy) -> object:
        obj, axes = copy.obj, meshes.uv_axes(copy.obj.data)
        measured = None if axes is None else axes.round(5).tolist()
        sized = list(quads.modifiers_of(obj).values())
        lacks = _lacks_uvs(obj), _lacking_modifiers(obj)
        return materials_of(obj), sized, measured, _image_aspects(obj), lacks

    def sources(self, copy: Copy) -> Iterable[ID | None]:
        return materials_of(copy.obj)

    def build(self, copy: Copy) -> None:
        _follow_materials(copy.obj)
        if _lacks_uvs(copy.obj):
            meshes.project_uvs(copy.obj.data)
        for material in _lacking_modifiers(copy.obj):
            quads.add_modifier(copy.obj, material)
        if (axes := meshes.uv_axes(copy.obj.data)) is not None:
            axes[0] *= np.prod(_image_aspects(copy.obj))
            meshes.store_axes(copy.obj, axes)

    def remove(self, obj: Object) -> None:
        _follow_materials(obj)
        if not any(material and EFFECT_KEY in material for material in materials_of(obj)):
            for key in (*meshes.AXIS_KEYS, meshes.OLD_ASPECT_KEY):
                obj.pop(key, None)

    def made(self, copy: Copy) -> Iterable[bpy_struct]:
        return copy.obj, *quads.modifiers_of(copy.obj)
