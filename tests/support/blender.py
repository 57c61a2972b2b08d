"""The fixtures and hooks of a test run that has Blender."""

import os
import re
import subprocess
import sys

import bpy
import pytest

import swirl_addon
from swirl_addon import compat

compat.expose_bundled_modules()
# A test of each thing that differs between versions: nodes, drivers, the compositor, images and the
# gpu module. EEVEE takes long on a software driver, so it has one for each of its routes.
_EACH_VERSION = re.compile(
    r"test_(released|extension|agreement|time|compositor|users_compositor|pull_in|footage)\.py"
    r"|test_(destinations|going_through|traced_hole|staged|images|duplicates)\.py"
    r"|test_(users_meshes|animated_renders|beats)\.py.*(farm|every_frame|still|gltf)"
    r"|test_plates\.py.*(on_a_farm|lights_the_floor|mask|holdout|ACES|joins|a_movie)"
    r"|a_floor_has_no_seam|are_saved_on_a_farm|plain_map_uv|place_each_alike|footage_plays"
    r"|values_keys_curves_and_wiring|the_default_is_a_loop|agrees_with_the_bake\[portal"
)
_IN_EEVEE = ("exit[EEVEE-here]", "is_not_repeated[True", "eevee-0]")
# These are slow, and repeat another test in EEVEE or on another Blender's file.
_REPEATS = re.compile(
    r"at_the_exit\[EEVEE-another|(odd_exits|a_farm_follows_both|a_fly_through_has)\w*\[EEVEE"
    r"|old_files_render_the_same\w*\[4\.5"
)


@pytest.fixture(scope="session", autouse=True)
def addon(tmp_path_factory):
    os.environ["BLENDER_USER_EXTENSIONS"] = str(tmp_path_factory.mktemp("extensions"))
    swirl_addon.register()
    yield
    swirl_addon.unregister()


@pytest.fixture
def scene():
    """An empty file."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        is_slow = "eevee" in item.name.lower() and not any(part in item.name for part in _IN_EEVEE)
        if _EACH_VERSION.search(item.nodeid) and not is_slow:
            item.add_marker(pytest.mark.each_version)
        if _REPEATS.search(item.name):
            item.add_marker(pytest.mark.thorough)


def pytest_sessionfinish(session, exitstatus):
    session.config.exit_status = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """The bpy module can hang or crash while it shuts down, so skip that."""
    if hasattr(config, "exit_status"):
        sys.stdout.flush()
        os._exit(config.exit_status)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """On Mesa's software Vulkan, EEVEE crashes with a Depth pass, add-on or not. Blender falls back
    to OpenGL when it finds no Vulkan driver, so such a test runs in a process that has none."""
    no_vulkan = dict.fromkeys(("VK_DRIVER_FILES", "VK_ICD_FILENAMES"), os.devnull)
    prefers_vulkan = bpy.app.version >= (5, 3) and not no_vulkan.items() <= os.environ.items()
    if not (prefers_vulkan and pyfuncitem.get_closest_marker("opengl")):
        return None
    command = [sys.executable, "-m", "pytest", "-q", pyfuncitem.nodeid]
    subprocess.run(command, cwd=pyfuncitem.config.rootpath, env=os.environ | no_vulkan, check=True)
    return True
