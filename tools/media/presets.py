"""Every preset's thumbnail, on one sheet."""

import shutil
from pathlib import Path

from swirl_addon.model.presets import built_in
from swirl_addon.scene.state.user_library import thumbnail_of

from .stage import montage


def make(folder: Path) -> None:
    files = [Path(shutil.copy(thumbnail_of(preset), folder)) for preset in built_in().values()]
    montage(files, 10, "presets.jpg", labels=True)
