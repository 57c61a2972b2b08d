"""The gradient map: a gray sheet that engines play in place of the color, and its colors."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...model.parameters import Param, ParamType
from .base import Content, MapType, SheetSpec, Storage

if TYPE_CHECKING:
    from ..writer import SheetWriter


_GRAY = SheetSpec("gray", Content.NUMBERS, Storage.BYTES, channels=1, is_shown=True)
_STRIP = SheetSpec("strip", Content.COLOR, Storage.BYTES, channels=4, table_size=(256, 1))
_GOOD_FIT = 30.0  # dB


class GradientMap(MapType):
    id, label = "gradient", "Gradient"
    tooltip = "A gray sheet and a strip of colors, to recolor in the game"
    number = 4
    sheets = (_GRAY, _STRIP)
    is_made_from_color = True
    playback_steps = {"read": "playback/play#read_gray"}
    playback_parameters = (
        Param("intensity", "Intensity", "How many times brighter the strip's right end is",
              1.0, (0.0, 32.0)),
        Param("channel", "Channel", "Of a packed texture: red, green, blue or alpha, from 0",
              0, (0.0, 3.0), type=ParamType.INT),
    )  # fmt: skip

    def write(self, writer: SheetWriter) -> Iterator[float]:
        from ..encode import write_image, write_sheet
        from ..gray_sheets import Strip

        strip, sheet = Strip(), writer.plan.maps[_GRAY.name]
        grays = map(strip.gray_of, writer.premultiplied().cells())
        yield from write_sheet(writer.paths[sheet.name], sheet, grays)
        write_image(writer.paths[_STRIP.name], strip.colors())
        writer.inspector.figures["gradient_fit"] = strip.fit()
        if strip.fit() < _GOOD_FIT:
            writer.warnings.append(
                "The gray sheet looks different, as color does not follow brightness: "
                "color it by heat"
            )
        yield float(sheet.grid.frames)
