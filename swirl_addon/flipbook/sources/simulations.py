"""Plays the timeline, so that a bake finds each simulation in its cache.

A render only reads caches: cloth, rigid bodies, particles, fluids and simulation zones advance
when a viewport goes from one frame to the next. So the user's own scene is played, with all its
colliders and force fields, and afterwards its caches are cut back to what they held.
"""

import math
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import bpy
from bpy.types import FluidDomainSettings, Object, PointCache, Scene

from ...model.parameters import Value
from ...scene.state import playhead
from ...scene.state.contents import placed_in
from .overrides import set_until


def _point_caches(modifier: Value) -> list[PointCache]:
    if modifier.type in ("CLOTH", "SOFT_BODY"):
        return [modifier.point_cache]
    if modifier.type == "PARTICLE_SYSTEM":
        system = modifier.particle_system
        moves = system.settings.type == "EMITTER" or system.use_hair_dynamics
        return [system.point_cache] if moves else []
    if modifier.type == "DYNAMIC_PAINT" and modifier.canvas_settings:
        return [surface.point_cache for surface in modifier.canvas_settings.canvas_surfaces]
    return []


def _domain(modifier: Value) -> FluidDomainSettings | None:
    is_domain = modifier.type == "FLUID" and modifier.fluid_type == "DOMAIN"
    return modifier.domain_settings if is_domain else None


def _zones(modifier: Value) -> list[Value]:
    """Lists the simulation zones of a geometry nodes modifier, with those of its nested groups."""
    return list(modifier.bakes) if modifier.type == "NODES" else []


def _simulating(obj: Object) -> list[Value]:
    """Lists the object's modifiers that simulate in a render."""
    return [
        each
        for each in obj.modifiers
        if each.show_render and (_point_caches(each) or _domain(each) or _zones(each))
    ]


def has_whole_frames(objects: Sequence[Object]) -> bool:
    """Tells whether any is a fluid or a volume sequence, which has a file for each frame."""
    if any(getattr(obj.data, "is_sequence", False) for obj in objects):
        return True
    return any(_domain(modifier) for obj in objects for modifier in _simulating(obj))


def played(scene: Scene, baked: Sequence[Object], until: float, undo: ExitStack) -> Iterator[float]:
    """Fills the scene's caches up to that frame, for as long as `undo` is open. Yields the fraction
    done."""
    objects = dict.fromkeys(placed.obj for placed in placed_in(scene, _simulating))
    objects |= dict.fromkeys(filter(_simulating, baked))
    modifiers = [modifier for obj in objects for modifier in _simulating(obj)]
    caches = [cache for modifier in modifiers for cache in _point_caches(modifier)]
    if scene.rigidbody_world and scene.rigidbody_world.enabled:
        caches.append(scene.rigidbody_world.point_cache)
    if not (modifiers or caches):
        return
    first, last = _first_frame(scene, modifiers, caches), math.ceil(until)
    undo.enter_context(playhead.kept(scene))
    held = [(cache, _frames_in(cache)) for cache in caches if not _is_read_only(cache)]
    undo.callback(_cut_back, scene, held, first)
    for obj in baked:
        if obj in objects or obj.rigid_body:
            _show_in_viewport(obj, scene, undo)
    for domain in filter(None, map(_domain, modifiers)):
        if domain.cache_type == "REPLAY" and not _has_frame(domain, last):
            folder = undo.enter_context(tempfile.TemporaryDirectory())
            set_until(undo, domain, "cache_directory", folder)
    # Only the dependency graph that the context gives may write to caches.
    bpy.context.evaluated_depsgraph_get()
    for frame in range(first, last + 1):
        scene.frame_set(frame)
        yield (frame - first) / max(last - first, 1)
    for cache, _ in held:
        _mark_as_baked(scene, cache, True)
        undo.callback(_mark_as_baked, scene, cache, False)


def _mark_as_baked(scene: Scene, cache: PointCache, is_baked: bool) -> None:
    """A render clears a cache that is not baked, if it starts on the cache's first frame."""
    with bpy.context.temp_override(scene=scene, point_cache=cache):
        if is_baked:
            bpy.ops.ptcache.bake_from_cache()
        else:
            bpy.ops.ptcache.free_bake()


def keep_rigid_bodies(copy: Scene) -> None:
    """A copy of a scene has a cache of its own, which it would clear as well."""
    if copy.rigidbody_world:
        _mark_as_baked(copy, copy.rigidbody_world.point_cache, True)


def _first_frame(scene: Scene, modifiers: Sequence[Value], caches: Sequence[PointCache]) -> int:
    starts = [scene.frame_start, *(cache.frame_start for cache in caches)]
    if scene.use_custom_simulation_range:
        starts.append(scene.simulation_frame_start)
    for modifier in modifiers:
        if domain := _domain(modifier):
            starts.append(domain.cache_frame_start)
        for zone in _zones(modifier):
            if zone.use_custom_simulation_frame_range:
                starts.append(zone.frame_start)
    return min(starts)


def _show_in_viewport(obj: Object, scene: Scene, undo: ExitStack) -> None:
    """What is disabled in viewports alone must be simulated too."""
    set_until(undo, obj, "hide_viewport", False)
    for modifier in _simulating(obj):
        set_until(undo, modifier, "show_viewport", True)
        if modifier.type == "NODES":
            set_until(undo, obj, "use_simulation_cache", True)
    is_evaluated = obj.name in bpy.context.evaluated_depsgraph_get().objects
    if not is_evaluated and obj.name not in scene.collection.objects:
        scene.collection.objects.link(obj)
        undo.callback(scene.collection.objects.unlink, obj)


def _has_frame(domain: FluidDomainSettings, frame: int) -> bool:
    folder = Path(bpy.path.abspath(domain.cache_directory, library=domain.id_data.library))
    return any(folder.glob(f"data/*_{min(frame, domain.cache_frame_end):04}.*"))


def _is_read_only(cache: PointCache) -> bool:
    return cache.is_baked or cache.use_external


def _frames_in(cache: PointCache) -> int:
    """Blender gives this only as a sentence, such as "20 frames in memory"."""
    number = re.search(r"\d+", cache.info)
    return int(number[0]) if number and not cache.is_outdated else 0


def _cut_back(scene: Scene, held: Sequence[tuple[PointCache, int]], first: int) -> None:
    """Clears the caches that have grown, and plays until they hold as many frames as they did."""
    grown = [(cache, count) for cache, count in held if _frames_in(cache) != count]
    for cache, _ in grown:
        cache.frame_step = cache.frame_step  # Any edit marks a cache as outdated.
        if (world := scene.rigidbody_world) and cache == world.point_cache:
            world.time_scale = world.time_scale
    last = max((cache.frame_end for cache, _ in grown), default=first - 1)
    for frame in range(first, last + 1):
        scene.frame_set(frame)
        if all(not cache.is_outdated and _frames_in(cache) >= count for cache, count in grown):
            return
