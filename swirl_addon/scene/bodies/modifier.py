"""A body's modifier: which group it needs for one copy of an effect, and what its inputs hold."""

import math
import zlib
from typing import NamedTuple, cast

import bmesh
import numpy as np
from bpy.types import FCurve, FloatVectorAttribute, Mesh, NodesModifier, NodeTree, Object

from ...compiler.graph import Builder, Term
from ...compiler.linking import clamped
from ...model import history as past
from ...model.bodies import all_bodies
from ...model.bodies.base import OPEN_AIR, SHARES, Body, Shape
from ...model.keyframes import Integral, linear_keys
from ...model.parameters import OPENED, Role
from ...model.srgb import Floats
from ...model.timeline import CLOCK
from .. import meshes, parts, quads
from ..animation import clock, fcurves, ramp_keys, ramp_state
from ..animation.drivers import Variable, variables_of
from ..animation.timelines import keyed_state
from ..component import Copy, Look
from ..nodes import modifiers
from ..state.owner import path_of
from . import keys, shapes, world

_MOST_PATH_SAMPLES = 8000


class Neighbors(NamedTuple):
    """The objects that one body of one copy reads."""

    surface: list[Object]
    collider: list[Object]
    contact: list[Object]
    followed: Object | None


def neighbors_of(copy: Copy, body: Body) -> Neighbors:
    obj, surface = copy.obj, keys.surface_of(copy.obj)
    clings = body.shape in (Shape.TRAILS, Shape.SHEETS, Shape.SURFACE)
    followed = parts.part_of(obj, body.follows) if body.follows else None
    return Neighbors(
        [surface] if surface and clings else [],
        keys.colliders_of(obj)[: keys.MOST_OBJECTS] if body.floor_key else [],
        keys.contacts_of(obj)[: keys.MOST_OBJECTS] if body.needs_contact else [],
        None if followed is None or parts.OFF_KEY in followed else followed,
    )


def _has_path(copy: Copy, body: Body) -> bool:
    return body.shape in (Shape.TRAILS, Shape.SHEETS) and keys.PATH_KEY in copy.obj


def has_typed_floor(look: Look, body: Body) -> bool:
    found = keys.FOUND_FLOOR_KEY.on(look.owner)
    return found is not None and abs(look.values[body.floor_key] - found) > 1e-4


def _platform(copy: Copy, body: Body) -> Floats:
    """Gives the corners of the triangles that the body lands on. With a typed Floor Height there
    are none."""
    is_used = body.floor_key and not has_typed_floor(copy.look, body)
    return np.reshape(copy.obj.get(keys.PLATFORM_KEY, ()) if is_used else (), (-1, 3))


def shares_of(copy: Copy, body: Body) -> tuple[float, float]:
    """Gives how much of the body is built in a render, and in the viewport."""
    in_render, in_viewport = SHARES[copy.look.values.get("quality", "full")]
    if body.shape is Shape.SURFACE and keys.surface_of(copy.obj):
        return in_render, max(in_viewport, 0.25)  # Without it, the effect would leave its surface.
    return in_render, 0.0 if keys.CROWDED_KEY in copy.obj else in_viewport


def _slots(objects: list[Object]) -> int:
    """Rounds their number up, so that few groups serve every copy."""
    return 2 ** math.ceil(math.log2(len(objects))) if objects else 0


def group_of(copy: Copy, body: Body, had: NodesModifier | None) -> NodeTree:
    near, uniforms = neighbors_of(copy, body), copy.look.effect.uniforms
    taken = modifiers.taken_over(had) if had else []
    kept = (name for name in taken if name.startswith("u_") and name[2:] in uniforms)
    layout = shapes.Layout(
        bool(near.surface),
        _has_path(copy, body),
        len(_platform(copy, body)) > 0,
        _slots(near.collider),
        _slots(near.contact),
        tuple(kept),
    )
    return shapes.group_for(copy.look, body, layout)


def _animation(look: Look) -> list[FCurve]:
    """Gives the curves that the state at a piece's birth depends on."""
    keyed = fcurves.played(look.owner)
    keys = (look.effect.roles[role] for role in (Role.RADIUS, Role.STRENGTH))
    own = (keyed[key, 0] for key in keys if (key, 0) in keyed)
    return [*ramp_keys.beat_curves(look.owner), *own]


