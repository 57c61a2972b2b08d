"""A bake destroys no bytes that it cannot show it wrote, and holds to the rules of Windows."""

import json
import ntpath
import os
import shutil
import stat
from pathlib import Path

import bpy
import numpy as np
import OpenImageIO as oiio
import pytest

from support.flipbooks import listing
from support.footage import write_flat
from support.pixels import read_image
from swirl_addon import api
from swirl_addon.cli import main
from swirl_addon.flipbook import output
from swirl_addon.flipbook.names import safe_stem

RELEASED = Path(__file__).parents[1] / "released"
SMALL = {"frames": 2, "size": 8, "samples": 1, "backend": "cpu"}
EVERYTHING = {"maps": "motion", "sequence": True, "preview": True, "palette_size": 3}
FILES = ["portal.png", "portal.json", "portal_motion.png", "portal_frames/portal_0001.png"]
FILES += ["portal_preview.webp", "portal_preview.gif"]


def bake(folder, **options):
    return api.bake_flipbook("portal", folder, **SMALL | options)


def retouch(file):
    """As an editor would, and with the file's date put back."""
    before = file.stat()
    if file.suffix == ".json":
        file.write_text(file.read_text().replace('"x": 0.5', '"x": 0.25', 1))
    elif file.suffix == ".png":
        pixels = np.round(read_image(file) * 255).astype(np.uint8)
        pixels[0, 0] ^= 1
        oiio.ImageBuf(pixels).write(str(file))
    else:
        file.write_bytes(file.read_bytes() + b"mine")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    return file.read_bytes()


def without_checksums(folder):
    """Makes the sidecar what releases 0.1 and 0.2 wrote."""
    data = json.loads((folder / "portal.json").read_text())
    del data["meta"]["swirl"]["checksums"]
    (folder / "portal.json").write_text(json.dumps(data, indent=1))


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("whose", ["a stranger's", "retouched"])
def test_a_file_in_the_way_is_named_and_only_overwrite_replaces_it(tmp_path, name, whose):
    file = tmp_path / name
    if whose == "retouched":
        bake(tmp_path, **EVERYTHING)
        retouch(file)
    else:
        file.parent.mkdir(exist_ok=True)
        file.write_text('{"level": "mine"}')
    before = listing(tmp_path)
    for allowed in (False, [tmp_path / "another.png"]):
        with pytest.raises(api.SwirlError, match=f"{name}, which someone else"):
            api.start_bake("portal", tmp_path, overwrite=allowed, **SMALL | EVERYTHING)
    assert listing(tmp_path) == before
    bake(tmp_path, overwrite=True, **EVERYTHING)
    assert file.read_bytes() != before[name]
    bake(tmp_path, exposure=1, **EVERYTHING)


def test_untouched_output_bakes_again_after_a_checkout(tmp_path):
    bake(tmp_path / "a", engine="godot,unity,unreal,web", **EVERYTHING)
    for name, content in listing(tmp_path / "a").items():
        (file := tmp_path / "b" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if b"\0" in content else content.replace(b"\n", b"\r\n"))
    result = bake(tmp_path / "b", frames=4, engine="godot,unity,unreal,web", **EVERYTHING)
    assert not result.kept and not list(tmp_path.rglob("*~"))


def test_a_retouched_file_that_is_no_longer_baked_stays(tmp_path):
    bake(tmp_path, maps="motion,layers")
    mine = retouch(tmp_path / "portal_motion.png")
    bake(tmp_path)
    assert sorted(listing(tmp_path)) == ["portal.json", "portal.png", "portal_motion.png"]
    assert (tmp_path / "portal_motion.png").read_bytes() == mine


@pytest.mark.parametrize("name", ["portal.png", "godot/portal_3d.gd"])
def test_an_edit_in_the_last_moment_of_a_bake_is_seen(tmp_path, name):
    shares = []
    bake(tmp_path, engine="godot", progress=shares.append)
    steps = api.start_bake("portal", tmp_path, engine="godot", **SMALL)
    for _ in shares:
        next(steps)
    mine = retouch(tmp_path / name)
    with pytest.raises(api.SwirlError if name == "portal.png" else StopIteration):
        next(steps)
    assert (tmp_path / name).read_bytes() == mine


def test_overwrite_never_replaces_what_the_bake_reads(tmp_path):
    picture = write_flat(tmp_path / "swirl.png", 9)
    with pytest.raises(api.SwirlError, match="which is in use"):
        api.bake_flipbook("swirl", tmp_path, image=picture, overwrite=True, **SMALL)


def test_a_released_sheet_is_known_by_its_encoding(tmp_path):
    for file in RELEASED.glob("ring-2*"):
        shutil.copy(file, tmp_path)
    sidecar, sheet = tmp_path / "ring-2-sheet.json", tmp_path / "ring-2-sheet.png"
    released, text = sheet.read_bytes(), sidecar.read_text()
    retouch(sheet)
    options = {"name": "ring-2-sheet", **SMALL}
    with pytest.raises(api.SwirlError, match=r"ring-2-sheet\.png, which someone else"):
        api.bake_flipbook(tmp_path / "ring-2.json", tmp_path, **options)
    sheet.write_bytes(released[:-12] + b"\0\0\0\4tEXtmine\0\0\0\0" + released[-12:])
    with pytest.raises(api.SwirlError, match="someone else"):
        api.bake_flipbook(tmp_path / "ring-2.json", tmp_path, **options)
    sheet.write_bytes(released)
    result = api.bake_flipbook(tmp_path / "ring-2.json", tmp_path, **options)
    assert sheet.read_bytes() != released and "ring-2-sheet.json~" in result.warnings[-1]
    assert [file.read_text() for file in tmp_path.glob("*~")] == [text]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"maps": "motion,gradient", "data_depth": "16", "sequence": True}, []),
        ({"smallest": True, "drop_alpha": True}, ["portal.png~"]),
        ({"format": "tga", "engine": "unreal"}, []),
        ({"format": "webp", "engine": "web"}, []),
        ({"format": "webp"}, ["portal.webp~"]),
    ],
)
def test_output_with_no_checksums_is_replaced_where_shown_and_else_kept(tmp_path, options, kept):
    bake(tmp_path, **options)
    without_checksums(tmp_path)
    bake(tmp_path, **options)
    assert not list(tmp_path.glob("*~")), "the same bake loses nothing"
    without_checksums(tmp_path)
    bake(tmp_path, exposure=-2, **options)
    assert sorted(file.name for file in tmp_path.glob("*~")) == ["portal.json~", *kept]


