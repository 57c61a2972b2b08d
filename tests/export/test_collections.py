"""The timing, places and sizes that a game object is given. The engines play it in tests/apps."""

import json
import re

import bpy
import numpy as np
import pytest

from support import spell
from support.engines import ODD_NAME
from swirl_addon import api, cli
from swirl_addon.export.takes import rotations_of

WEB = {"engine": "web", "name": "fx"}


def timeline_in(folder, source="layers"):
    """What the three.js module holds, which is the same for every engine."""
    block = (folder / "web/fx.js").read_text().partition("export const sources")[2]
    lines = block.partition(f"  {source}: {{\n")[2].partition("\n  },")[0]
    return {key: json.loads(text) for key, text in re.findall(r"^    (\w+): (.*),$", lines, re.M)}


def exported(source, folder, **options):
    api.export_live(source, folder, **WEB | options)
    return timeline_in(folder, "layers" if isinstance(source, bpy.types.Collection) else "live")


def at(timeline, track, seconds):
    return track[min(round(seconds / timeline["step"]), len(track) - 1)]


def collection_of(*objects):
    collection = bpy.data.collections.new("fx")
    bpy.context.scene.collection.children.link(collection)
    for obj in objects:
        collection.objects.link(obj)
    return collection


def test_a_spell_keeps_its_beats_keys_places_and_visibility(scene, tmp_path):
    collection = spell.build()
    scene.frame_set(7)
    before = set(bpy.data.user_map())
    found = exported(collection, tmp_path)
    assert set(bpy.data.user_map()) == before and scene.frame_current == 7
    assert (found["hold"], found["release"]) == pytest.approx((35 / 20, 51 / 20))
    assert not found["isStill"] and not found["loops"]
    layers = {layer["name"]: layer for layer in found["layers"]}
    vortex, ring, wave = (layers[name] for name in ("Vortex", "Ring", "Wave"))
    material = collection.objects["Vortex"].active_material
    for frame in (25, 44, 58, 62):
        scene.frame_set(frame)
        seconds, (x, y, z) = (frame - 1) / 20, collection.objects["Vortex"].location
        ramps = [material[f"swirl_{key}_ramp"] for key in ("strength", "radius")]
        assert at(found, vortex["tracks"]["ramps"], seconds)[:2] == pytest.approx(ramps, abs=0.01)
        assert at(found, vortex["tracks"]["position"], seconds) == pytest.approx(
            (x, z, -y), abs=1e-4
        )
        [speed], [lead] = (
            at(found, vortex["parameters"][k], seconds) for k in ("spin", "object_spin_lead")
        )
        assert speed * seconds + lead == pytest.approx(material["swirl_spin_phase"][0], abs=1e-3)
    assert at(found, ring["parameters"]["radius"], 43 / 20) == pytest.approx([0.8])
    assert [at(found, ring["tracks"]["ramps"], frame / 20)[0] for frame in (56, 57)] == [1, 0]
    assert (vortex["pace"], wave["pace"]) == (1, 0)
    assert [part["kind"] for part in vortex["parts"]] == ["live_relief_2", "mist_2", "strands_2"]


def test_a_single_effect_keeps_its_collapse_and_size_and_stands_at_its_origin(scene, tmp_path):
    portal = api.add_effect("classic_portal", size=6)
    portal.location, portal.rotation_euler, portal.scale.x = (4, 5, 6), (0.3, 0.2, 1), 4.5
    api.add_ramp(portal, "open", 11, 23)
    api.add_ramp(portal, "collapse", 40, 48)
    found = exported(portal, tmp_path)
    seconds = found["settings"]["openSeconds"], found["settings"]["closeSeconds"]
    assert seconds == pytest.approx((1 / 2, 1 / 3), abs=1e-4) and found["curves"] is None
    [layer] = found["layers"]
    assert max(row[0] for row in layer["tracks"]["ramps"]) > 10
    place = [layer["tracks"][key] for key in ("position", "rotation", "scale")]
    assert place == [[[0, 0, 0]], [[0, 0, 0, 1]], [[4.5, 3, 3]]]
    assert layer["parameters"]["aspect"] == [[1.5]]


def test_what_has_no_keys_opens_and_closes_along_its_curves_and_a_pulse_loops(scene, tmp_path):
    portal = api.add_effect("classic_portal")
    found = exported(portal, tmp_path)
    assert (found["hold"], found["duration"], len(found["curves"])) == (2, 3.5, 2)
    api.add_ramp(portal, "pulse", 1, 25)
    found = exported(portal, tmp_path)
    assert (found["hold"], found["release"], found["loops"]) == (2, 3, True)


def test_a_mesh_of_the_users_and_instances_come_along(scene, tmp_path):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=8, ring_count=4, radius=2, location=(1, 0, 0))
    ball = bpy.context.object
    api.apply_preset("classic_portal", [ball])
    instance = bpy.data.objects.new("Instance", None)
    instance.instance_type, instance.instance_collection = "COLLECTION", collection_of(ball)
    instance.location.z = 5
    found = exported(collection_of(ball, instance), tmp_path)
    assert [layer["name"] for layer in found["layers"]] == ["Sphere", "Sphere 2"]
    for layer, height in zip(found["layers"], (0, 5), strict=True):
        [position], [(*axis, w)], [scale] = (
            layer["tracks"][k] for k in ("position", "rotation", "scale")
        )
        places = np.reshape(layer["mesh"][0], (-1, 3)) * scale
        places += 2 * np.cross(axis, np.cross(axis, places) + w * places)
        assert np.linalg.norm(places + position - (1, height, 0), axis=1) == pytest.approx(
            2, abs=0.01
        )


