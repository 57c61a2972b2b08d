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
# These use nothing of Blender's that differs between versions, or only what other tests do too.
_ANY_VERSION = re.compile(
    r"tests/(model|compiler|export|test_(docs|layers|cli)|operators/test_presets"
    r"|flipbook/test_(bake_output|bake_timing|maps|sizes|pipelines)"
    r"|effects/test_(any_parameters|black_hole|distortion|portal|swirl))|.*eevee",
    re.IGNORECASE,
)
# EEVEE takes long on a software driver, so each version runs one test of each of its routes.
_EACH_VERSION = (
    "exit[EEVEE-here]",
    "eevee_agrees_with_the_bake",
    "is_not_repeated[True",
    "eevee-0]",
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
        if _ANY_VERSION.match(item.nodeid) and not any(k in item.name for k in _EACH_VERSION):
            item.add_marker(pytest.mark.any_version)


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
