"""Reads a bake's maps and plays them back."""

import numpy as np

from support.pixels import read_image, to_linear, to_srgb
from swirl_addon.compiler.graph import function_of
from swirl_addon.compiler.targets.numpy_kernel import Kernel, evaluate
from swirl_addon.export.players import players_of
from swirl_addon.flipbook.run import Baked


def swirl_meta(result):
    return result.sidecar["meta"]["swirl"]


def sheet_of(result, name="color"):
    return read_image(result.sheet.with_name(swirl_meta(result)["maps"][name]["file"]))


def frames_of(result, name="color"):
    """A map's cells, found by dividing it evenly as a player does."""
    meta = swirl_meta(result)
    rows = np.split(sheet_of(result, name), meta["rows"])
    return np.array([c for row in rows for c in np.split(row, meta["columns"], 1)])[
        : meta["frames"]
    ]


def vectors_of(result, name="motion"):
    """In cells, right and up."""
    described = swirl_meta(result)["maps"][name]
    return 2 * (frames_of(result, name)[..., :2] - described["zero"]) * described["strength"]


def player(kind, plan, result, change=lambda name, sheet: sheet, **parameters):
    """Runs one of the exported players on the files. The function that it gives takes a frame
    number, and gives that moment over black, in sRGB."""
    baked = Baked(plan, result.sidecar, dict.fromkeys(plan.maps), result.sheet.parent)
    [shader] = (each for each in players_of(baked) if each.id == kind)
    textures = {}
    for name in (image.key for image in shader.images):
        sheet = change(name, sheet_of(result, name))[::-1]
        sheet = np.dstack([sheet, *[np.ones_like(sheet[..., 0])] * (4 - sheet.shape[2])])
        if name in ("color", "strip", "emission"):
            sheet[..., :3] = to_linear(sheet[..., :3])
        textures[name] = sheet
    kernel, state = Kernel(shader.program, plan.grid.cell), function_of("state", shader.state)
    given = {parameter.key: parameter.default for parameter in shader.parameters} | parameters
    given |= {"auto_play": (0,), "fx_time": (0,), "fx_modulate": (1,) * 4, "fx_gap": (-1, 0)}
    given |= {"fx_reads_srgb": (0,), "fx_writes_srgb": (0,)}

    def play(frame):
        uniforms = zip(state.outputs, evaluate(state, given | {"frame": (frame,)}), strict=True)
        return to_srgb(kernel({key[2:]: value for key, value in uniforms}, textures)[::-1, :, :3])

    return play


def listing(folder):
    """Every file under the folder, hidden ones too, with its bytes."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
