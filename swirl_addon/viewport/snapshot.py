"""The surface effects of a view layer, read once for each change of the scene."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import bpy
import gpu
import numpy as np
from bpy.types import Depsgraph, Material, Object
from gpu.types import GPUUniformBuf
from mathutils import Matrix

from ..activity import ACTIVITY
from ..compiler.bodies import body_program
from ..compiler.linking import link
from ..compiler.program import Program
from ..compiler.targets.gpu_source import host_text
from ..model.bodies.base import Body
from ..model.effect import Effect, Options, Uniforms
from ..model.parameters import Role, Values
from ..render.backend import Texels
from ..scene import parts
from ..scene.bodies.keys import CROWDED_KEY
from ..scene.bodies.shapes import attribute_of
from ..scene.component import Reader, components
from ..scene.meshes import aspect_of
from ..scene.state import substitutes
from ..scene.state.owner import PREFIX, effect_of, materials_of, properties_of, read, require_effect
from .blender_textures import SAMPLERS, Named, named, storage_of, textures_for, with_storage
from .caches import CACHES, Until
from .meshes import BodyShader, MeshInstance, MeshShader, batch_of, corners_of, name_of, opaque

_CROWD = 50
MAIN_RAY = (1.0, 0.0, 0.0)  # see lib/destination.glsl


def surface_shader(program: Program) -> MeshShader:
    """Makes the mesh shader of a program that has an effect in it."""
    uniforms = tuple(item for item in program.uniforms if item[0] != "slope")
    aliases = (*program.aliases, ("u_slope", "fx_slope"))
    program = with_storage(replace(program, uniforms=uniforms, aliases=aliases))
    head = host_text("viewport#mipped", "viewport#storage", "viewport#slope")
    return MeshShader(program, host_text("viewport#mesh_color"), SAMPLERS, head)


def body_shader(effect: Effect, options: Options, body: Body) -> MeshShader:
    program = body_program(effect, options, body)
    program = program.with_aliases(BODY_color=program.entry)
    program = program.with_constants(FX_IS_ONE_SIDED=body.is_one_sided)
    program = program.with_sources("fx_solid_body", "lib/tonemap", "passes/solid#body")
    head = host_text("viewport#mipped", "viewport#storage")
    return BodyShader(with_storage(program), host_text("viewport#body_color"), SAMPLERS, head)


@CACHES.memoized(96)
def _shader(effect: Effect, options: Options, body: Body | None) -> MeshShader:
    if body:
        return body_shader(effect, options, body)
    program = link(effect, options).with_constants(u_shows_image=Role.IMAGE in effect.roles)
    return surface_shader(
        program.with_sources("fx_solid_surface", "lib/tonemap", "passes/solid#surface")
    )


def is_safe(effect: Effect) -> bool:
    """A user's shader is drawn here only once the driver has finished it in the child process."""
    if not effect.custom:
        return True
    from ..cache import trial

    return not trial.failure(effect) and trial.has_passed(effect)  # The checks tell of a failure.


@dataclass
class BoundMaterial:
    shader: MeshShader
    uniforms: Uniforms
    images: Named
    settings: list[object]  # This is all that the uniforms came from, except time.
    block: GPUUniformBuf
    is_opaque: bool
    effect: Effect
    values: Values
    body: Body | None = None

    def bind(self, view: Matrix, instance: MeshInstance) -> None:
        textures = textures_for(self.effect, self.values, self.uniforms, self.images)
        matrix = view @ instance.matrix
        to_view = gpu.matrix.get_model_view_matrix() @ instance.matrix
        self.shader.bind(self.block, textures, fx_matrix=matrix, fx_to_view=to_view)


@CACHES.memoized(32)
def _timeless_keys(effect: Effect) -> tuple[str, ...]:
    derived = (PREFIX + key for key in effect.derived if not key.endswith("_phase"))
    return *effect.by_key, *derived


def _bound(
    material: Material, effect: Effect, aspect: float, body: Body | None, last: BoundMaterial | None
) -> BoundMaterial | None:
    stored = properties_of(material)
    names = named(in_use := substitutes.in_viewport(material, effect))
    effect = substitutes.previewed(material, effect)
    settings = [effect.id, names, *map(stored.get, _timeless_keys(effect))]
    if last and last.settings == settings:
        keys = (f"{rate.key}_phase" for rate in effect.rates)
        phases = {key: stored.get(PREFIX + key, last.uniforms[key]) for key in keys}
        uniforms = {**last.uniforms, **phases, "loop_phase": (stored[f"{PREFIX}loop_phase"],)}
        if uniforms == last.uniforms:
            return last
        return replace(last, uniforms=uniforms, block=last.shader.block(uniforms))
    values, derived = read(material, effect)
    if (variant := (effect, effect.chosen(values))) not in CACHES.failures:
        with CACHES.reporting(variant, effect.label):
            if not is_safe(effect):
                return None
            shader, derived = (
                _shader(*variant, body),
                {**derived, "aspect": (aspect,), "ray": MAIN_RAY},
            )
            uniforms = effect.to_uniforms(values, derived) | storage_of(in_use)
            if body:  # Its color reads none of these, but the rest of its GLSL is compiled too.
                uniforms |= dict.fromkeys(body.uniforms, (0.0, 0.0, 0.0))
            is_opaque = body is not None and body.is_opaque
            block = shader.block(uniforms)
            return BoundMaterial(
                shader, uniforms, names, settings, block, is_opaque, effect, values, body
            )
    return None