def test_every_command_stops_and_takes_overwrite(tmp_path, capsys):
    few = ["--out", str(tmp_path), "--frames", "2", "--size", "8", "--backend", "cpu"]
    pack = ["pack", str(tmp_path / "portal.json"), *few[:2]]
    baking = ["bake", "portal", "--maps", "gradient", *few]
    for command, name in ((baking, "portal.png"), (pack, "sheets_packed.png")):
        mine = write_flat(tmp_path / name, 9).read_bytes()
        assert main(command) == 2 and name in capsys.readouterr().err
        assert (tmp_path / name).read_bytes() == mine
        assert main([*command, "--overwrite"]) == main(command) == 0
        assert (tmp_path / name).read_bytes() != mine
    export, script = (
        ["export", "portal", "--engine", "godot", *few],
        tmp_path / "godot/portal_3d.gd",
    )
    main(export)
    mine = retouch(script)
    assert main([*export, "--overwrite"]) == 0 and script.read_bytes() != mine


def test_the_operators_stop_and_take_overwrite(scene, tmp_path):
    for preset in ("portal", "fire_ring"):
        saved = (obj := api.add_effect(preset)).active_material.swirl_bake
        saved.frames, saved.size, saved.backend = 2, (8, 8), "cpu"
        (tmp_path / f"{obj.name}.png").write_text("mine")
    with pytest.raises(RuntimeError, match=r"Fire Ring\.png, Portal\.png"):
        bpy.ops.swirl.bake_all(directory=str(tmp_path))
    with pytest.raises(RuntimeError, match=r"Fire Ring\.png"):
        bpy.ops.swirl.bake_flipbook(directory=str(tmp_path))
    bpy.ops.swirl.bake_flipbook(directory=str(tmp_path), overwrite=True)
    assert [content == b"mine" for _, content in sorted(listing(tmp_path).items())] == [0, 0, 1]
    bpy.ops.swirl.bake_all(directory=str(tmp_path), overwrite=True)
    assert b"mine" not in listing(tmp_path).values()


def hold_open(monkeypatch, file, times):
    """Windows refuses to move a file that a program has open, or to move another onto it."""
    rename, refusals = os.rename, iter(range(times))

    def refusing(source, target):
        if file in (Path(source), Path(target)) and next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        rename(source, target)

    monkeypatch.setattr(os, "rename", refusing)
    monkeypatch.setattr(output, "_PAUSES", (0, 0))


@pytest.mark.parametrize("name", ["portal.json", "portal_layers.png", "unreal/portal.png"])
def test_a_file_that_is_held_open_leaves_the_whole_bake_as_it_was(tmp_path, monkeypatch, name):
    bake(tmp_path, maps="layers", engine="unreal")
    without_checksums(tmp_path)
    before, options = listing(tmp_path), {"frames": 4, "engine": "unreal,web", "sequence": True}
    hold_open(monkeypatch, tmp_path / name, times=4)
    with pytest.raises(api.SwirlError, match=f"Cannot replace .*{name}: Access is denied"):
        bake(tmp_path, **options)
    assert listing(tmp_path) == before and not (tmp_path / "web").exists()
    assert bake(tmp_path, **options).sidecar["meta"]["swirl"]["frames"] == 4, "it waits a moment"


def test_files_are_staged_with_the_folders_own_permissions(tmp_path):
    """Python gives a folder of mode 0o700 an access list on Windows, which its files keep."""
    (tmp_path / "plain").mkdir()
    steps = api.start_bake("portal", tmp_path, **SMALL)
    next(steps)
    assert len({stat.S_IMODE(each.stat().st_mode) for each in tmp_path.iterdir()}) == 1
    assert len(list(tmp_path.iterdir())) == 2
    steps.close()


def test_a_drive_with_no_file_ids_still_tells_files_apart(tmp_path, monkeypatch):
    real = os.stat

    def without_id(*arguments, **options):
        found = real(*arguments, **options)
        return os.stat_result((found.st_mode, 0, *found[2:]))

    (preset := tmp_path / "gate.json").write_text("{}")
    monkeypatch.setattr(os, "stat", without_id)
    for _ in range(2):
        api.bake_flipbook(preset, tmp_path / "out", **SMALL)
    with pytest.raises(api.SwirlError, match="which is in use"):
        api.bake_flipbook(preset, tmp_path / "out/..", overwrite=True, **SMALL)


@pytest.mark.skipif(not hasattr(ntpath, "isreserved"), reason="Python 3.13 has the rule")
@pytest.mark.parametrize("name", ["nul .x", "CONIN$", "com¹", "LPT1.a", "aux", "ab:c", "end. "])
def test_no_name_is_reserved_on_windows(name):
    assert ntpath.isreserved(name) and not ntpath.isreserved(f"{safe_stem(name)}.png")
