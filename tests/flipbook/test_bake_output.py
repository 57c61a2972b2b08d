"""Bad input, and the folder after a bake that is stopped."""

import errno
import json
import os
import resource
import signal
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from support.flipbooks import listing
from support.studio import ROOT
from swirl_addon import api
from swirl_addon.api import SwirlError
from swirl_addon.compiler.linking import link
from swirl_addon.model.presets import built_in
from swirl_addon.render.devices import choose_backend

SMALL = {"frames": 4, "size": 32}
EVERYTHING = {"maps": "motion,layers", "sequence": True, "preview": True, **SMALL}


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("portl", {}, "Unknown preset 'portl': did you mean 'portal'"),
        ("missing.json", {}, "missing.json: No such file"),
        ("classic_portal", {"values": {"armz": 3}}, "'armz': did you mean 'arms'"),
        ("classic_portal", {"values": {"contrast": 7}}, "contrast must be from 0.5 to 6"),
        ("classic_portal", {"frame": 3}, "bake option 'frame'"),
        ("classic_portal", {"frames": 0}, "frames must be from 1 to 4096"),
        ("classic_portal", {"frames": 4097}, "frames must be from 1 to 4096"),
        ("classic_portal", {"size": 16385}, "size must be from 1 to 16384"),
        ("classic_portal", {"size": 2049}, "past the limit of 16384"),
        ("classic_portal", {"size": 4096, "frames": 5, "columns": 5}, "20480x4096"),
        ("classic_portal", {"size": "big"}, "size must be like"),
        ("classic_portal", {"duration": float("nan")}, "duration must be from"),
        ("classic_portal", {"padding": 128}, "leaves nothing"),
        ("classic_portal", {"frame_start": 9, "frame_end": 3}, "must come after"),
        ("classic_portal", {"image": "missing.png"}, "missing.png does not exist"),
        ("classic_portal", {"image": __file__}, "damaged|cannot be opened"),
        ("classic_portal", {"name": ".."}, "cannot be used as a file name"),
        ("classic_portal", {"name": "é" * 100}, "longer than"),
        ("classic_portal", {"name": "\udcff"}, "cannot be used as a file name"),
        ("classic_portal", {"maps": "color,moton"}, "did you mean 'motion'"),
        ("swirl", {"maps": "layers"}, "Swirl has no layers map"),
        ("classic_portal", {"engine": "cryengine"}, "Unknown engine"),
        ("classic_portal", {"engine": "web", "format": "exr"}, "Browsers cannot load EXR"),
        ("classic_portal", {"ramp": "shut"}, "Unknown ramp"),
        ("classic_portal", {"clips": True, "frames": 7}, "at least 8 frames"),
        ("classic_portal", {"clips": True, "loop": True}, "loop of their own"),
        ("classic_portal", {"data_scale": 2}, "data_scale must be from"),
        ("classic_portal", {"backdrop": "picture"}, "takes no backdrop"),
        ("swirl", {"backdrop": "camera"}, "no camera"),
    ],
)
def test_bad_input_is_refused_in_one_line_before_any_large_allocation(
    tmp_path, source, options, cause
):
    tracemalloc.start()
    try:
        with pytest.raises(SwirlError, match=cause) as refusal:
            api.bake_flipbook(source, tmp_path / "out", **options)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()
    assert "\n" not in str(refusal.value)
    assert not (tmp_path / "out").exists()


def test_a_frame_too_large_for_the_gpu_gets_one_message():
    program = link(built_in()["classic_portal"].effect, api.plan_bake("classic_portal").options)
    with pytest.raises(SwirlError, match="no room for a 99999x99999 px frame"):
        choose_backend("gpu").render_pass(program, (99999, 99999))


@pytest.mark.parametrize(
    "options",
    [
        {"size": 1, "frames": 1},
        {"size": "4000x3", "frames": 2, "loop": False},
        {"duration": 0.01},
        {"frames": 8, "clips": True, "values": {"time_scale": 0, "radius": 0.2}},
    ],
)
def test_settings_at_their_limits_bake(tmp_path, options):
    result = api.bake_flipbook("classic_portal", tmp_path, **EVERYTHING | options)
    json.dumps(result.sidecar, allow_nan=False)
    assert all(file.stat().st_size for file in result.files)


def test_a_missing_folder_with_any_letters_is_made(tmp_path):
    result = api.bake_flipbook("classic_portal", tmp_path / "новая папка/渦", **SMALL)
    assert result.sheet == tmp_path / "новая папка/渦/classic_portal.png"
    assert result.sheet.stat().st_size > 1000


