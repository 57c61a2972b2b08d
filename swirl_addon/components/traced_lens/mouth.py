"""A wormhole's mouth, which Cycles' rays go through: to its panorama, or to another place."""

from collections.abc import Iterable, Iterator

from bpy.types import Material, Object, Scene, UILayout

from ...model.effect import is_traced
from ...model.parameters import Role
from ...scene import parts
from ...scene.animation.drivers import Variable, drive
from ...scene.component import Copy, CopyComponent, Look, Order, Problem
from ...scene.nodes.builder import NodeBuilder, Wire
from ...scene.nodes.materials import HELPER_KEY
from ...scene.state import survey
from ...scene.state.owner import declare_key, path_of
from ...scene.state.schema import Key, Scope
from .base import (
    AT_CAMERA,
    IN_OWN_SPACE,
    Ray,
    TracedPart,
    attribute,
    crossed_discs,
    in_world,
    mirrored,
    only_where,
    onward,
    sphere_at_camera,
)

PLACE_KEY = Key(
    "place",
    Object,
    Scope.COPY,
    tooltip="In Cycles, the wormhole's other mouth is at this object, in place of the panorama",
)
# The material's nodes of these names hold the columns of the place's matrix, and 1 if there is one.
_COLUMNS = ("Place X", "Place Y", "Place Z", "Place Location")
_HAS_PLACE = "Has Place"


def place_of(wormhole: Object) -> Object | None:
    """Gives the object at the other mouth, if it is in a scene with this one."""
    place: Object | None = PLACE_KEY.on(wormhole)
    homes = survey.scenes_of(place) if place else []
    return place if any(scene in homes for scene in survey.scenes_of(wormhole)) else None


class Mouth(TracedPart):
    name = "mouth"
    label = "Mouth"
    hooks = ("mouth_sky", "mouth_position", "mouth_direction", "mouth_is_far", "mouth_turns_early")
    transparent_layers = 5
    watches_collections = True
    example = "api.set_destination(api.add_effect('sphere_wormhole'), target)"

    def built_from(self, copy: Copy) -> object:
        return super().built_from(copy), place_of(copy.obj)

    def geometry(self, nodes: NodeBuilder, radius: Wire, copy: Copy) -> Wire:
        return nodes.join(crossed_discs(nodes, radius), sphere_at_camera(nodes, radius))

    def shader(self, nodes: NodeBuilder, look: Look) -> Wire:
        ray, math = Ray(nodes), nodes.math
        # A plane that runs past the camera may come before the sphere round it, and does as well.
        at_camera = ray.is_leaving_camera
        given = {"start": ray.start, "point": ray.point, "way": ray.way, "at_camera": at_camera}
        node = parts.new_hooks_node(nodes, look, self.hooks, {**given, **IN_OWN_SPACE})
        sky, place, way, is_far, turns_early = node.outputs
        *axes, location = (nodes.one("ShaderNodeCombineXYZ", name=name) for name in _COLUMNS)
        has_place = nodes.one("ShaderNodeMath", 0.0, 0.0, name=_HAS_PLACE)

        def on_its_side(wire: Wire, kind: str, far: Wire) -> Wire:
            own = nodes.add("ShaderNodeSeparateXYZ", [mirrored(nodes, wire)]).outputs
            for axis, length in zip(axes, own, strict=True):
                far = nodes.vector_math("MULTIPLY_ADD", axis, length, far)
            return nodes.mix(in_world(nodes, wire, kind), far, is_far, vectors=True)

        bent = on_its_side(place, "POINT", location), on_its_side(way, "VECTOR", (0.0, 0.0, 0.0))
        sees_sky = math("MULTIPLY", is_far, math("SUBTRACT", 1.0, has_place))
        shader = onward(nodes, nodes.scale(sky, sees_sky), sees_sky, *bent)
        is_early = math("MULTIPLY", turns_early, at_camera)
        is_at_disc = nodes.mix(ray.meets_facing_disc(), 0.0, attribute(nodes, AT_CAMERA))
        return only_where(nodes, math("MAXIMUM", is_early, is_at_disc), shader)

    def update_material(self, copy: Copy, material: Material) -> None:
        place, nodes = place_of(copy.obj), material.node_tree.nodes
        if HELPER_KEY not in material or not all(name in nodes for name in (*_COLUMNS, _HAS_PLACE)):
            return
        nodes[_HAS_PLACE].inputs[0].default_value = float(place is not None)
        for column, name in enumerate(_COLUMNS):
            for row, socket in enumerate(nodes[name].inputs):
                socket.driver_remove("default_value")
                if place:
                    entry = Variable(place, f"matrix_world[{column}][{row}]")
                    drive(socket, "default_value", "entry", entry=entry)


class FarPlace(CopyComponent):
    """Offers each wormhole a place to lead to."""

    name = "far_place"
    order = Order.VALUES
    keys = (PLACE_KEY,)
    section = "Destination"
    example = Mouth.example

    def applies_to(self, look: Look) -> bool:
        return Role.SIDE in look.effect.roles

    def signature(self, copy: Copy) -> object:
        return PLACE_KEY in copy.obj

    def build(self, copy: Copy) -> None:
        if PLACE_KEY not in copy.obj:
            declare_key(copy.obj, PLACE_KEY)

    def remove(self, obj: Object) -> None:
        obj.pop(PLACE_KEY, None)

    def copy_rows(self, look: Look) -> Iterable[str]:
        if not self.applies_to(look):
            return ()
        return [look.effect.roles[role] for role in (Role.SIDE, Role.WAY, Role.FAR_SIDE)]

    def lost_in_bakes(self, look: Look) -> list[str]:
        if not PLACE_KEY.on(look.owner):
            return []
        return [f"{look.owner.name!r} bakes its panorama, not its place"]

    def problems(self, copy: Copy, scene: Scene) -> Iterator[Problem]:
        if (place := PLACE_KEY.on(copy.obj)) and not place_of(copy.obj):
            yield Problem(
                f"{place.name!r} is not in the scene, so {copy.obj.name!r} shows its panorama"
            )

    def draw(self, layout: UILayout, copy: Copy) -> None:
        layout.operator("swirl.fly_through")
        if is_traced(copy.look.values) and PLACE_KEY in copy.obj:
            row = layout.row()
            row.use_property_decorate = False
            row.prop(copy.obj, path_of(PLACE_KEY), text="Place")
