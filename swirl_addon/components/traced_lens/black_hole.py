"""A black hole's lens. It either surrounds the camera, or is flat and turns each ray once."""

from collections.abc import Iterable

from bpy.types import ID, Material, Object

from ...compiler.linking import defines
from ...model.effect import is_traced
from ...scene import parts
from ...scene.component import Copy, Look, Reader
from ...scene.compositor import screens
from ...scene.nodes.builder import NodeBuilder, Wire
from ...scene.nodes.materials import HELPER_KEY
from ...scene.state import survey
from . import surround
from .base import IN_OWN_SPACE, Ray, TracedPart, crossed_discs, in_world, only_where, onward

_FLAT_HOOKS = ("traced_light", "traced_position", "traced_direction")
_CHOICE = "Surround"  # The material's node of this name chooses between the two lenses.


def _has_company(copy: Copy) -> bool:
    """Tells whether a scene that shows this hole shows another traced one, or this one twice."""
    found = []
    for scene in survey.scenes_of(copy.obj):
        reader = Reader(scene)
        for placed in screens.in_scene(scene):
            if placed.obj != copy.obj or placed.instancers:
                found += [each.look for each in reader.copies(placed.obj)]
    return any(is_traced(look.values) and defines(look.effect, _FLAT_HOOKS[0]) for look in found)


def surrounds(copy: Copy) -> bool:
    """Tells whether the hole has the lens that surrounds the camera. Another hole's planes would
    cut its chords short, so several in a scene have flat lenses."""
    return bool(copy.look.values["use_surround"]) and not _has_company(copy)


class Lens(TracedPart):
    name = "lens"
    label = "Lens"
    hooks = (*_FLAT_HOOKS, *surround.HOOKS)
    transparent_layers = 36  # This takes a ray twice round the hole.
    watches_collections = True

    def applies_to(self, look: Look) -> bool:
        return super().applies_to(look) and defines(look.effect, surround.HOOKS[0])

    def sources(self, copy: Copy) -> Iterable[ID | str | None]:
        scenes = survey.scenes_of(copy.obj) if is_traced(copy.look.values) else []
        others = (placed.obj for scene in scenes for placed in screens.in_scene(scene))
        return [*super().sources(copy), *others]

    def size_hook(self, copy: Copy) -> str:
        return "chord_size" if surrounds(copy) else super().size_hook(copy)

    def new_object(self) -> Object:
        obj = super().new_object()
        obj.display_type = "BOUNDS"  # Its planes would fill the viewport with lines.
        return obj

    def geometry(self, nodes: NodeBuilder, radius: Wire, copy: Copy) -> Wire:
        if surrounds(copy):
            return surround.geometry(nodes, radius, copy.look)
        return crossed_discs(nodes, radius)

    def shader(self, nodes: NodeBuilder, look: Look) -> Wire:
        choice = nodes.one("ShaderNodeMath", 0.0, 0.0, name=_CHOICE, label=_CHOICE)
        ray = Ray(nodes, turns_often=choice)
        given = {"start": ray.start, "point": ray.point, "way": ray.way, "eye": ray.eye}
        given["path"] = nodes.one("ShaderNodeCombineXYZ", ray.is_camera, ray.has_passed_any)
        node = parts.new_hooks_node(nodes, look, self.hooks, {**given, **IN_OWN_SPACE})
        light, lost, place, way, *of_chords = node.outputs
        bent = in_world(nodes, place, "POINT"), in_world(nodes, way, "VECTOR")
        flat = only_where(nodes, ray.meets_facing_disc(), onward(nodes, light, lost, *bent))
        return nodes.one(
            "ShaderNodeMixShader", choice, flat, surround.shader(nodes, ray, of_chords)
        )

    def can_use(self, copy: Copy, material: Material) -> bool:
        """The material of an earlier version has only the flat lens."""
        is_flat_only = HELPER_KEY in material and _CHOICE not in material.node_tree.nodes
        return not (is_flat_only and surrounds(copy))

    def update_material(self, copy: Copy, material: Material) -> None:
        if HELPER_KEY in material and (node := material.node_tree.nodes.get(_CHOICE)):
            node.inputs[0].default_value = float(surrounds(copy))
