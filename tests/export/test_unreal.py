"""The script for Unreal's editor, run against a stand-in that only records what it is asked."""

import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

from support.engines import ODD_NAME, export


class Thing:
    def __init__(self, kind):
        self.kind, self.properties, self.pins, self.nodes, self.tag = kind, {}, {}, [], ""
        self.set_editor_property = self.properties.__setitem__
        self.get_editor_property = self.properties.__getitem__


class Name(str):
    """Any class or enum of Unreal's."""

    def __getattr__(self, member):
        return Name(member)

    def __call__(self, *arguments):
        return Thing(self)


class Editor:
    """It stands for the module `unreal`, and for each of its libraries."""

    def __init__(self):
        self.assets = {}
        self.EditorAssetLibrary = self.MaterialEditingLibrary = self
        self.AssetToolsHelpers = SimpleNamespace(get_asset_tools=lambda: self)
        self.does_asset_exist, self.load_asset = self.assets.__contains__, self.assets.get

    def __getattr__(self, name):
        return Name(name)

    def import_asset_tasks(self, tasks):
        for task in (each.properties for each in tasks):
            assert Path(task["filename"]).is_file()
            self.assets.setdefault(
                "{destination_path}/{destination_name}".format(**task), Thing("Texture2D")
            )

    def create_asset(self, name, path, kind, factory):
        assert f"{path}/{name}" not in self.assets
        return self.assets.setdefault(f"{path}/{name}", Thing(kind))

    def get_metadata_tag(self, asset, key):
        return asset.tag

    def set_metadata_tag(self, asset, key, value):
        asset.tag = value

    def create_material_expression(self, material, kind):
        material.nodes.append(Thing(kind))
        return material.nodes[-1]

    def connect_material_expressions(self, source, output, target, name):
        target.pins[name] = source
        return True

    def connect_material_property(self, source, output, name):
        source.output = name


def test_it_builds_every_asset_and_a_second_run_keeps_the_users_changes(tmp_path, monkeypatch):
    baked = export(
        "glowing_hole", tmp_path, engine="unreal", maps="motion,distortion", name=ODD_NAME, size=8
    )
    [script] = baked.folder("unreal").glob("*.py")
    monkeypatch.setitem(sys.modules, "unreal", editor := Editor())
    runpy.run_path(str(script))
    names = {path.rpartition("/")[2]: asset for path, asset in editor.assets.items()}
    assert all(name.isascii() and name.isidentifier() for name in names) and len(names) == 9

    def ending(prefix, suffix):
        return next(
            a for name, a in names.items() if name.startswith(prefix) and name.endswith(suffix)
        )

    color, motion = (ending("T_", suffix).properties for suffix in ("_color", "_motion"))
    assert (color["srgb"], color["compression_settings"]) == (True, "TC_BC7")
    assert (motion["srgb"], motion["compression_settings"]) == (False, "TC_VECTOR_DISPLACEMENTMAP")
    material = ending("M_", "_distortion")
    assert material.properties["blend_mode"] == "BLEND_ALPHA_COMPOSITE"
    reached = [node for node in material.nodes if hasattr(node, "output")]
    assert [node.output for node in reached] == ["MP_EMISSIVE_COLOR", "MP_OPACITY"]
    for node in reached:
        reached += [source for source in node.pins.values() if source not in reached]
        if "// Paste into" in node.properties.get("code", ""):
            listed = node.properties["code"].partition("Inputs: ")[2].partition(".")[0]
            assert set(node.pins) == set(listed.split(", "))
    assert set(reached) == set(material.nodes)
    color["compression_settings"], nodes = "TC_DEFAULT", len(material.nodes)
    runpy.run_path(str(script))
    assert (color["compression_settings"], len(material.nodes)) == ("TC_DEFAULT", nodes)
