"""Tests in this folder need the applications from .ci/install-apps; run them with `-m apps`."""

from pathlib import Path

import pytest

from support.window import Window, build_zip


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.apps)


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    return build_zip(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="session", params=["opengl", "vulkan"])
def running_blender(request, tmp_path_factory, archive):
    window = Window(tmp_path_factory.mktemp("window"), archive, backend=request.param)
    yield window
    window.close()


@pytest.fixture
def window(running_blender):
    """Fails the test if Blender prints a traceback or a draw fails."""
    running_blender.reset()
    seen = len(running_blender.log)
    running_blender.allowed_messages = 0
    yield running_blender
    printed = running_blender.log[seen:]
    assert "Traceback" not in printed, printed
    assert printed.count("Swirl FX:") == running_blender.allowed_messages, printed
