"""Every component, with a user's edits on what it made, against every event.

Nothing here names a component. A shot for each is found by trying the effects and their switches,
or else made by the component's own `example`.
"""

import itertools
import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import ID, Modifier, Node, NodeTree, Object, Scene

from support.shots import select, update
from swirl_addon import api, compat
from swirl_addon.model.bodies import bodies_of
from swirl_addon.model.parameters import ParamType
from swirl_addon.model.presets import built_in
from swirl_addon.scene import changes, parts, sync
from swirl_addon.scene.animation.drivers import drivers_of
from swirl_addon.scene.animation.fcurves import all_curves
from swirl_addon.scene.component import ObjectComponent, Reader, components
from swirl_addon.scene.nodes.generated import nested
from swirl_addon.scene.state.owner import all_owners, is_editable, owner_of
from swirl_addon.scene.state.schema import Scope
from swirl_addon.scene.state.survey import is_users_scene

ENGINES = ("CYCLES", compat.EEVEE)
_tags = itertools.count(1)


def new_shot(engine):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene, shot = bpy.context.scene, bpy.data.collections.new("Shot")
    scene.render.engine, scene.frame_end = engine, 8
    scene.collection.children.link(shot)
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children["Shot"]
    bpy.ops.object.camera_add(location=(0, -7, 0), rotation=(math.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    bpy.data.scenes.new("Far")


def _named_objects():
    """What an example may use."""
    scene = bpy.context.scene
    bpy.ops.mesh.primitive_plane_add(location=(0, -2, 0))
    found = {"api": api, "prop": bpy.context.object}
    homes = {"target": bpy.context.collection, "distant_target": bpy.data.scenes["Far"].collection}
    for name, home in homes.items():
        found[name] = bpy.data.objects.new("Target", None)
        found[name].location.x, found[name]["is_target"] = 30, True
        home.objects.link(found[name])
    if bpy.app.version >= (5, 2):
        strips = scene.sequence_editor_create().strips
        found["strip"] = strips.new_effect("Plate", "COLOR", 1, 1, length=9)
    return found


def in_use(component):
    """Gives what the component has made for each data-block that wants it."""
    reader, found = Reader(bpy.context.scene), []
    for block in sync.blocks_by_uid().values():
        if isinstance(block, component.holders) and (block.users or isinstance(block, Scene)):
            subject = component.subject(block, reader)
            if subject is not None and component.is_wanted(subject):
                found.append(list(component.made(subject)))
    return found


def _switches(owner, effect):
    """Gives each way to change one switch, as a key and its other value."""
    for param in effect.params:
        if param.type is ParamType.BOOL and param.key.startswith("use_"):
            yield param.key, not owner[param.key]
        elif param.key == "coloring":
            yield param.key, int(not owner[param.key])
    for component in components():
        for key in component.keys:
            if key.value_type is bool and key.scope is Scope.LOOK and key in owner:
                yield key, not owner[key]


def _put(owner, key, value):
    """As the panel does it."""
    owner[key] = value
    owner.update_tag()


def _plainest(presets):
    return min(presets, key=lambda preset: len(bodies_of(preset.values)))


def _presets_to_try():
    """Gives each effect's plainest preset, which is the quickest, and then its first."""
    for effect in dict.fromkeys(preset.effect for preset in built_in().values()):
        presets = [preset for preset in built_in().values() if preset.effect == effect]
        yield (plainest := _plainest(presets))
        if presets[0] is not plainest:
            yield presets[0]


@cache
def recipes(names):
    """Finds the engine, the preset and the switch that make each of those components wanted."""
    found, waiting = {}, [each for each in components() if each.name in names]
    for component, engine in itertools.product([c for c in waiting if c.example], ENGINES):
        if component.name not in found:
            new_shot(engine)
            exec(component.example, _named_objects())
            if in_use(component):
                found[component.name] = engine, None, None
    waiting = [component for component in waiting if not component.example]
    for preset in _presets_to_try():
        if not waiting:
            break
        new_shot(ENGINES[0])
        owner = owner_of(api.add_effect(preset))
        for change in (None, *_switches(owner, preset.effect)):
            if change:
                before, owner[change[0]] = owner[change[0]], change[1]
            for component in [each for each in waiting if in_use(each)]:
                found[component.name] = ENGINES[0], preset.id, change
                waiting.remove(component)
            if change:
                owner[change[0]] = before
    return found


def add_example(component, recipe):
    _, preset, change = recipe
    if preset is None:
        exec(component.example, _named_objects())
        return
    owner = owner_of(api.add_effect(preset))
    if change:
        _put(owner, *change)


def saved(file):
    """Saves the file, and gives a function that opens it."""
    bpy.ops.wm.save_as_mainfile(filepath=str(file), compress=False)
    return lambda: bpy.ops.wm.open_mainfile(filepath=str(file), load_ui=False)


def settle():
    """Lets the handlers run, and then the timer that follows a pause."""
    update()
    sync.run_deferred_updates()
    update()


# ---- The user's edits.


def _tree_of(thing):
    return thing if isinstance(thing, NodeTree) else getattr(thing, "node_tree", None)


def _free_number(node):
    sockets = (s for s in node.inputs if s.type == "VALUE" and s.enabled and not s.is_linked)
    return next(sockets, None)


def edit(thing):
    """Gives it a key, a custom property, a move, and an extra node or modifier, as far as it can
    take them."""
    tag = next(_tags)
    if isinstance(thing, Modifier):
        thing.name = f"Mine {tag}"
        thing.keyframe_insert("show_render", frame=tag % 50)
        return
    if "mine" in thing:
        return
    thing["mine"] = tag
    if isinstance(thing, Object):
        thing.delta_location.z = 0.25
        if not drivers_of(thing) or parts.KIND_KEY in thing:
            thing.location.x += 0.125
        thing.keyframe_insert("delta_scale", frame=tag % 50)
        if thing.type == "MESH":
            thing.modifiers.new(f"Extra {tag}", "WELD")
    elif isinstance(thing, Node):
        thing.location.y += 300
        if socket := _free_number(thing):
            socket.driver_remove("default_value")
            socket.default_value = 0.625
            socket.keyframe_insert("default_value", frame=tag % 50)
        if thing.outputs:
            extra = thing.id_data.nodes.new("NodeReroute")
            extra.name = f"Extra {tag}"
            thing.id_data.links.new(thing.outputs[0], extra.inputs[0])
    elif (tree := _tree_of(thing)) and not isinstance(thing, Scene | bpy.types.Light):
        tree.nodes.new("ShaderNodeValue").name = f"Extra {tag}"
    elif isinstance(thing, Scene):
        thing.render.filter_size = 0.75
    else:
        thing.keyframe_insert('["mine"]', frame=tag % 50)
    thing.id_data.update_tag()


def _keyed(thing):
    """Names what its keys really animate."""
    found = []
    start = "" if isinstance(thing, ID) else thing.path_from_id()
    for curve in all_curves(thing.id_data):
        path = curve.data_path
        is_own = path.startswith(start) if start else not path.startswith(("modifiers", "nodes"))
        if is_own:
            holder, _, name = path.removeprefix(start).rpartition(".")
            is_node = isinstance(thing, Node)
            found.append(thing.id_data.path_resolve(start + holder).name if is_node else name)
    return sorted(found)


def edits_on(thing):
    """Gives the edits that it shows, or None if it was not edited."""
    if isinstance(thing, Modifier):
        return (thing.name, *_keyed(thing)) if thing.name.startswith("Mine") else None
    if "mine" not in thing:
        return None
    tag = thing["mine"]
    found = [tag, *_keyed(thing)]
    if isinstance(thing, Object):
        found += [round(thing.delta_location.z, 4), f"Extra {tag}" in thing.modifiers]
        found += [round(thing.location.x, 4)] if parts.KIND_KEY in thing else []
    elif isinstance(thing, Node):
        readers = [link.to_node.name for socket in thing.outputs for link in socket.links]
        found += [round(thing.location.y), f"Extra {tag}" in readers]
        found += [s.name for s in thing.inputs if s.type == "VALUE" and s.default_value == 0.625]
    elif isinstance(thing, Scene):
        found.append(thing.render.filter_size)
    elif tree := _tree_of(thing):
        found.append(f"Extra {tag}" in tree.nodes)
    return tuple(found)


def _blocks():
    data = bpy.data
    kinds = (data.objects, data.materials, data.node_groups, data.lights, data.meshes, data.scenes)
    for block in itertools.chain(*kinds, data.images, data.cameras):
        if block.users or isinstance(block, Scene):
            yield block
            if tree := getattr(block, "node_tree", None):
                yield tree


def things_in_file():
    for block in _blocks():
        yield block
        yield from getattr(block, "modifiers", ())
        is_generated = "swirl_digest" in block and "mine" not in block
        yield from block.nodes if isinstance(block, NodeTree) and not is_generated else ()


def edits_in_file():
    return set(filter(None, map(edits_on, things_in_file())))


def edit_all(chosen):
    """Edits all that these components have made. Gives those edits for each subject of each."""
    subjects = {component: in_use(component) for component in chosen}
    for thing in dict.fromkeys(itertools.chain(*itertools.chain(*subjects.values()))):
        edit(thing)
    found = {key: [set(map(edits_on, made)) for made in each] for key, each in subjects.items()}
    settle()
    return found


def assert_in_use(component, edits):
    """Each copy of an effect has the edits. What follows the user's other objects may be new."""
    shown = [set(map(edits_on, made)) for made in in_use(component)]
    assert all(any(wanted <= each for each in shown) for wanted in edits), (edits, shown)
    if not isinstance(component, ObjectComponent):
        assert all(any(wanted <= each for wanted in edits) for each in shown), (edits, shown)


def state_of_file():
    """Sums up all that a sync can change."""
    found = {}
    for block in _blocks():
        summary = block.id_properties_ensure().to_dict()
        summary["drivers"] = [(c.data_path, c.driver.expression) for c in drivers_of(block)]
        if isinstance(block, NodeTree) and "swirl_seal" not in block:
            summary["nodes"] = [(node.name, node.mute, _tree_of(node)) for node in block.nodes]
            summary["links"] = [(k.from_node.name, k.to_node.name) for k in block.links]
        elif isinstance(block, Object):
            summary["place"] = block.parent, block.users_collection, block.modifiers[:]
        found |= {(repr(block), block.session_uid, key): repr(v) for key, v in summary.items()}
    return found


def _differing(before, after):
    """Gives the entries that only one of them has."""
    old, new = (set(str(each).split(", ")) for each in (before, after))
    return old - new, new - old


def assert_settled():
    """A second sync, of the whole file, finds nothing to do."""
    before = state_of_file()
    sync.update_all()
    after = state_of_file()
    changed = [key for key in {*before, *after} if before.get(key) != after.get(key)]
    assert not changed, [(key, *_differing(before.get(key), after.get(key))) for key in changed[:4]]


# ---- Events. Each stops wherever the edits must exist, and by its end has given the effects back.


class Step(NamedTuple):
    folder: Path
    # This picks what the event acts on, from a list of all that it could.
    some: Callable[[list], list] = list


def _own_effects():
    return [(owner, effect) for owner, effect in all_owners() if owner.users and is_editable(owner)]


def _effect_objects():
    return [obj for obj in bpy.context.view_layer.objects if owner_of(obj) and is_editable(obj)]


def _look_at_each_scene():
    """Blender reports an edit only when it evaluates a scene that the edit is in."""
    for scene in [each for each in bpy.data.scenes if is_users_scene(each)]:
        scene.view_layers[0].update()


def off_and_on(step):
    had = []
    for owner, effect in _own_effects():
        keys = [key for key, other in _switches(owner, effect) if not other]
        had += [
            (owner, key, owner[key]) for key in (*keys, "destination", "outline") if key in owner
        ]
    had = step.some(had)
    for owner, key, value in had:
        _put(owner, key, type(value)(0))
    _look_at_each_scene()
    yield
    for owner, key, value in had:
        _put(owner, key, value)
    _look_at_each_scene()
    yield


def undo(step):
    bpy.ops.ed.undo_push()
    bpy.data.batch_remove([o for o in bpy.data.objects if is_editable(o) and o.type != "CAMERA"])
    settle()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    yield


def _duplicate(objects, linked):
    if objects:
        select(*objects)
        bpy.ops.object.duplicate(linked=linked)


def shift_d(step):
    _duplicate(step.some(_effect_objects()), linked=False)
    yield


def alt_d(step):
    _duplicate(step.some(_effect_objects()), linked=True)
    yield


def shift_d_of_everything(step):
    objects = bpy.context.view_layer.objects
    _duplicate([obj for obj in objects if is_editable(obj) and not obj.hide_select], linked=False)
    yield


def duplicate_effect(step):
    for obj in step.some(_effect_objects()):
        api.duplicate_effect(obj)
    yield


def full_copy(step):
    bpy.ops.scene.new(type="FULL_COPY")
    yield


def linked_copy(step):
    bpy.ops.scene.new(type="LINK_COPY")
    yield


def _borrowed(folder, link):
    """Brings in the shot's collection from a copy of this very file."""
    file = str(folder / f"library {next(_tags)}.blend")
    bpy.ops.wm.save_as_mainfile(filepath=file, copy=True, compress=False)
    with bpy.data.libraries.load(file, link=link) as (there, here):
        here.collections = there.collections[:1]
    return here.collections[0]


def append(step):
    bpy.context.scene.collection.children.link(_borrowed(step.folder, link=False))
    yield


def link(step):
    bpy.context.scene.collection.children.link(_borrowed(step.folder, link=True))
    yield


def override(step):
    scene, layer = bpy.context.scene, bpy.context.view_layer
    _borrowed(step.folder, link=True).override_hierarchy_create(
        scene, layer, do_fully_editable=True
    )
    yield


def instance(step):
    empty = bpy.data.objects.new("Instance", None)
    empty.instance_type, empty.instance_collection = "COLLECTION", bpy.data.collections[0]
    bpy.context.scene.collection.objects.link(empty)
    yield


def rename(step):
    objects = bpy.context.scene.objects
    owners = filter(None, map(owner_of, objects))
    for block in filter(is_editable, {*objects, *owners, *bpy.data.collections}):
        block.name = f'渦 "{next(_tags)}"'
    # Signatures hold names. No edit need report a new one, so a save or a render catches up.
    sync.update_all()
    yield


def change_of_preset(step):
    had = [(owner, effect, api.get_values(owner)) for owner, effect in step.some(_own_effects())]
    for owner, effect, _ in had:
        others = [preset for preset in built_in().values() if preset.effect.shader == effect.shader]
        if others:
            api.switch_preset(owner, _plainest(reversed(others)))
    yield
    for owner, _, values in had:
        api.set_values(owner, **values)
    yield


def change_of_engine(step):
    render = bpy.context.scene.render
    had, render.engine = render.engine, ENGINES[render.engine == ENGINES[0]]
    yield
    render.engine = had
    yield


def deleting_its_target(step):
    """As the Delete key does, which leaves an object in the file while anything points at it."""
    targets = [obj for obj in bpy.data.objects if "is_target" in obj and is_editable(obj)]
    homes = [(obj, home) for obj in targets for home in obj.users_collection if is_editable(home)]
    for obj, home in homes:
        home.objects.unlink(obj)
    yield
    for obj, home in homes:
        home.objects.link(obj)
    yield


def save_and_load(step):
    saved(step.folder / "saved.blend")()
    yield


def upgrade(step):
    """As if a release with other tables, other GLSL and other components had saved the file."""
    for block in filter(is_editable, sync.blocks_by_uid().values()):
        for name, checksum in list(block.get(sync.BUILT_KEY, {}).items()):
            block[sync.BUILT_KEY][name] = checksum if checksum == "muted" else "earlier"
        if "swirl_digest" in block:
            block["swirl_digest"] += " earlier"
    groups = [each for each in bpy.data.node_groups if "swirl_digest" in each and is_editable(each)]
    changed = step.some(groups)
    for group in groups:
        if any(each in changed for each in nested(group)):
            group["swirl_digest"] += " earlier"
    sync.forget()
    changes.after_import()
    yield


COPIES = (
    *(shift_d, alt_d, shift_d_of_everything, duplicate_effect, full_copy, linked_copy),
    *(append, link, override, instance),
)
EVENTS = (
    *COPIES,
    *(off_and_on, undo, rename, change_of_preset, change_of_engine, deleting_its_target),
    *(save_and_load, upgrade),
)


def _with_window(halves):
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        return next(halves, "ended") != "ended"


def cross(event, step, edits):
    """Runs the event. The edits must outlast it, and the file must be settled after each half."""
    halves = event(step)
    while _with_window(halves):
        settle()
        lost = edits - edits_in_file()
        assert not lost, lost
        assert_settled()
