from importlib.util import find_spec

import pytest

pytest.register_assert_rewrite("support")
pytest_plugins = ["support.blender"] if find_spec("bpy") else []
