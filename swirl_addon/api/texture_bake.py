"""Bake to Texture: a user's shader as a packed sheet that any render plays."""

import math
import tempfile
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image, Material, Scene

from ..errors import SwirlError
from ..flipbook.cells import CellRenderer, LoadedEffect
from ..flipbook.encode import write_image
from ..flipbook.plan import Plan
from ..flipbook.settings import Backdrop, Settings
from ..flipbook.sheets import Grid
from ..flipbook.sources.effect_plan import bake_plan_for
from ..model.bodies import without_bodies
from ..model.parameters import Role
from ..model.srgb import to_srgb
from ..render.backend import Texels, to_bytes
from ..render.devices import choose_backend
from ..scene import meshes, own_shaders, sync
from ..scene.animation.drivers import drive
from ..scene.compositor import cameras
from ..scene.state import color, images, substitutes
from ..scene.state.owner import (
    PREFIX,
    Owner,
    all_owners,
    materials_of,
    path_of,
    read,
    require_effect,
)

_MOST_PIXELS = 8192 * 4096
_SMALLEST = 16


def _aspect(owner: Owner, scene: Scene) -> float:
    if not isinstance(owner, Material):
        return cameras.frame_aspect(scene)
    carriers = (o for o in scene.objects if o.type == "MESH" and owner in materials_of(o))
    found = next((meshes.aspect_of(obj, obj.matrix_world) for obj in carriers), 1.0)
    return found if found > 0 and owner["keep_round"] else 1.0


def _plan(owner: Owner, scene: Scene, first: int, last: int, side: int) -> Plan:
    """Plans one cell for each frame, as large as the sheet has room for."""
    frames, aspect = last - first + 1, _aspect(owner, scene)
    if frames < 1:
        raise SwirlError(f"The end frame ({last}) must not come before the start frame ({first})")
    shape = min(aspect, 1.0), min(1 / aspect, 1.0)
    side = min(side, int(math.sqrt(_MOST_PIXELS / (frames * math.prod(shape)))))
    width, height = (max(round(side * share), _SMALLEST) for share in shape)
    options = {"name": "sheet", "size": (width, height), "frames": frames, "loop": False}
    options |= {"frame_start": first, "frame_end": last if frames > 1 else None, "padding": 0}
    options |= {"columns": max(round(math.sqrt(frames * height / width)), 1), "bloom": 0}
    effect = require_effect(owner)
    shows_image = Role.IMAGE in effect.roles and not effect.on_screen
    settings = Settings().updated(
        options | {"backdrop": Backdrop.IMAGE if shows_image else Backdrop.NONE}
    )
    surface_alone = without_bodies(read(owner, effect)[0])  # bodies stay meshes
    plan = bake_plan_for(owner, owner.name, scene, settings, surface_alone)
    # It is baked as it lies on its surface, whereas a flipbook would fit it to the cell.
    cells = tuple(plan.uniforms(index) | {"aspect": (aspect,)} for index in range(frames))
    return replace(plan, cells=cells)


def _packed(name: str, texels: Texels) -> Image:
    with tempfile.TemporaryDirectory() as folder:
        write_image(file := Path(folder, "sheet.png"), texels)
        image = bpy.data.images.load(str(file))
        image.colorspace_settings.is_data, image.alpha_mode = True, "CHANNEL_PACKED"
        image.pack()
    image.name = f"{name} Frames"
    image.filepath_raw = f"//textures/{bpy.path.clean_name(image.name)}.png"
    image.packed_files[0].filepath = image.filepath_raw
    return images.stamped(image, ["sheet"])


def _encoded(cells: list[Texels], grid: Grid, white: float) -> Generator[float, None, Texels]:
    sheet, (width, height) = np.zeros((*grid.size[::-1], 4), np.uint8), grid.cell
    for index, cell in enumerate(cells):
        left, top = grid.corner(index)
        pixels = cell[::-1].astype(np.float32)
        pixels[..., :3] = to_srgb(pixels[..., :3] / white)
        sheet[top : top + height, left : left + width] = to_bytes(pixels)
        yield 0.8 + 0.2 * index / len(cells)
    return sheet


def steps(
    owner: Owner, scene: Scene, first: int, last: int, side: int
) -> Generator[float, None, Image]:
    """Checks at once, and draws as it is stepped through. Nothing changes before the last step."""
    effect = require_effect(owner, editable=True)
    if not effect.custom:
        raise SwirlError(
            f"{effect.label} renders as it is: Bake to Texture is for your own shaders"
        )
    if effect.on_screen and effect.reads_frame:
        raise SwirlError(f"{effect.label} reads the frame, so no texture can stand in for it")
    plan = _plan(owner, scene, first, last, side)
    return _run(owner.session_uid, own_shaders.stamp_of(owner, effect), plan, first)


def _run(owner_id: int, stamp: str, plan: Plan, first: int) -> Generator[float, None, Image]:
    render, grid = CellRenderer(LoadedEffect(plan, choose_backend("auto"))), plan.grid
    cells = []
    for index in range(grid.frames):
        pixels = color.transform(np.nan_to_num(render.linear(index)), color.primaries())
        cells.append(np.clip(pixels, 0, 1e4).astype(np.float16))
        yield 0.8 * index / grid.frames
    white = max(1.0, *(float(cell[..., :3].max()) for cell in cells))
    sheet = yield from _encoded(cells, grid, white)
    # Found again, since an undo meanwhile replaces every data-block.
    owner = next((each for each, _ in all_owners() if each.session_uid == owner_id), None)
    if owner is None:
        raise SwirlError("The effect was deleted while it baked")
    image = _packed(owner.name, sheet)
    owner[substitutes.SHEET_KEY], owner[own_shaders.STAMP_KEY] = image, stamp
    owner[f"{PREFIX}sheet_grid"] = (float(grid.columns), float(grid.rows), white)
    owner[f"{PREFIX}sheet_edge"] = [0.5 / side for side in grid.cell]
    owner[cell := f"{PREFIX}sheet_cell"], count = 0.0, grid.frames
    drive(owner, path_of(cell), f"fmod(fmod(floor(frame+0.5)-({first}),{count})+{count},{count})")
    sync.update(owner)
    return image
