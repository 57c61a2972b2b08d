"""The design's shape. It also runs in a Python that has no Blender."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import swirl_addon
from support.pixels import read_image
from swirl_addon.export import export
from swirl_addon.flipbook.guard import Guard
from swirl_addon.flipbook.plan import BakeSource, make_plan
from swirl_addon.flipbook.result import run_to_end
from swirl_addon.flipbook.run import bake_steps
from swirl_addon.flipbook.settings import Engine, Settings
from swirl_addon.model.presets import built_in
from swirl_addon.render.backend import NumpyBackend

PACKAGE = Path(swirl_addon.__file__).parent
# Each may import only those before it.
LAYERS = (
    *("errors", "shaders", "glsl", "model", "compiler", "compat", "render", "flipbook", "export"),
    *("cache", "activity", "scene.state", "scene.animation", "scene.meshes", "scene.nodes"),
    *("scene.compositor", "scene", "components", "sets", "viewport", "api", "events"),
    *("operators", "panels", "cli"),
    *("registration", "__init__", "__main__"),
)
BLENDER_FREE = ("errors", "shaders", "glsl", "model", "compiler", "flipbook", "export")
SOURCES = "flipbook.sources."  # it reads the scene, so it lies in that layer
FILES = {".".join(f.relative_to(PACKAGE).with_suffix("").parts): f for f in PACKAGE.rglob("*.py")}


def imports_of(module):
    """Not those that only a type checker reads."""
    tree = ast.parse(FILES[module].read_text("utf-8"))
    tree.body = [node for node in tree.body if not ast.unparse(node).startswith("if TYPE_CHECKING")]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = [*module.split(".")[: -node.level], *filter(None, [node.module])]
            for alias in node.names:
                names = (".".join([*base, alias.name]), ".".join(base))
                yield next(n for name in names for n in (name, f"{name}.__init__") if n in FILES)


def layer_of(module):
    if module.startswith(SOURCES):
        return LAYERS.index("components")
    return next(index for index, name in enumerate(LAYERS) if f"{module}.".startswith(f"{name}."))


@pytest.mark.parametrize("module", FILES)
def test_imports_point_one_way(module):
    assert [other for other in imports_of(module) if layer_of(other) > layer_of(module)] == []


def test_there_is_no_import_circle():
    TopologicalSorter({module: set(imports_of(module)) for module in FILES}).prepare()


def test_all_glsl_is_under_shaders():
    code = re.compile(r"\b(?:vec[234]|float|void) \w+\([^)]*\) *\{")
    outside = (
        f
        for f in PACKAGE.rglob("*.*")
        if "shaders" not in f.parts and f.suffix not in (".pyc", ".jpg", ".cs")
    )
    assert [file for file in outside if code.search(file.read_text("utf-8"))] == []


def test_the_core_needs_no_blender():
    modules = [m.removesuffix(".__init__") for m in FILES if m.startswith(BLENDER_FREE)]
    modules = [m for m in modules if not f"{m}.".startswith(SOURCES)]
    script = "import sys; sys.modules.update(bpy=None, gpu=None, mathutils=None)\n"
    script += "\n".join(f"import swirl_addon.{module}" for module in modules)
    subprocess.run([sys.executable, "-c", script], cwd=PACKAGE.parent, check=True)


def test_the_core_alone_bakes_and_exports(tmp_path):
    settings = Settings().updated(
        {"frames": 4, "size": 16, "maps": "motion,layers", "engine": list(Engine)}
    )
    plan = make_plan(BakeSource("gate", built_in()["portal"].timeline()), settings)
    result = run_to_end(
        bake_steps(plan, Guard(tmp_path, plan.name), lambda _: NumpyBackend(), export)
    )
    assert read_image(result.sheet).std() > 0.1
    assert all((tmp_path / engine / "gate.png").is_file() for engine in Engine)