def test_a_folder_that_cannot_be_used_gets_one_message(tmp_path, scene):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "taken/classic_portal.json").mkdir(parents=True)
    for folder, cause in (
        (tmp_path / "file", "it is a file"),
        (tmp_path / "file/below", "Not a directory"),
        (tmp_path / "taken", "a folder has that name"),
        (tmp_path / ("x" * 300), "too long"),
        ("//sheets", "not saved yet"),
        ("", "Choose a folder"),
    ):
        with pytest.raises(SwirlError, match=cause):
            api.bake_flipbook("classic_portal", folder, **SMALL)
    assert listing(tmp_path) == {"file": b"mine"}


def test_a_read_only_folder_is_refused_before_any_drawing(tmp_path):
    steps = api.start_bake("classic_portal", tmp_path, **SMALL)
    tmp_path.chmod(0o555)
    user = os.geteuid()
    os.seteuid(user or 65534)  # nothing is read-only to root
    try:
        with pytest.raises(SwirlError, match=r"Cannot write to the folder .*Permission denied"):
            next(steps)
    finally:
        os.seteuid(user)
        tmp_path.chmod(0o755)


@pytest.mark.parametrize("name", ["../../up", "/abs", 'a "b"\\c', "渦 ü", "NUL", "%04d<UDIM>"])
def test_no_name_leaves_the_folder(tmp_path, name):
    result = api.bake_flipbook("classic_portal", tmp_path / "a/b", name=name, **EVERYTHING)
    written = {tmp_path / file for file in listing(tmp_path)}
    assert written == set(result.files)
    assert all(tmp_path / "a/b" in file.resolve().parents for file in written)
    assert (tmp_path / "a/b" / result.sidecar["meta"]["image"]).is_file()


def test_80_frames_then_60_leaves_60_and_other_files_alone(tmp_path):
    api.bake_flipbook("classic_portal", tmp_path, frames=80, size=8, sequence=True)
    mine = ["notes.txt", "classic_portal_0500.png", "other_0070.png"]
    for name in mine:
        (tmp_path / "classic_portal_frames" / name).write_text("mine")
    api.bake_flipbook("classic_portal", tmp_path, frames=60, size=8, sequence=True)
    frames = {f"classic_portal_{index:04}.png" for index in range(60)}
    assert set(listing(tmp_path / "classic_portal_frames")) == frames | set(mine)


@pytest.fixture
def previous(tmp_path):
    api.bake_flipbook("galaxy", tmp_path, name="classic_portal", **EVERYTHING)
    return listing(tmp_path)


def test_progress_rises_to_the_end_and_cancel_at_any_step_changes_nothing(tmp_path, previous):
    options = {**EVERYTHING, "frames": 2}
    shares = []
    api.bake_flipbook("classic_portal", tmp_path / "whole", progress=shares.append, **options)
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == pytest.approx((0, 1))
    before = listing(tmp_path)
    for count in (*range(1, len(shares), 7), len(shares)):
        steps = api.start_bake("classic_portal", tmp_path, **options)
        for _ in range(count):
            next(steps)
        steps.close()
        assert listing(tmp_path) == before
        assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("file_format", ["png", "tga", "exr"])
def test_a_disk_that_fills_at_any_point_leaves_the_previous_files(tmp_path, previous, file_format):
    """A limit on the size of files fails a write as a full disk does."""
    options = {"frames": 4, "size": 96, "format": file_format}
    size = api.bake_flipbook("classic_portal", tmp_path / "whole", **options).sheet.stat().st_size
    before, limits = listing(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    for room in (0, size // 2, size - 1):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            with pytest.raises(SwirlError, match=os.strerror(errno.EFBIG)):
                api.bake_flipbook("classic_portal", tmp_path, **options)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert listing(tmp_path) == before


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_bake_leaves_the_previous_files(tmp_path, previous, how):
    arguments = [
        "bake",
        "classic_portal",
        "--out",
        tmp_path,
        "--frames",
        "1024",
        "--backend",
        "cpu",
    ]
    command = [sys.executable, "-m", "swirl_addon", *arguments]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        while not any(file.stat().st_size for file in tmp_path.glob(".swirl-*/*")):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.02)
        process.send_signal(how)
        printed = process.stderr.read()
    left = listing(tmp_path)
    assert {name: data for name, data in left.items() if name[0] != "."} == previous
    if how == signal.SIGTERM:
        assert (left, printed, process.returncode) == (previous, "swirl: stopped\n", 130)
    api.bake_flipbook("classic_portal", tmp_path, **SMALL)
    assert not list(Path(tmp_path).glob(".*"))
