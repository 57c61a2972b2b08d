"""Mends what fake-bpy-module gets wrong about Blender, in the environment that runs this."""

import re
import sysconfig
from pathlib import Path

_TYPES, _GPU, _MATH = (
    f"{name}/__init__.pyi" for name in ("bpy-stubs/types", "gpu-stubs/types", "mathutils-stubs")
)
_MENDED = "# mended\n"

# The stubs mark every pointer as optional. These kinds of struct are always there when their holder
# is. Objects, materials, images, actions, animation data and the like do stay optional.
_ALWAYS_THERE = "|".join((
    "NodeLinks", "NodeTreeInterface", "Node", "NodeSocket", r"_\w+_Node(?:In|Out)puts", "Driver",
    "UILayout", "WindowManager", "Preferences", "ViewLayer", "Screen", "Region", "RegionView3D",
    r"ColorManaged\w+", "CurveMapping", "ColorRamp", "SceneEEVEE", "AssetMetaData", "ToolSettings",
    "ObjectLightLinking", "WorkSpace", "OperatorOptions", "View3DShading", "View3DOverlay",
    "Context", "Event", "OperatorProperties", "StripTransform", "NodesModifierProperties",
))  # fmt: skip
CORRECTIONS = {
    _TYPES: (
        (rf"(?<![\w.])(?:None \| )?({_ALWAYS_THERE})( \| None)+(?! =)", r"\1"),
        (r"None \| (OperatorProperties)\b(?! =)", r"\1"),
        (r"(Sequence\[Object\]) \| None", r"\1"),
        (r"(?s)(class DepsgraphUpdate\(.*?def id\(self\) -> )[^:]*", r"\1ID"),
        (r"(?s)(class DepsgraphObjectInstance\(.*?def object\(self\) -> )[^:]*", r"\1Object"),
        (r"(?s)(class Depsgraph\(.*?def scene\(self\) -> )[^:]*", r"\1Scene"),
        (r"(?s)(class ID\(.*?def original\(self\) -> )[^:]*", r"\1typing_extensions.Self"),
        (r"(?s)(def test_select\(.*?Sequence\[int\]) \| None", r"\1"),
        (r"(?s)(class Node\(.*?\n    parent: Node)\n", r"\1 | None\n"),  # It may be in no frame.
        (r"(class ViewLayer\(.*)", r"\1\n    id_data: Scene"),
        (r"list\[_GenericType1 \| None\]", "list[_GenericType1]"),
        (r"(def path_resolve\([^)]*\) -> )bpy_prop \| ", r"\1"),
        (r"key: int \| str \| tuple\[str, \.\.\.\]", "key: int | str | tuple[str, str | None]"),
        # A Render Layers node has a socket for each pass and AOV.
        (r"outputs: _CompositorNodeRLayers_NodeOutputs", "outputs: NodeOutputs"),
        (r"(?s)(class Context\(.*?def scene\(self\) -> )[^:]*", r"\1Scene"),
        (r"(def id_data\(self\) -> )ID \| None", r"\1ID"),
        (r"(class Node\(.*)", r"\1\n    id_data: NodeTree"),
        (r"(class Modifier\(.*)", r"\1\n    id_data: Object"),
        # The add-on reads a material's tree only once it has made one.
        (r"(?s)(class Material\(.*?node_tree: ShaderNodeTree) \| None", r"\1"),
        (r"(class bpy_struct:)", r"\1\n    def __contains__(self, key: str) -> bool: ..."),
        (r"(class NodeSocket\(.*)", r"\1\n    default_value: typing.Any"),
        (
            r"(class PropertyGroup\(.*)",
            r"\1\n    def __getattr__(self, name: str) -> typing.Any: ...",
        ),
        (r"(class Scene\(.*)", r"\1\n    node_tree: NodeTree  # before Blender 5"),
        (r"    data: \(\s*Armature[^)]*\)", "    data: typing.Any"),
        (r"-> _GenericType2 \| None", "-> _GenericType1"),
        (r"(class ContextTempOverride):", r"\1(typing.ContextManager[None]):"),
        (r"(def id_properties_ui\([^)]*\)) -> None", r"\1 -> typing.Any"),
        (r"bpy_prop_array\[(int|float)\]", "typing.Any"),  # they take tuples, and numpy arrays
        # Menus that Blender fills while it runs, of which the stubs know one item.
        (r'typing\.Literal\["(DEFAULT|BLENDER_EEVEE|NONE|UNSUPPORTED)"\](?! \| typing)', "str"),
        (r'typing\.Literal\["PLACEHOLDER"\]', "str"),
        (r"bpy\.stub_internal\.rna_enums\.(Icon|OperatorReturn|OperatorTypeFlag)Items", "str"),
    ),
    _GPU: (
        (r"typing\.Literal\[[^]]*\"(UBYTE|RGBA8)\"[^]]*\]", "str"),
        (r'(def bind\(self\)) -> None(:\s*"""Context)', r"\1 -> typing.ContextManager[None]\2"),
        (r"data: (collections\.abc\.Sequence\[float\]|Buffer(?=[,)]))", r"data: typing.Any"),
        (r"(def attr_fill\([^)]*data: )[^)]*", r"\1typing.Any"),  # It takes numpy arrays too.
        (
            r"(def uniform_float\([^)]*value: )",
            r"\1collections.abc.Sequence[collections.abc.Sequence[float]] | ",
        ),
    ),
    _MATH: (
        (
            r"(class (Vector|Color|Euler)):",
            r"\1(collections.abc.Sequence[float]):\n    def __len__(self) -> int: ...",
        ),
        (r"(class (Matrix|MatrixAccess)):", r"\1(collections.abc.Sequence[Vector]):"),
    ),
}

if __name__ == "__main__":
    for name, corrections in CORRECTIONS.items():
        file = Path(sysconfig.get_path("purelib"), name)
        original = file.with_suffix(".original")
        if not (present := file.read_text("utf-8")).startswith(_MENDED):
            original.write_text(present, "utf-8")
        text = original.read_text("utf-8")
        for wrong, right in corrections:
            text, count = re.subn(wrong, right, text)
            assert count, f"the stubs no longer need {wrong}"
        if _MENDED + text != present:
            file.write_text(_MENDED + text, "utf-8")