def _history(look: Look) -> list[Integral] | None:
    """Gives each part of a piece's state at birth, by nominal time. Gives None where that is the
    state now."""
    owner, effect = look.owner, look.effect
    if not (curves := _animation(look)):
        return None
    whole = fcurves.sample_frames(curves)
    frames = np.union1d(whole, (whole[1:] + whole[:-1]) / 2)
    times, firsts = np.unique(
        clock.nominal_times(owner, effect, look.scene, frames).round(5), return_index=True
    )
    if len(times) < 2:
        return None
    states = (effect.to_uniforms(*keyed_state(owner, effect, frame)) for frame in frames[firsts])
    columns = np.array([past.birth_state(effect, state) for state in states]).T
    return [Integral.through(linear_keys(times, column, 5e-4)) for column in columns]


def built_from(copy: Copy, body: Body) -> object:
    """Gives all that `group_of` and `feed` read, for use in a signature."""
    look, obj, timing, path = copy.look, copy.obj, None, None
    if body.lifetime and (curves := _animation(look)):
        keyed = {key for key, _ in fcurves.played(look.owner)}
        names = (look.effect.roles[Role.RADIUS], look.effect.roles[Role.STRENGTH], CLOCK)
        steady = [look.values[key] for key in names if key not in keyed]
        timing = [*map(fcurves.fingerprint, curves)], steady, ramp_state.curves_behind(look.owner)
    if _has_path(copy, body):
        is_keyed = (CLOCK, 0) in fcurves.played(look.owner)
        path = zlib.crc32(np.array(obj[keys.PATH_KEY]).tobytes()), is_keyed or look.values[CLOCK]
    rates = clock.keys_behind(look.owner, look.effect, look.scene) if timing or path else None
    sizes = body.mesh(look.values), all_bodies()[body.follows or body.id].mesh(look.values)
    measured = keys.ROOM_KEY in obj, keys.FLOOR_KEY in obj, keys.FOUND_FLOOR_KEY in look.owner
    mesh = quads.built_reach(obj, look.material), _uv_map(obj), meshes.tile_of(obj)
    platform = zlib.crc32(_platform(copy, body).tobytes())
    scene = neighbors_of(copy, body), shares_of(copy, body), measured, mesh, platform
    return obj, look.compiled_from, sizes, timing, path, rates, scene


def _uv_map(obj: Object) -> str:
    layer = meshes.render_uvs(obj.data)
    return layer.name if layer else ""


def _sampled_path(copy: Copy, part: Object) -> tuple[dict[str, Floats], float, float]:
    """Gives the part's axes at even steps of nominal time, the first time, and the step."""
    look, rows = copy.look, np.reshape(copy.obj[keys.PATH_KEY], (-1, 13))
    times = clock.nominal_times(look.owner, look.effect, look.scene, rows[:, 0])
    even = np.linspace(times[0], times[-1], min(2 * len(rows) - 1, _MOST_PATH_SAMPLES))
    axes = rows[:, 1:].reshape(-1, 3, 4) @ np.array(part.matrix_parent_inverse)
    tables = {}
    for name, column in zip(world.PATH_ATTRIBUTES, (3, 0, 1), strict=True):
        tables[name] = np.transpose([np.interp(even, times, row) for row in axes[..., column].T])
    return tables, float(even[0]), max(float(even[1] - even[0]), 1e-6)


def _write_tables(mesh: Mesh, tables: dict[str, Floats]) -> None:
    """Stores lists of vectors on the vertices of a part's own mesh. A short one repeats its end."""
    count = max(map(len, tables.values()))
    bmesh.new().to_mesh(mesh)  # `clear_geometry` would also drop the user's keys and drivers.
    mesh.vertices.add(count)
    for name, vectors in tables.items():
        padded = np.pad(vectors, ((0, count - len(vectors)), (0, 0)), mode="edge")
        attribute = mesh.attributes.get(name) or mesh.attributes.new(name, "FLOAT_VECTOR", "POINT")
        values = cast(FloatVectorAttribute, attribute).data
        values.foreach_set("vector", padded.astype(np.float32).ravel())


