"""The effects among a bake's objects, and the fast way to draw them when there is nothing else."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Material, Object, Scene
from mathutils import Matrix

from ...compiler.targets.sampling import Sampler
from ...components.destination import exits
from ...model.srgb import Floats
from ...model.textures import Pixels, TextureKind
from ...render.backend import Backend, Size
from ...scene import meshes, quads
from ...scene.bodies.keys import surface_of
from ...scene.nodes import materials, modifiers
from ...scene.state.owner import PREFIX, Owner, require_effect
from ..cells import CellRenderer, LoadedEffect
from ..maps import map_types_named
from ..maps.base import MapType, StackedCell
from ..plan import Frames, Plan
from ..settings import Settings
from .effect_plan import bake_plan_for
from .views import Framing

_FINER = 1.5  # a layer is resampled, so it is drawn larger
_MIN_AXIS_COSINE = 0.9999  # between a quad's normal and the view, for it to count as face on
_TRANSFORM = ("location", "rotation", "scale", "delta")  # how its properties' names start
# The settings that each layer takes from the whole bake.
_SHARED = ("frames", "loop", "duration", "frame_start", "frame_end", "ramp", "clips", "repeat",
           "shutter", "samples")  # fmt: skip


class Layer(NamedTuple):
    """One effect on one of the objects."""

    obj: Object
    owner: Owner
    plan: Plan  # linear, premultiplied, and with no padding
    # The cell's sides and its lower left corner, in the world; None if it is not on an added quad.
    cell: Floats | None


def layer_of(obj: Object, owner: Owner, settings: Settings, scene: Scene) -> Layer:
    cell, effect = _quad_in_world(obj, owner), require_effect(owner)
    sides = np.ones(2) if cell is None else np.linalg.norm(cell[:2], axis=1)
    pixels = sides / max(sides.max(), 1e-9) * _FINER * max(settings.size)
    width, height = np.clip(pixels, 4, 4096).astype(int).tolist()
    wanted = [kind for kind in map_types_named(settings.maps) if kind.needs_neighbors]
    own = Settings(
        size=(width, height),
        padding=0,
        exposure=0.0,
        bloom=0.0,
        maps=tuple(kind.id for kind in wanted if kind.is_offered_by(effect)),
        **{key: getattr(settings, key) for key in _SHARED},
    )
    plan = bake_plan_for(owner, obj.name, scene, own, {})
    if cell is not None:  # the plan's cell may reach further than the quad does now
        grown = plan.cells[0].get("reach", (1.0,))[0] / owner.get(f"{PREFIX}reach", 1.0)
        cell = _grown(cell, grown)
    return Layer(obj, owner, plan, cell)


def _quad_in_world(obj: Object, owner: Owner) -> Floats | None:
    if not (isinstance(owner, Material) and obj.type == "MESH" and quads.marked_with(obj, owner)):
        return None
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    plane = meshes.rim_plane(obj, owner, evaluated.data)
    if plane is None or surface_of(obj):
        return None
    return np.asarray((np.array(evaluated.matrix_world) @ plane)[:3].T)


def _grown(cell: Floats, factor: float) -> Floats:
    return np.array([*cell[:2] * factor, cell[2] + (1 - factor) / 2 * cell[:2].sum(axis=0)])


def stands_still(obj: Object) -> bool:
    animation = obj.animation_data
    if obj.constraints or obj.rigid_body or obj.parent_type != "OBJECT":
        return False
    if animation and (animation.action or animation.nla_tracks):
        return False
    if any(curve.data_path.startswith(_TRANSFORM) for curve in getattr(animation, "drivers", ())):
        return False
    return not obj.parent or stands_still(obj.parent)


def can_stack(layer: Layer, view_axes: Matrix) -> bool:
    """Whether the effect's own GLSL gives what that view would render."""
    owner = layer.owner
    if layer.cell is None or not isinstance(owner, Material) or materials.is_rewired(owner):
        return False
    normal = np.cross(*layer.cell[:2])
    is_face_on = normal @ view_axes.col[2][:] > _MIN_AXIS_COSINE * np.linalg.norm(normal)
    is_plain = layer.plan.values["blend"] != "multiply" and not exits.link_of(layer.obj)
    is_only_sized = (
        len(layer.obj.modifiers) - len(modifiers.modifiers_made(layer.obj, "relief ")) == 1
    )
    return bool(is_face_on and is_plain and is_only_sized and stands_still(layer.obj))


class _PlacedLayer:
    """A layer's frames, resampled into the bake's."""

    def __init__(self, layer: Layer, framing: Framing, size: Size, backend: Backend) -> None:
        assert layer.cell is not None
        self._loaded = LoadedEffect(layer.plan, backend)
        self._render = CellRenderer(self._loaded)
        self._data: dict[str, Iterator[Pixels]] = {}
        own = layer.cell - np.outer((0, 0, 1), framing.matrix.translation[:])
        seen = own @ np.array(framing.matrix.to_3x3())
        self.nearness = seen[2, 2]
        extent = np.array([framing.width, framing.width * size[1] / size[0]])
        self._sides = seen[:2, :2] / extent
        grid = np.stack(np.meshgrid(*((np.arange(n) + 0.5) / n - 0.5 for n in size)), axis=-1)
        self._uv = ((grid - seen[2, :2] / extent) @ np.linalg.inv(self._sides)).astype(np.float32)
        self._inside = (np.abs(self._uv - 0.5) <= 0.5).all(axis=2, keepdims=True)

    def _resampled(self, pixels: Pixels) -> Pixels:
        channels = Sampler(pixels, TextureKind.IMAGE)(self._uv[..., 0], self._uv[..., 1])
        return np.asarray(np.dstack(channels) * self._inside)

    def color(self, index: float) -> Pixels:
        return self._resampled(self._render.linear(index))

    def next_cell(self, kind: MapType, index: int) -> StackedCell:
        plan, color, data = self._loaded.plan, self.color(index), None
        if kind in plan.map_types:
            if kind.id not in self._data:
                self._data[kind.id] = kind.from_effect(self._loaded, plan.maps[kind.sheets[0].name])
            data = self._resampled(next(self._data[kind.id])[::-1])
        return StackedCell(color, data, self._sides)


class Stack:
    """The frames of flat effects that face the view, laid over one another with no render."""

    def __init__(
        self, layers: Sequence[Layer], framing: Framing, size: Size, backend: Backend
    ) -> None:
        placed = (_PlacedLayer(layer, framing, size, backend) for layer in layers)
        self._layers = sorted(placed, key=lambda layer: layer.nearness)

    def color(self, _: int, index: float) -> Pixels:
        total, *nearer = (layer.color(index) for layer in self._layers)
        for color in nearer:
            total = color + (1 - color[..., 3:]) * total
        return total

    def data(self, kind: MapType, _: int, index: int) -> Pixels:
        return kind.from_stack([layer.next_cell(kind, index) for layer in self._layers])


def open_stack(
    layers: Sequence[Layer], framing: Framing, plan: Plan, backend: Backend, _: ExitStack
) -> Generator[float, None, tuple[Plan, Frames]]:
    yield 0.0
    return plan, Stack(layers, framing, plan.inner_size, backend)