def test_rotations_survive_any_turn():
    from mathutils import Euler

    turns = [
        Euler(angles)
        for angles in [(np.pi, 0, 0), *np.random.default_rng(1).uniform(-4, 4, (20, 3))]
    ]
    found = rotations_of(np.array([turn.to_matrix().to_4x4() for turn in turns]))
    expected = np.roll([turn.to_quaternion() for turn in turns], -1, axis=1)
    assert np.abs((found * expected).sum(axis=1)) == pytest.approx(1, abs=1e-5)


def test_a_layer_may_be_a_sheet_and_exporting_again_keeps_the_users_edits(scene, tmp_path):
    first, second = (api.add_effect("classic_portal") for _ in range(2))
    first.name, second.name = "A", "B"
    collection = collection_of(first, second)
    options = {"engine": "godot", "scenes": "3d", "frames": 4, "size": 8, "backend": "cpu"}
    api.export_live(collection, tmp_path, sheets=["B"], **options)
    folder = tmp_path / "godot"
    assert (folder / "fx_layer_B.png").is_file() and not (folder / "fx_layer_A.png").exists()
    edited = folder / "fx_3d.tscn", folder / "fx_layer_A_live_3d_material.tres"
    for file in edited:
        file.write_text(file.read_text() + "metadata/mine = 1\n")
    api.add_ramp(first, "open", 1, 13)
    with pytest.warns(UserWarning, match="Left as you edited"):
        api.export_live(collection, tmp_path, **options)
    assert all("mine" in file.read_text() for file in edited)
    assert '"hold": 0.5' in (folder / "fx_3d_layers.tres").read_text()
    assert not (folder / "fx_layer_B.png").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sheets": ["Nothing"]}, "layer"),
        ({"engine": "unreal"}, "godot, unity and web"),
        ({"clips": True}, "own keys"),
        ({"values": {"spin": 1}}, "as it is in the scene"),
    ],
)
def test_what_cannot_be_exported_is_refused_and_writes_nothing(scene, tmp_path, options, message):
    with pytest.raises(api.SwirlError, match="no Swirl FX effect"):
        api.export_live(collection_of(), tmp_path, **WEB)
    with pytest.raises(api.SwirlError, match=message):
        api.export_live(collection_of(api.add_effect("classic_portal")), tmp_path, **WEB | options)
    assert not list(tmp_path.iterdir())


def test_the_button_and_the_command_export_a_collection(scene, tmp_path, capsys):
    bpy.ops.mesh.primitive_cube_add()
    collection = collection_of(bpy.context.object, portal := api.add_effect("classic_portal"))
    portal.name = ODD_NAME
    bpy.ops.swirl.export_collection(directory=str(tmp_path / "a"), collection=collection.name)
    bpy.ops.wm.save_as_mainfile(filepath=str(file := tmp_path / "shot.blend"), copy=True)
    words = [
        "export",
        str(file),
        "--collection",
        "fx",
        "--engine",
        "godot",
        "--out",
        str(tmp_path / "b"),
    ]
    assert cli.main(words) == 0
    assert "swirl: warning: Only effects are exported" in capsys.readouterr().err
    first, second = ((tmp_path / each / "godot/fx_3d_layers.tres").read_text() for each in "ab")
    assert first == second


def test_a_bake_for_a_phone_declares_no_depth_and_unity_keeps_alpha_and_its_names(scene, tmp_path):
    (file := tmp_path / "mine.glsl").write_text(
        "uniform vec2 scaleBias;\nuniform float sinTime;\n"
        "void mainImage(out vec4 c, in vec2 p) { c = vec4(p / scaleBias, sinTime, 0.5); }"
    )
    options = {"frames": 2, "size": 8, "backend": "cpu", "format": "exr", "compress": True}
    api.bake_flipbook(str(file), tmp_path, engine="godot,unity", **options)
    assert "#define SOFT_FADE 0" in (tmp_path / "godot/mine_flipbook_3d.gdshader").read_text()
    assert "textureCompression: 0" in (tmp_path / "unity/mine.exr.meta").read_text()
    names = re.findall(r'(_\w+) \("', (tmp_path / "unity/mine_live.shader").read_text())
    assert {"_ScaleBiasValue", "_SinTimeValue"} <= set(names)


def test_a_unity_project_gets_the_shared_scripts_once(scene, tmp_path):
    for name in ("a", "b", "a"):
        api.export_live("classic_portal", tmp_path / "Assets" / name, engine="unity", name=name)
    assert [file.parts[-3] for file in tmp_path.rglob("SwirlEffect.cs")] == ["a"]
    guids = [re.search(r"guid: (\w+)", file.read_text())[1] for file in tmp_path.rglob("*.meta")]
    assert len(guids) == len(set(guids))
