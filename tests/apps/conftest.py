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
    """Gives a function that gives the window."""
    windows = []

    def fit_for_use():
        if windows and windows[0].is_worn:
            windows.pop().close()
        if not windows:
            windows.append(
                Window(tmp_path_factory.mktemp("window"), archive, backend=request.param)
            )
        return windows[0]

    yield fit_for_use
    for window in windows:
        window.close()


@pytest.fixture
def window(running_blender):
    """Fails the test if Blender prints a traceback or a draw fails."""
    window = running_blender()
    window.reset()
    window.forgive()
    window.allowed_messages = 0
    yield window
    printed = window.forgive()
    assert "Traceback" not in printed, printed
    assert printed.count("Swirl FX:") == window.allowed_messages, printed
