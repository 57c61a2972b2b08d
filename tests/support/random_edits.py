"""An artist who does anything in any order. Runs in the bpy module and in a window alike."""

import random
import re
from contextlib import suppress
from pathlib import Path

import bpy

PRESETS = ("portal", "dark_vortex", "black_hole", "swirl", "heat_haze", "dissolve")
NEEDS_OBJECT = (
    *("duplicate", "rename", "delete", "delete", "join", "transform", "apply_transform"),
    *("instance", "driver", "edit", "edit", "ramp", "bake", "movie"),
)
NEEDS_ADD_ON = ("add", "add", "add", "edit", "edit", "ramp", "bake", "movie", "disable")
CHANGES_USERS_DATA = ("undo", "redo", "load", "move_node", "join", "apply_transform")
ANYTIME = (
    *(name for name in NEEDS_OBJECT if name not in NEEDS_ADD_ON),
    *("undo", "redo", "save", "load", "append", "link", "switch_scene", "scrub"),
    *("view_layer", "marker", "move_node", "group_node"),
)


def trees_of(scene):
    if hasattr(scene, "compositor_effects"):
        return [entry.node_group for entry in scene.compositor_effects]
    tree = scene.compositing_node_group if bpy.app.version >= (5, 0) else scene.node_tree
    return [tree] if tree else []


def users_data():
    found = {mesh.session_uid: [v.co[:] for v in mesh.vertices] for mesh in bpy.data.meshes}
    for scene in bpy.data.scenes:
        for node in (node for tree in trees_of(scene) for node in tree.nodes):
            if node.label != "Swirl FX" and "swirl_made" not in node:
                found[scene.session_uid, node.name] = node.location[:], node.mute
    return found


def group_node(node):
    """As Ctrl+G does."""
    tree, group = node.id_data, bpy.data.node_groups.new("My Look", "CompositorNodeTree")
    inner, outer = group.nodes.new("CompositorNodeGroup"), tree.nodes.new("CompositorNodeGroup")
    inner.node_tree = node.node_tree
    group.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    for socket in node.inputs:
        group.interface.new_socket(socket.name, socket_type=socket.bl_idname)
    outer.node_tree, entry = group, group.nodes.new("NodeGroupInput")
    group.links.new(inner.outputs[0], group.nodes.new("NodeGroupOutput").inputs[0])
    for index, socket in enumerate(node.inputs):
        group.links.new(entry.outputs[index], inner.inputs[index])
        for link in socket.links:
            tree.links.new(link.from_socket, outer.inputs[index])
    for link in node.outputs[0].links:
        tree.links.new(outer.outputs[0], link.to_socket)
    tree.nodes.remove(node)


