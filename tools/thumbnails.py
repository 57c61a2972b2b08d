"""Bakes the gallery's images of the built-in presets. Needs a Python that has bpy."""

import argparse

from swirl_addon.api.thumbnails import bake_thumbnail
from swirl_addon.model.presets import built_in
from swirl_addon.scene.state.user_library import find, thumbnail_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", help="ids; by default, all")
    wanted = parser.parse_args().presets or built_in()

    for preset in map(find, wanted):
        file = thumbnail_of(preset)
        file.parent.mkdir(exist_ok=True)
        bake_thumbnail(preset, file)
        print(file)


if __name__ == "__main__":
    main()
