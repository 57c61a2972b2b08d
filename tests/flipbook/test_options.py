"""No option is ignored in silence: each changes a bake's files, or a message names it."""

import json
from dataclasses import fields

import bpy
import numpy as np
import pytest

from support.flipbooks import listing
from support.simulations import cube, material, stage
from swirl_addon import api
from swirl_addon.errors import SwirlError
from swirl_addon.flipbook.encode import write_image
from swirl_addon.flipbook.settings import Settings
from swirl_addon.operators.bake import last_results

# A value of each option that is not its default. What it needs beside it follows.
CHANGES = {
    "name": "other",
    "size": 20,
    "loop": None,  # the opposite of what the source does by itself
    "palette": "#000 #f80",
    "frames": 3,
    "columns": 1,
    "duration": 0.3,
    "frame_start": 3,
    "frame_end": 6,
    "ramp": "open",
    "clips": (True, {"frames": 8}),
    "backdrop": "camera",
    "samples": 2,
    "exposure": -2,
    "tonemap": "aces",
    "bloom": 1.5,
    "padding": 3,
    "format": "tga",
    "alpha": "additive",
    "blend_space": "srgb",
    "maps": "gradient",
    "data_scale": (0.5, {"maps": "motion"}),
    "data_depth": ("16", {"maps": "motion"}),
    "sequence": True,
    "preview": True,
    "engine": "unreal",
    "backend": "gpu",
    "scenes": ("sprite", {"engine": "unreal"}),
    "view": "isometric",
    "directions": 2,
    "blend_loop": True,
    "alpha_from_brightness": True,
    "repeat": True,
    "shutter": 1,
    "tight": True,
    "power_of_two": True,
    "drop_alpha": True,
    "smallest": True,
    "compress": (True, {"engine": "godot", "scenes": "sprite"}),
    "budget": (0.03, {"size": 32}),
    "palette_size": 3,
    "dither": (0.0, {"palette": "#000 #fff"}),
}
# These are what decide whether an option has anything to act on.
SURROUNDINGS = {
    "alone": {},
    "in an EXR": {"format": "exr"},
    "in pixel art": {"palette": "#000 #f80 #80f #fff"},
    "in an additive sheet": {"alpha": "additive"},
    "played once": {"loop": False},
}
# Only these reach a source. The rest act on the cells, wherever those come from.
READ_BY_SOURCES = {"samples", "ramp", "repeat", "blend_loop", "alpha_from_brightness", "view"}
SHADER = "void mainImage(out vec4 c, in vec2 p) { c = vec4(1.5 * fract(p.xyx * p.y * 0.03 + 0.3 * iTime), 0.5); }"  # noqa: E501


def plain_portal():
    stage()
    return api.add_effect("classic_portal")


def shader_file(folder):
    (folder / "own.glsl").write_text(SHADER)
    return folder / "own.glsl"


def flat_effects():
    return [plain_portal()]


def objects():
    box = cube(home := stage(), color=(2, 1, 0.3))
    box.driver_add("location", 0).driver.expression = "frame * frame / 100"
    box.rotation_euler.y = 0.5
    bpy.context.scene.cycles.samples = 4
    cube(home, size=3).data.materials[0] = material("ShaderNodeBsdfTransparent")[0]
    return home


def footage(folder):
    y, x = np.indices((24, 48))
    for frame in range(1, 14):
        spot = np.exp(-((x - 16 - frame) ** 2 + (y - 12) ** 2) / 12)[..., None]
        write_image(folder / f"fire{frame:02}.png", np.uint8(spot * (255, 140, 30)))
    return folder / "fire01.png"


def sidecar(folder):
    return api.bake_flipbook("classic_portal", folder, frames=2, size=16, backend="cpu").files[-1]


SOURCES = {
    "preset": lambda _: "classic_portal",
    "preset with a body": lambda _: "spark_ring",
    "screen preset": lambda _: "swirl",
    "shader": shader_file,
    "effect": lambda _: plain_portal(),
    "flat effects": lambda _: flat_effects(),
    "objects": lambda _: objects(),
    "footage": footage,
    "sidecar": sidecar,
}