@dataclass
class Snapshot:
    edits: int = -1
    builds: int = -1
    surfaces: list[tuple[MeshInstance, BoundMaterial]] = field(default_factory=list)
    materials: dict[tuple[int, float, Body | None], BoundMaterial | None] = field(
        default_factory=dict
    )
    _blockers: list[MeshInstance] | None = None

    @cached_property
    def corners(self) -> Texels:
        return np.array([instance.corners for instance, _ in self.surfaces])

    def blockers(self, depsgraph: Depsgraph) -> list[MeshInstance]:
        """Lists the meshes that may stand between two of the effects."""
        if self._blockers is None:
            low, high = self.corners.min(axis=(0, 1)), self.corners.max(axis=(0, 1))

            def is_between(corners: Texels) -> bool:
                return bool(((corners.max(axis=0) >= low) & (corners.min(axis=0) <= high)).all())

            self._blockers = list(opaque(depsgraph, is_between))
        return self._blockers


def placements(
    depsgraph: Depsgraph, is_wanted: Callable[[Material], object] = effect_of
) -> Iterator[tuple[Object, Matrix, Object]]:
    """Yields each evaluated object that has an effect, its matrix, and the object that places
    it."""
    if not (wanted := set(filter(is_wanted, bpy.data.materials))):
        return
    objects = (obj for obj in bpy.data.objects if obj.type == "MESH")
    carriers = {obj for obj in objects if not wanted.isdisjoint(materials_of(obj))}
    for obj in carriers:
        evaluated = obj.evaluated_get(depsgraph)
        if evaluated.is_evaluated:
            yield evaluated, evaluated.matrix_world.copy(), obj
    if _any_instanced(carriers):
        for instance in depsgraph.object_instances:
            if not instance.is_instance:
                continue
            source, instancer = instance.instance_object, instance.parent
            if source and instancer and (obj := source.original) in carriers:
                yield obj.evaluated_get(depsgraph), instance.matrix_world.copy(), instancer.original


def _any_instanced(carriers: set[Object]) -> bool:
    instanced = {obj.instance_collection for obj in bpy.data.objects if obj.instance_collection}
    return any(not carriers.isdisjoint(collection.all_objects) for collection in instanced)


_snapshots: dict[int, Snapshot] = CACHES.table(Until.LOAD)


class _Drawn(NamedTuple):
    """One mesh to draw for an object."""

    obj: Object
    matrix: Matrix
    material: Material
    slot: int | None = None
    body: Body | None = None


def _meshes_of(obj: Object, matrix: Matrix, depsgraph: Depsgraph) -> Iterator[_Drawn]:
    """Gives the faces of each of its effects, and those of its parts that Solid view shows."""
    for index, material in enumerate(materials_of(obj)):
        if material and effect_of(material):
            yield _Drawn(obj, matrix, material, index)
    if CROWDED_KEY in obj or (parts.PARTS_KEY not in obj and not obj.original.library):
        return
    reader, active = Reader(depsgraph.scene), parts.active_parts(obj.original)
    for component in components():
        if not (isinstance(component, parts.PartComponent) and component.body):
            continue
        part = active.get(component.name)
        if part and not part.hide_viewport and (copy := component.subject(obj.original, reader)):
            part = part.evaluated_get(depsgraph)
            material = copy.look.material.evaluated_get(depsgraph)
            placed = matrix @ obj.matrix_world.inverted_safe() @ part.matrix_world
            yield _Drawn(part, placed, material, None, component.body)


def take(depsgraph: Depsgraph) -> Snapshot:
    """Takes a snapshot of the effects on surfaces. While the timeline plays little but time
    changes, so the rest is kept from the last."""
    previous = _snapshots.get(depsgraph.as_pointer(), Snapshot())
    if previous.edits == CACHES.edits:
        return previous
    snapshot = _snapshots[depsgraph.as_pointer()] = Snapshot(CACHES.edits, ACTIVITY.builds)
    # Blender does not report what a handler has changed, so all is read again unless that is slow.
    trusts_reports = len(previous.materials) > _CROWD and previous.builds == snapshot.builds
    placed = {instance.placer: instance for instance, _ in previous.surfaces}
    for carrier, placement, placer in placements(depsgraph):
        for obj, matrix, material, slot, body in _meshes_of(carrier, placement, depsgraph):
            key = material.original.session_uid, aspect_of(obj, matrix), body
            attribute = attribute_of(body) if body else ""
            if key not in snapshot.materials:
                last = previous.materials.get(key)
                if not (last and trusts_reports) or CACHES.has_changed(key[0], previous.edits):
                    last = _bound(material, require_effect(material), *key[1:], last)
                snapshot.materials[key] = last
            if (bound := snapshot.materials[key]) and (batch := batch_of(obj, slot, attribute)):
                instance = placed.get(name := name_of(placer))
                if not (instance and instance.batch is batch and instance.matrix == matrix):
                    instance = MeshInstance(name, matrix, batch, corners_of(obj, matrix))
                snapshot.surfaces.append((instance, bound))
    return snapshot
