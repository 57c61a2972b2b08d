"""An artist who does anything in any order. Runs in the bpy module and in a window alike."""

import random
from contextlib import suppress
from pathlib import Path

import bpy

PRESETS = ("portal", "dark_vortex", "black_hole", "swirl", "heat_haze", "dissolve")


class RandomEditor:
    def __init__(self, api, switch_on, switch_off, folder, seed):
        self.api, self._switch_on, self._switch_off = api, switch_on, switch_off
        self.folder, self.random = Path(folder), random.Random(seed)
        self.is_on, self.done = True, []
        self.library = str(self.folder / "library.blend")
        for preset in ("portal", "black_hole"):
            api.add_ramp(api.add_effect(preset), "open", 1, 20)
        bpy.ops.wm.save_as_mainfile(filepath=self.library, copy=True)
        bpy.ops.ed.undo_push()

    def step(self):
        anytime = ["duplicate", "rename", "delete", "delete", "undo", "redo", "save", "load"]
        anytime += ["append", "link", "switch_scene", "scrub"]
        needs_add_on = ["add", "add", "edit", "edit", "ramp", "bake", "disable"]
        name = self.random.choice(anytime + (needs_add_on if self.is_on else ["enable"] * 5))
        self.done.append(name)
        objects = list(bpy.context.view_layer.objects)
        obj = self.random.choice(objects) if objects else None
        if obj or name not in ("duplicate", "rename", "delete", "edit", "ramp", "bake"):
            getattr(self, name)(obj)
        # Loading a file empties the context.
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
            if name not in ("undo", "redo"):
                bpy.ops.ed.undo_push()
            bpy.context.view_layer.update()

    def _unless_linked(self, call, *arguments, **options):
        """Refusing linked data is right; any other error is not."""
        try:
            call(*arguments, **options)
        except self.api.SwirlError as error:
            assert "linked from another file" in str(error), error

    def add(self, _):
        bpy.ops.swirl.add_effect(preset=self.random.choice(PRESETS))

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
        if self.random.random() < 0.5:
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
        options = {"frames": 2, "size": 8, "samples": 1, "backend": "cpu"}
        self.api.bake_flipbook(obj, self.folder / "baked", **options)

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