class RandomEditor:
    def __init__(self, api, switch_on, switch_off, folder, seed, footage=None):
        self.api, self._switch_on, self._switch_off = api, switch_on, switch_off
        self.folder, self.random = Path(folder), random.Random(seed)
        self.is_on, self.done, self.footage = True, [], footage
        self.library = str(self.folder / "library.blend")
        for preset in ("portal", "black_hole"):
            api.add_ramp(api.add_effect(preset), "open", 1, 20)
        bpy.ops.wm.save_as_mainfile(filepath=self.library, copy=True)
        bpy.ops.ed.undo_push()

    def step(self):
        """Fails if anything but the action itself changes the user's own data."""
        choices = [*ANYTIME, *(NEEDS_ADD_ON if self.is_on else ["enable"] * 8)]
        name = self.random.choice(choices)
        objects = [obj for obj in bpy.context.view_layer.objects if obj and obj.type != "CAMERA"]
        name = "delete" if len(objects) > 12 else name
        self.done.append(name)
        obj, before = self.random.choice(objects) if objects else None, users_data()
        if obj or name not in NEEDS_OBJECT:
            getattr(self, name)(obj)
        before = users_data() if name in CHANGES_USERS_DATA else before
        # Loading a file empties the context.
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
            if name not in ("undo", "redo"):
                bpy.ops.ed.undo_push()
            bpy.context.view_layer.update()
        after = users_data()
        changed = [key for key in before.keys() & after.keys() if before[key] != after[key]]
        assert not changed, (name, changed)

    def _unless_linked(self, call, *arguments, **options):
        """Refusing linked data, or an object with no effect, is right; any other error is not."""
        try:
            call(*arguments, **options)
        except self.api.SwirlError as error:
            assert re.search("linked from another file|no Swirl FX effect", str(error)), error

    def add(self, _):
        self._unless_linked(self.api.add_effect, self.random.choice(PRESETS))

    def duplicate(self, obj):
        if self.is_on and self.random.random() < 0.5:
            self._unless_linked(self.api.duplicate_effect, obj)
        else:
            bpy.context.scene.collection.objects.link(obj.copy())

    def rename(self, obj):
        block = self.random.choice([obj, obj.active_material or obj])
        if not block.library:
            block.name = self.random.choice(['a "quoted" name', "渦/..", "Portal", "x" * 70])

    def delete(self, obj):
        if self.random.random() < 0.7 or obj.name not in bpy.context.scene.collection.objects:
            bpy.data.objects.remove(obj)
        else:
            bpy.context.scene.collection.objects.unlink(obj)

    def edit(self, obj):
        options = {"loop": self.random.random() < 0.5, "seed": self.random.randrange(3)}
        self._unless_linked(self.api.set_values, obj, radius=self.random.uniform(0, 1.5), **options)

    def ramp(self, obj):
        shape = self.random.choice(["open", "close", "pulse"])
        self._unless_linked(self.api.add_ramp, obj, shape, 5, 30)

    def bake(self, obj):
        options = {"frames": 2, "size": 8, "samples": 1, "backend": "cpu", "name": "sheet"}

        def bake_effect():
            self.api.get_values(obj)  # refuses other objects, which would take a slow render
            self.api.bake_flipbook(obj, self.folder / "baked", **options)

        self._unless_linked(bake_effect)

    def scrub(self, _):
        bpy.context.scene.frame_set(self.random.randint(1, 40))

    def undo(self, _):
        if bpy.ops.ed.undo.poll():
            bpy.ops.ed.undo()

    def redo(self, _):
        if bpy.ops.ed.redo.poll():
            bpy.ops.ed.redo()

    def save(self, _):
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "work.blend"))

    def load(self, _):
        if (self.folder / "work.blend").exists():
            bpy.ops.wm.open_mainfile(filepath=str(self.folder / "work.blend"), load_ui=False)

    def append(self, _, link=False):
        with bpy.data.libraries.load(self.library, link=link) as (there, here):
            here.objects = [self.random.choice(there.objects)]
        with suppress(RuntimeError):  # linked before, and in this scene already
            bpy.context.scene.collection.objects.link(here.objects[0])

    def link(self, obj):
        self.append(obj, link=True)

    def switch_scene(self, _):
        if len(bpy.data.scenes) < 3:
            bpy.context.scene.copy() if self.random.random() < 0.5 else bpy.data.scenes.new("Other")
        bpy.context.window_manager.windows[0].scene = self.random.choice(bpy.data.scenes)

    def disable(self, _):
        self._switch_off()
        self.is_on = False

    def enable(self, _):
        self._switch_on()
        self.is_on = True

    def _on_own_mesh(self, operator, *objects):
        if objects[0].type == "MESH" and not (objects[0].library or objects[0].data.library):
            objects[0].data = objects[0].data.copy()
            chosen = {"active_object": objects[0], "selected_editable_objects": objects}
            with bpy.context.temp_override(object=objects[0], **chosen):
                operator()

    def join(self, obj):
        bpy.ops.mesh.primitive_cube_add(size=0.5, location=(2, 1, 0))
        self._on_own_mesh(bpy.ops.object.join, obj, bpy.context.view_layer.objects.active)

    def transform(self, obj):
        if not obj.library:
            obj.location.x, obj.scale.x = self.random.uniform(-1, 1), self.random.uniform(0.5, 2)
            if self.random.random() < 0.5:
                obj.keyframe_insert("scale", frame=self.random.randint(1, 40))

    def apply_transform(self, obj):
        self._on_own_mesh(bpy.ops.object.transform_apply, obj)

    def instance(self, obj):
        empty = bpy.data.objects.new("Instance", None)
        empty.instance_type, empty.location.z = "COLLECTION", self.random.uniform(-1, 1)
        empty.instance_collection = bpy.data.collections.new("Group")
        empty.instance_collection.objects.link(obj)
        bpy.context.scene.collection.objects.link(empty)

    def driver(self, obj):
        owner = obj.active_material or obj
        if "radius" in owner and not owner.library:
            owner.driver_add('["radius"]').driver.expression = "0.5+frame/30"

    def movie(self, obj):
        if self.footage:
            self._unless_linked(
                self.api.set_image, obj, self.footage, start=self.random.randint(1, 9)
            )

    def view_layer(self, _):
        if len(layers := bpy.context.scene.view_layers) < 2:
            layers.new("Second")

    def marker(self, _):
        scene = bpy.context.scene
        if len(scene.timeline_markers) > 2:
            scene.timeline_markers.clear()
        camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        camera.location, camera.rotation_euler.x = (self.random.uniform(-1, 1), -7, 0), 1.57
        scene.collection.objects.link(camera)
        scene.timeline_markers.new("Cut", frame=self.random.randint(1, 40)).camera = camera

    def move_node(self, _):
        for tree in trees_of(bpy.context.scene):
            self.random.choice(tree.nodes).location.y += 50
            if len(tree.nodes) < 6:
                tree.nodes.new("CompositorNodeInvert")

    def group_node(self, _):
        for tree in trees_of(bpy.context.scene):
            for node in [node for node in tree.nodes if node.label == "Swirl FX"]:
                group_node(node)

    def leftovers(self):
        """What remains of the add-on's data once every object is gone and the file is purged."""
        if not self.is_on:
            self.enable(None)
        bpy.data.batch_remove(list(bpy.data.objects))
        self.save(None)
        bpy.data.orphans_purge(do_recursive=True)
        images = [image for image in bpy.data.images if image.source != "VIEWER"]
        kinds = (bpy.data.materials, images, bpy.data.meshes, bpy.data.actions)
        groups = [group for group in bpy.data.node_groups if "swirl_format" in group]
        return [block.name for kind in (*kinds, groups) for block in kind]
