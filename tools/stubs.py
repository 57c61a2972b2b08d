"""Mends what fake-bpy-module gets wrong about Blender, in the environment that runs this."""

import re
import sysconfig
from pathlib import Path

_TYPES, _GPU, _MATH = (
    f"{name}/__init__.pyi" for name in ("bpy-stubs/types", "gpu-stubs/types", "mathutils-stubs")
)
_MENDED = "# mended\n"

CORRECTIONS = {
    _TYPES: (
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
        (r"bpy\.stub_internal\.rna_enums\.(Icon|OperatorReturn|OperatorTypeFlag)Items", "str"),
    ),
    _GPU: (
        (r"typing\.Literal\[[^]]*\"(UBYTE|RGBA8)\"[^]]*\]", "str"),
        (r'(def bind\(self\)) -> None(:\s*"""Context)', r"\1 -> typing.ContextManager[None]\2"),
        (r"data: (collections\.abc\.Sequence\[float\]|Buffer(?=[,)]))", r"data: typing.Any"),
    ),
    _MATH: (
        (
            r"(class (Vector|Color)):",
            r"\1(collections.abc.Sequence[float]):\n    def __len__(self) -> int: ...",
        ),
        (r"(class MatrixAccess):", r"\1(collections.abc.Sequence[Vector]):"),
    ),
}

if __name__ == "__main__":
    for name, corrections in CORRECTIONS.items():
        file = Path(sysconfig.get_path("purelib"), name)
        if not (text := file.read_text("utf-8")).startswith(_MENDED):
            for wrong, right in corrections:
                text, count = re.subn(wrong, right, text)
                assert count, f"the stubs no longer need {wrong}"
            file.write_text(_MENDED + text, "utf-8")