class Bakes:
    def __init__(self, source, folder, *told):
        """`told` names further entries of the sidecar that count as part of the result."""
        self._told = ("fps", "loop", "backend", *told)
        self._source, self._folder, self._done = source, folder, {}

    def outcome(self, options):
        """Gives the files, less what the sidecar only repeats of the options, and the messages."""
        if (key := repr(options)) not in self._done:
            self._done[key] = self._baked(options, self._folder / str(len(self._done)))
        return self._done[key]

    def _baked(self, options, folder):
        small = {"size": 18, "backend": "cpu"} | ({} if "budget" in options else {"frames": 2})
        try:
            result = api.bake_flipbook(self._source, folder, **small | options)
        except SwirlError as error:
            return None, str(error)
        files = listing(folder)
        swirl = json.loads(files.pop(result.files[-1].name))["meta"]["swirl"]
        played = {key: swirl[key] for key in self._told}
        return files | played, " ".join(result.warnings)

    def is_ignored(self, key, value, beside):
        usual, said = self.outcome(beside)
        if usual is None:
            return False
        files, messages = self.outcome(
            beside | {key: not usual["loop"] if key == "loop" else value}
        )
        if files is None:
            # An option's own value may name it, as in "Clips hold a loop of their own".
            words = (key, str(value), key.split("_")[0])
            assert any(word in messages.lower() for word in words), (key, messages)
            return False
        return files == usual and f"{key} does nothing" not in messages.replace(said, "")


def change_of(key):
    change = CHANGES[key]
    return change if isinstance(change, tuple) else (change, {})


def test_every_option_is_tried():
    assert set(CHANGES) == {field.name for field in fields(Settings)}


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        *(pytest.param(k, READ_BY_SOURCES, id=f"{k}, a few") for k in ("objects", "footage")),
        *(pytest.param(k, CHANGES, id=k, marks=pytest.mark.thorough) for k in SOURCES),
    ],
)
def test_no_source_ignores_an_option(scene, tmp_path, kind, keys):
    # An opaque picture has the same bytes in each kind of alpha, but a player blends it otherwise.
    bakes = Bakes(SOURCES[kind](tmp_path), tmp_path, "alpha", "blend_space")
    assert [key for key in sorted(keys) if bakes.is_ignored(key, *change_of(key))] == []


@pytest.mark.parametrize(
    "where", ["alone", *(pytest.param(k, marks=pytest.mark.thorough) for k in [*SURROUNDINGS][1:])]
)
def test_no_option_is_lost_among_the_others(scene, tmp_path, where):
    bakes, beside = Bakes("classic_portal", tmp_path), SURROUNDINGS[where]
    keys = [key for key in CHANGES if key not in (*beside, "backend", "engine", "clips", "budget")]
    # Pixel art has straight alpha that is blended in sRGB, so asking for that changes nothing.
    if where == "in pixel art":
        keys.remove("blend_space")
    assert [key for key in keys if bakes.is_ignored(key, change_of(key)[0], beside)] == []


def test_the_panel_leaves_out_what_is_idle_and_a_script_is_told(scene, tmp_path):
    saved = plain_portal().active_material.swirl_bake
    saved.quality, saved.dither, saved.directory = "phone", 0.1, str(tmp_path)
    small = {"frames": 1, "size": 8, "backend": "cpu"}
    assert bpy.ops.swirl.bake_flipbook(view="isometric", **small) == {"FINISHED"}
    assert last_results[saved.id_data.session_uid].warnings == []
    with pytest.raises(RuntimeError, match="scene's own number of samples: leave samples out"):
        bpy.ops.swirl.bake_flipbook(view="isometric", samples=8, **small)


def test_only_what_spins_reports_its_spin(scene, tmp_path):
    small = {"frames": 2, "size": 8, "backend": "cpu"}
    assert "spin" not in api.bake_flipbook(footage(tmp_path), tmp_path / "out", **small).summary
    assert "of an arm" in api.bake_flipbook("classic_portal", tmp_path / "out", **small).summary


@pytest.mark.parametrize("kind", ["objects", "footage"])
def test_what_is_no_effect_names_what_it_refuses(scene, tmp_path, kind):
    source = SOURCES[kind](tmp_path)
    for key, value in {"values": {"radius": 1}, "image": "any.png"}.items():
        with pytest.raises(SwirlError, match=f"leave {key} out"):
            api.plan_bake(source, **{key: value})
    with pytest.raises(SwirlError, match="A render or footage has no layers map: leave it out"):
        api.plan_bake(source, maps="layers")


def test_a_depth_map_that_no_scene_reads_is_named(scene, tmp_path):
    source = SOURCES["objects"](tmp_path)

    def is_named(**options):
        plan = api.plan_bake(source, maps="depth", frames=1, size=8, **options)
        return any("reads the depth map" in warning for warning in plan.source.warnings)

    assert is_named(engine="godot", scenes="2d")
    assert not is_named(engine="godot") and not is_named(engine="godot,unity", scenes="2d")
