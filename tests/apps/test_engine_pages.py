"""The snippets of the manual's engine pages, run as written. Unity's is in test_unity.py."""

import shlex
import shutil
import subprocess

import numpy as np
import pytest

from support.browser import NODE_MODULES, picture_of, report_of
from support.engines import snippets
from support.level import play_level
from swirl_addon import cli


def run_command(page, folder):
    (command,) = snippets(page, "sh")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert cli.main(shlex.split(command)[1:]) == 0
    return folder / "baked" / page.removesuffix(".md")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return run_command("web.md", tmp_path_factory.mktemp("site"))


@pytest.mark.parametrize(
    ("page", "file"),
    [
        ("godot.md", "portal_3d.tscn"),
        ("unity.md", "Swirl_portal.prefab"),
        ("unreal.md", "portal_import.py"),
    ],
)
def test_the_command_writes_what_the_page_names(tmp_path, page, file):
    assert (run_command(page, tmp_path) / file).is_file()


@pytest.mark.parametrize("snippet", snippets("web.md", "js"), ids=["pixi", "phaser", "three"])
def test_a_web_snippet_plays_the_portal(site, snippet):
    (site / "snippet.js").write_text(snippet)
    report = report_of(site, "web_snippet.html")
    assert not report["complaints"], "\n".join(report["complaints"])
    first, soon, later = map(picture_of, report["pictures"])
    assert later[100:200, 150:250, 2].mean() > 0.4 and later[:, :40].max() < 0.05
    # On a busy machine, two of the moments may be just one loop apart.
    assert max(np.abs(each - first).max() for each in (soon, later)) > 0.1


def test_the_type_declarations_fit_the_snippet_and_catch_a_mistake(site, tmp_path):
    shutil.copy(site / "portal.d.ts", tmp_path)
    (tmp_path / "node_modules").symlink_to(NODE_MODULES)
    mistake = "// @ts-expect-error\nportal.timeScale = 'fast';\nportal.clone().close();\n"
    (tmp_path / "game.ts").write_text(snippets("web.md", "js")[-1] + mistake)
    options = shlex.split("--strict --noEmit --target es2022 --module preserve --types three")
    command = [NODE_MODULES / ".bin/tsc", *options, "game.ts"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def test_a_trigger_opens_a_portal_in_a_level_and_another_carries_the_player(tmp_path):
    seen = play_level(tmp_path)
    assert (seen["closed"], seen["open"], seen["left"]) == (0, [1, 2], 0)
    assert seen["carried"] < 1e-3
    closed, opened = seen["level"]
    red = (opened - closed)[..., 0]
    assert np.count_nonzero(red[100:330, 320:560] > 0.4) > 1500
    assert red[350:, 380:500].mean() > 0.05, "its light falls on the floor"
