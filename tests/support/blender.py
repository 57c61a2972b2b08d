"""The fixtures and hooks of a test run that has Blender."""

import os
import subprocess
import sys

import bpy
import pytest

import swirl_addon
from support import tiers
from swirl_addon import compat

compat.expose_bundled_modules()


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
    tiers.mark(items)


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