def _constants(copy: Copy, body: Body) -> dict[str, object]:
    look, near = copy.look, neighbors_of(copy, body)
    found: dict[str, object] = {
        "carrier": copy.obj,
        "effect": look.owner,
        "followed": near.followed,
        "uv_map": _uv_map(copy.obj),
        "platform_faces": len(_platform(copy, body)) / 3,
        "tile": (*meshes.tile_of(copy.obj), 0.0),
    }
    found["share"], found["viewport_share"] = shares_of(copy, body)
    found |= zip(("pieces", "points", "rows"), map(float, body.mesh(look.values)), strict=True)
    if body.follows:
        found["followed_points"] = float(all_bodies()[body.follows].mesh(look.values).along)
    for name in ("surface", "collider", "contact"):
        objects = getattr(near, name)
        for index, each in enumerate(world.object_inputs(name, _slots(objects))):
            found[each] = objects[index] if index < len(objects) else None
    return found


def feed(modifier: NodesModifier, copy: Copy, body: Body) -> None:
    """Sets and drives the modifier's inputs, but for those that the user has taken over."""
    look, obj = copy.look, copy.obj
    owner, effect, names = look.owner, look.effect, set(modifiers.input_names(modifier))
    constants = _constants(copy, body)
    modifiers.set_inputs(modifier, {name: constants[name] for name in names & constants.keys()})
    term, variables = Builder().term, clock.variables_of(owner, effect)
    variables |= {key: variables_of(owner, effect, key)[0] for key in effect.uniforms}
    variables |= {
        "quad_reach": Variable(owner, path_of(quads.REACH_KEY), 1.0),
        "room": Variable(obj, path_of(keys.ROOM_KEY), OPEN_AIR),
        "own_floor": Variable(obj, path_of(keys.LOWEST_KEY), 0.0),
        "found_floor": Variable(owner, path_of(keys.FOUND_FLOOR_KEY), 0.0),
        "blurs": Variable(None, "render.use_motion_blur"),
        "shutter": Variable(None, "render.motion_blur_shutter"),
    }

    def put(name: str, formulas: list[Term], through: list[Integral] | None = None) -> None:
        if name in names:
            names.remove(name)
            modifiers.drive_input(modifier, name, formulas, variables, through)

    def now(key: str) -> Term:
        return clamped(effect, key, term)

    time, pace = term(clock.TIME), clock.pace(owner, look.scene, term)
    built = quads.built_reach(obj, look.material)
    put("growth", [term("quad_reach") / built if built else time.build.number(1)])
    put("room", [term("room")])
    seconds = term("blurs") * term("shutter") * term("fps_base") / term("fps")
    put("shutter", [seconds * now(CLOCK) * term("scene_scale")])
    part, tables = modifier.id_data, dict[str, Floats]()
    if "path_now" in names and _has_path(copy, body):
        tables, start, step = _sampled_path(copy, part)
        put("path_now", [(time / pace - start) / step])
        put("path_seconds", [pace * step])
    if len(platform := _platform(copy, body)):
        tables[world.PLATFORM_ATTRIBUTE] = platform
    if tables:
        _write_tables(part.data, tables)
    if body.floor_key and keys.FLOOR_KEY in obj and keys.FOUND_FLOOR_KEY in owner:
        # Copies that share a look each have their own floor, until the user types a height.
        is_found = (term(body.floor_key) - term("found_floor")).apply("abs").apply("less", 1e-4)
        put(
            f"u_{body.floor_key}",
            [is_found.apply("select", term("own_floor"), term(body.floor_key))],
        )
    if body.lifetime:
        life, history = now(body.lifetime.key), _history(look)
        length = now("loop_length") * term("loop")
        put(f"u_{body.lifetime.clock}", [*past.clock(time, term(clock.ORIGIN), length, life)])
        state = [now(effect.roles[Role.RADIUS]), now(effect.roles[Role.STRENGTH]), now(OPENED)]
        for index, key in enumerate(past.HISTORY):
            then = [past.sample_time(time, life, index) / pace] * 3
            put(f"u_{key}", then if history else state, history)
    for key in effect.uniforms:
        if f"u_{key}" in names:
            components = variables_of(owner, effect, key)
            variables |= {f"part{index}": each for index, each in enumerate(components)}
            each_part = [term(f"part{index}") for index in range(len(components))]
            put(f"u_{key}", each_part if len(components) > 1 else [now(key)])
