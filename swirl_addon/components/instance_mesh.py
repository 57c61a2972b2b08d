"""A mesh that shows a collection instance in place of its Empty, which takes no modifiers.

It is the Empty's child. The Empty shows its collection again once the mesh is deleted, or has no
modifier left but the one that shows the collection.
"""

from collections.abc import Iterable, Iterator
from functools import partial

import bpy
from bpy.types import ID, Collection, NodeTree, Object, bpy_struct
from mathutils import Matrix

from ..scene import sync
from ..scene.animation.drivers import Variable, drive_unless_changed
from ..scene.component import ObjectComponent, Order
from ..scene.nodes import edits, modifiers
from ..scene.nodes.builder import Wire, declare_sockets
from ..scene.nodes.generated import shared_group
from ..scene.nodes.mesh_builder import MeshBuilder
from ..scene.state import owner, survey
from ..scene.state.contents import INSTANCE_MESH_KEY, instanced_collection

_DIGEST = "instance mesh "
_SHAPED = ("MESH", "CURVE", "FONT", "SURFACE")


def _rendered(collection: Collection) -> Iterator[Object]:
    yield from (obj for obj in collection.objects if not obj.hide_render)
    for child in collection.children:
        if not child.hide_render:
            yield from _rendered(child)


def _listed_objects(collection: Collection) -> list[Object] | None:
    """Gives the objects that render, or None if all do. A modifier that makes a collection real
    would bring the hidden ones to light."""
    rendered = list(dict.fromkeys(_rendered(collection)))
    return rendered if len(rendered) < len(collection.all_objects) else None


def _fill(objects: list[Object] | None, offset: tuple[float, ...], group: NodeTree) -> None:
    declare_sockets(group, {"Geometry": "Geometry"}, {"Collection": "Collection"})
    nodes = MeshBuilder(group)
    if objects is None:
        shown = nodes.one("GeometryNodeCollectionInfo", nodes.one("NodeGroupInput"))
    else:
        placed = []
        for obj in objects:
            info = nodes.add("GeometryNodeObjectInfo", {"Object": obj, "As Instance": True}).outputs
            moved = (info["Geometry"], None, info["Transform"])
            placed.append(nodes.one("GeometryNodeSetInstanceTransform", *moved))
        moves: dict[str, Wire] = {"Instances": nodes.join(*placed), "Translation": offset}
        moves["Local Space"] = False
        shown = nodes.add("GeometryNodeTranslateInstances", moves).outputs[0]
    nodes.add("NodeGroupOutput", [shown])


def _group(collection: Collection) -> NodeTree:
    objects = _listed_objects(collection)
    offset = (-collection.instance_offset)[:]
    listed = "" if objects is None else repr(([obj.name_full for obj in objects], offset))
    digest = f"{_DIGEST}1 {listed}"
    return shared_group("Instance", "GeometryNodeTree", digest, partial(_fill, objects, offset))


def _mesh_of(empty: Object) -> Object | None:
    mesh = INSTANCE_MESH_KEY.on(empty)
    return mesh if mesh and mesh.parent == empty and survey.scenes_of(mesh) else None


def _new_mesh(empty: Object, collection: Collection) -> Object:
    mesh = bpy.data.objects.new(f"{empty.name} Mesh", bpy.data.meshes.new(empty.name))
    mesh.parent, empty[INSTANCE_MESH_KEY] = empty, mesh
    homes = list(filter(owner.is_editable, empty.users_collection))
    for home in homes or [bpy.context.scene.collection]:
        home.objects.link(mesh)
    modifier = modifiers.new_modifier(mesh, "Instance", _group(collection))
    modifiers.set_inputs(modifier, {"Collection": collection})
    sync.touch(empty)
    return mesh


def _instancers_among(objects: Iterable[Object]) -> list[Object]:
    plain = (obj for obj in objects if not owner.owner_of(obj))
    family = dict.fromkeys(each for obj in plain for each in (obj, *obj.children_recursive))
    return [obj for obj in family if obj.type == "EMPTY" and instanced_collection(obj)]


def modifiable_among(objects: Iterable[Object]) -> list[Object]:
    """Gives the geometry among these objects and their children, after giving each collection
    instance a mesh. It refuses any that cannot take a modifier."""
    objects = list(objects)
    instancers = _instancers_among(objects)
    owner.require_modifiable(*owner.geometry_among(objects), *instancers)
    for empty in instancers:
        if not _mesh_of(empty) and empty.instance_collection:
            _new_mesh(empty, empty.instance_collection)
    return owner.geometry_among(objects)


def sources_of(obj: Object) -> list[tuple[Object, Matrix]]:
    """Gives the objects whose data make up this one, each with its place in this one's space."""
    is_instance_mesh = INSTANCE_MESH_KEY.on(obj.parent) == obj
    collection = obj.parent.instance_collection if obj.parent and is_instance_mesh else None
    if not collection:
        return [(obj, Matrix())]
    offset = Matrix.Translation(-collection.instance_offset)
    shaped = (each for each in _rendered(collection) if each.type in _SHAPED)
    return [(each, offset @ each.matrix_world) for each in shaped]


class InstanceMesh(ObjectComponent):
    name = "instance_mesh"
    order = Order.OTHER_OBJECTS
    keys = (INSTANCE_MESH_KEY,)
    watches_collections = True
    example = """
import bpy
target.instance_type, target.instance_collection = 'COLLECTION', bpy.data.collections.new('Ship')
del target['is_target']
api.pull_in(api.add_effect('black_hole'), [target])
"""

    def applies_to(self, obj: Object) -> bool:
        return INSTANCE_MESH_KEY in obj

    def may_edit(self, block: ID) -> bool:
        return isinstance(block, Object) and owner.takes_modifiers(block)

    def is_wanted(self, empty: Object) -> bool:
        mesh = _mesh_of(empty)
        return bool(mesh and len(mesh.modifiers) > 1 and empty.instance_collection)

    def signature(self, empty: Object) -> object:
        collection = empty.instance_collection
        assert collection
        return _mesh_of(empty), collection, _listed_objects(collection), collection.instance_offset

    def sources(self, empty: Object) -> Iterable[ID | None]:
        return INSTANCE_MESH_KEY.on(empty), empty.instance_collection

    def build(self, empty: Object) -> None:
        mesh, collection = _mesh_of(empty), empty.instance_collection
        assert mesh and collection
        empty.instance_type = "NONE"
        if not owner.is_editable(mesh):
            return
        for modifier in modifiers.modifiers_made(mesh, _DIGEST):
            modifiers.use_group(modifier, _group(collection))
            modifiers.set_inputs(modifier, {"Collection": collection})
        for name in ("hide_render", "hide_viewport"):
            drive_unless_changed(
                (mesh, name, -1), name, "hidden", {"hidden": Variable(empty, name)}
            )

    def mute(self, empty: Object) -> None:
        empty.instance_type, mesh = "COLLECTION", _mesh_of(empty)
        if not (mesh and owner.is_editable(mesh)):
            return
        for modifier in modifiers.modifiers_made(mesh, _DIGEST):
            modifiers.set_inputs(modifier, {"Collection": None})
        if len(mesh.modifiers) < 2 and not edits.is_object_touched(mesh):
            for home in filter(owner.is_editable, mesh.users_collection):
                home.objects.unlink(mesh)

    def made(self, empty: Object) -> Iterable[bpy_struct]:
        return filter(None, [_mesh_of(empty)])
