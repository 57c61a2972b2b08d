"""Draws pictures in this process."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from ..compiler.capacity import graph_refusal
from ..compiler.linking import link
from ..compiler.program import Program
from ..errors import SwirlError
from ..model.effect import Numbers, Uniforms
from ..model.passes import Channel, Stock
from ..model.textures import Pixels, Texture, TextureKind, look_alikes
from ..render import cube_maps, volumes
from ..render.backend import Backend, DeviceTexture, RenderPass, Size
from ..render.passes import Inputs, Sampled, Simulation, finish_program
from . import filters
from .picture import Picture

_T = TypeVar("_T")
_MOST_SIMULATIONS, _MOST_TEXTURES, _MOST_PASSES = 6, 24, 4
_NO_DRIVER = "It needs a GPU, and no graphics driver was found"


def _recent(kept: dict[Hashable, _T], most: int, key: Hashable, make: Callable[[], _T]) -> _T:
    """Gives what is kept under the key, or makes it. What was used longest ago makes room."""
    if key not in kept and len(kept) >= most:
        del kept[next(iter(kept))]
    kept[key] = kept.pop(key) if key in kept else make()
    return kept[key]


class Drawer:
    """Keeps the buffers and textures of the last few pictures, which the next ones often need."""

    def __init__(self, backend: Backend, may_make_images: bool = False) -> None:
        self._backend, self._has_tiles = backend, may_make_images
        self._simulations: dict[Hashable, Simulation] = {}
        self._channels: dict[Hashable, Sampled] = {}
        self._textures: dict[Hashable, tuple[DeviceTexture, Numbers]] = {}
        self._passes: dict[Hashable, RenderPass] = {}

    def pixels(self, picture: Picture, report: Callable[[float], None]) -> Pixels:
        """Gives it linear and premultiplied, with the bottom row first."""
        pixels: Pixels = np.nan_to_num(self._drawn(picture, report)[0].read(), copy=False)
        if picture.primaries:
            pixels[..., :3] = pixels[..., :3] @ np.array(picture.primaries, np.float32)
        return pixels

    def layers(self, picture: Picture, report: Callable[[float], None]) -> Pixels | None:
        """Gives the cached frame of a filter, or None if there can be none."""
        if self._backend.name != "gpu":
            raise SwirlError(_NO_DRIVER)
        return filters.layers_of(partial(self._over_frame, picture), picture.size, report)

    def _over_frame(
        self, picture: Picture, size: Size, frame: Pixels, gives_places: bool = False
    ) -> Pixels:
        program, uniforms, textures = self._one_function(picture)
        assert picture.effect.frame_key is not None
        textures[picture.effect.frame_key] = self._backend.upload(frame, TextureKind.IMAGE)
        draw = self._pass(filters.places_program(program) if gives_places else program, size)
        draw(uniforms, textures)
        pixels: Pixels = np.nan_to_num(draw.read(), copy=False)
        return pixels

    def texture(self, picture: Picture) -> DeviceTexture:
        """It is valid until the next picture is drawn."""
        return self._drawn(picture, lambda _: None)[1]

    def _drawn(
        self, picture: Picture, report: Callable[[float], None]
    ) -> tuple[RenderPass, DeviceTexture]:
        effect, uniforms = picture.effect, picture.uniforms
        if self._backend.name != "gpu" and (cause := graph_refusal(effect, picture.options)):
            raise SwirlError(f"{_NO_DRIVER} ({cause})")
        if effect.passes:
            program = finish_program(effect, picture.options)
            textures = self._last_passes(picture, report)
        else:
            program, uniforms, textures = self._one_function(picture)
        draw = self._pass(program, picture.size)
        return draw, draw(uniforms, textures)

    def _one_function(self, picture: Picture) -> tuple[Program, Uniforms, dict[str, DeviceTexture]]:
        effect, uniforms, textures = picture.effect, dict(picture.uniforms), {}
        program = link(effect, picture.options)
        if effect.is_foreign:
            program = replace(program, entry="fx_custom")
        for texture in effect.textures:
            textures[texture.key], measured = self._texture(picture, texture)
            uniforms |= measured
        return program, uniforms, textures

    def _pass(self, program: Program, size: Size) -> RenderPass:
        make = partial(self._backend.render_pass, program, size)
        return _recent(self._passes, _MOST_PASSES, (program, size), make)

    def _texture(self, picture: Picture, texture: Texture) -> tuple[DeviceTexture, Numbers]:
        source, values = picture.images.get(texture.key), picture.values
        is_the_frame = texture.key == picture.effect.frame_key

        def upload() -> tuple[DeviceTexture, Numbers]:
            given = source.read(picture.frame) if source else None
            if is_the_frame:  # What is drawn here lies over the frame.
                given = np.zeros((1, 1, 4), np.float32)
            pixels = texture.pixels(values, given)
            return self._backend.upload(pixels, texture.kind), texture.measured(pixels)

        stamp = source and source.stamp_on(picture.frame)
        key = texture, is_the_frame, stamp, repr(texture.recipe(values)), texture.is_shown(values)
        return _recent(self._textures, _MOST_TEXTURES, key, upload)

    def _channel(self, picture: Picture, frame: float, channel: Channel) -> Sampled:
        source = picture.images.get(channel.image_key)
        stock = Stock(channel.source) if channel.source in list(Stock) else Stock.NOTHING
        is_tile = self._has_tiles and channel.is_plain_tile

        def upload() -> Sampled:
            pixels = (
                filters.as_displayed(source.read(frame)) if source else look_alikes.pixels_of(stock)
            )
            if stock is Stock.SKY:
                return Sampled.of(cube_maps.from_panorama(pixels))
            if stock is Stock.VOLUME_NOISE:
                return Sampled.of(volumes.with_mips(pixels))
            return Sampled.tile(pixels) if is_tile else Sampled.of(pixels)

        key = source.stamp_on(frame) if source else None, stock, is_tile
        return _recent(self._channels, _MOST_TEXTURES, key, upload)

    def _last_passes(
        self, picture: Picture, report: Callable[[float], None]
    ) -> dict[str, DeviceTexture]:
        history, times = picture.history, picture.times

        def past(seconds: float) -> Inputs:
            assert history is not None
            uniforms = {**picture.uniforms, **history.uniforms_at(seconds)}
            return Inputs(uniforms, partial(self._channel, picture, history.frame_at(seconds)))

        now = Inputs(picture.uniforms, partial(self._channel, picture, picture.frame))
        make = partial(Simulation, picture.effect, picture.options, picture.size, self._has_tiles)
        found = []
        for index, seconds in enumerate(times):

            def report_part(fraction: float, index: int = index) -> None:
                report((index + fraction) / len(times))

            simulation = _recent(self._simulations, _MOST_SIMULATIONS, (picture.past, index), make)
            found.append(simulation.picture(seconds, now, past if history else None, report_part))
        return {"now": found[0], "later": found[-1]}
