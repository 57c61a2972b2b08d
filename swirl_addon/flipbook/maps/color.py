"""The color map, which is the flipbook itself."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from .base import Content, MapType, Player, SheetSpec, Storage

if TYPE_CHECKING:
    from ..writer import SheetWriter


class ColorMap(MapType):
    id, label, tooltip = "color", "Color", "The picture itself"
    number = 0
    sheets = (SheetSpec("color", Content.COLOR, Storage.PICTURE, channels=4, is_shown=True),)
    is_always_baked = is_made_from_color = True
    player = Player("flipbook", "fx_flipbook")
    playback_steps = {"read": "playback/play#read", "blend": "playback/play#cross_fade"}

    def write(self, writer: SheetWriter) -> Iterator[float]:
        return writer.write_color()
