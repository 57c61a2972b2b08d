"""The passes that turn one frame's uniforms into the texels of its color cell."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..compiler.linking import INVERSE, link
from ..compiler.program import Program, program_of
from ..model.effect import FRAMES, Numbers, Uniforms, uses_depth
from ..model.parameters import Role
from ..model.textures import Pixels, Texture, TextureKind
from ..render.backend import Backend, DeviceTexture, RenderPass, Size, Texels
from ..render.depth import depth_program, nearest
from .bodies import BodyRenderer
from .plan import Frames, Plan
from .settings import Alpha, Backdrop

# Bloom and bleed are worked out at these sizes, so that they look the same in any cell.
_BLOOM_SIDE = 64
_FILL_SIDE = 16
_PROBE_SIDE = 64
_SKY = 1e9  # as a depth


class LoadedEffect:
    """An effect on a device, ready to be drawn through any pass."""

    def __init__(self, plan: Plan, backend: Backend, frames: Frames | None = None) -> None:
        self.frames = frames
        self.plan, self.backend, given = plan, backend, dict(plan.source.images)
        self._passes = plan.source.open_shader and plan.source.open_shader(plan, backend.name)
        self._moment = plan.moment(0)
        self.program = link(plan.effect, plan.options).with_uniforms(cell_scale=2)
        self._footage = dict(plan.source.footage)
        if plan.is_sprite and (key := plan.effect.roles.get(Role.IMAGE)):
            given[key] = np.zeros((1, 1, 4), np.float32)
            self._footage.pop(key, None)
        self.textures: dict[str, DeviceTexture] = {}
        self._constant: Numbers = {"cell_scale": plan.cell_scale}
        for texture in plan.effect.textures:
            self._constant |= texture.measured(self._upload(texture, given.get(texture.key)))

    def _upload(self, texture: Texture, given: Pixels | None) -> Pixels:
        pixels = texture.for_cell(texture.pixels(self.plan.values, given), self.plan.inner_size)
        self.textures[texture.key] = self.backend.upload(pixels, texture.kind)
        return pixels

    def seek(self, cell: float) -> Uniforms:
        """Puts movies on that cell's frame, and gives its uniforms. It may have a fraction."""
        plan = self.plan
        direction, index = divmod(cell, plan.settings.frames)
        self._moment = plan.moment(index)
        if self.frames:
            picture = blended_shut(plan, partial(self.frames.color, int(direction)), index)
            self._upload(plan.effect.textures[0], picture)
        for key, footage in self._footage.items():
            picture = blended_shut(plan, lambda at, read=footage: read(plan.moment(at)), index)
            self._upload(plan.effect.texture(key), picture)
        return plan.drawn_at(cell)

    def draw(self, through: RenderPass, uniforms: Uniforms, **more: DeviceTexture) -> DeviceTexture:
        if self._passes:
            self._upload(FRAMES, self._passes(uniforms, self._moment))
        return through({**uniforms, **self._constant}, self.textures | more)

    def drawn(self, program: Program, size: Size, cells: Iterable[Uniforms]) -> Iterator[Pixels]:
        """What the program gives for each of those cells, top row first."""
        through = self.backend.render_pass(program, size)
        for cell in cells:
            self.draw(through, cell)
            yield through.read()[::-1]


def blended_shut(plan: Plan, picture_at: Callable[..., Pixels], index: float) -> Pixels:
    """Gives that frame of a loop, with what follows the loop's end faded into its start."""
    own = picture_at(index)
    if index >= plan.overlap:
        return own
    beyond = picture_at(index + plan.settings.frames)
    return beyond + (own - beyond) * np.float32((index + 1) / (plan.overlap + 1))


def at_most(size: Size, side: int) -> Size:
    """`size`, shrunk until its shorter side is `side`."""
    scale = min(side / min(size), 1.0)
    return round(size[0] * scale), round(size[1] * scale)


class Filters:
    """A chain of the entries of filters.glsl, each with its step across and up in texels."""

    def __init__(
        self, backend: Backend, size: Size, *steps: tuple[str, float, float], gain: float = 1.0
    ) -> None:
        program = program_of("", "passes/filters").with_uniforms(step=2, gain=1)
        program = program.with_textures(TextureKind.DATA, "source", "sum")
        self._passes = [backend.render_pass(replace(program, entry=e), size) for e, _, _ in steps]
        self._uniforms = [
            {"step": (x / size[0], y / size[1]), "gain": (gain,)} for _, x, y in steps
        ]
        self.read = self._passes[-1].read

    def __call__(self, source: DeviceTexture) -> DeviceTexture:
        for draw, uniforms in zip(self._passes, self._uniforms, strict=True):
            source = draw(uniforms, {"source": source, "sum": source})
        return source


class CellRenderer:
    def __init__(self, loaded: LoadedEffect) -> None:
        self._loaded, plan, backend = loaded, loaded.plan, loaded.backend
        effect, inner, settings = plan.effect, plan.inner_size, plan.settings
        gain = 2**plan.exposure
        program = loaded.program.with_sources("fx_sprite", "passes/maps#sprite")
        self._layers: dict[str, DeviceTexture] = {}
        has_depth = settings.backdrop is Backdrop.CAMERA and effect.on_screen
        self._uniforms: Uniforms = {}
        if has_depth and uses_depth(plan.values):
            program, distance = depth_program(effect, plan.options), plan.source.images["depth"]
            inverse = np.where(distance < _SKY, 1 / np.maximum(distance, 1e-6), 0)
            own = 1 / max(plan.cells[0]["view_depth"][0], 1e-6)
            near = nearest(inverse[..., 0], own, len(inverse), plan.cells[0])
            for key, pixels in {"depth": inverse, "nearest": np.dstack([near] * 4)}.items():
                self._layers[key] = backend.upload(pixels, TextureKind.DATA)
            self._uniforms = {
                "depth_terms": INVERSE,
                "depth_step": (0.0, 0.0),
                "depth_pixel": (1 / inner[0], 1 / inner[1]),
            }
        self._bodies = BodyRenderer(effect, plan.values, plan.source.images)
        if self._bodies.bodies:
            program = program.with_sources("fx_sprite_with_bodies", "passes/maps#bodies")
            program = program.with_textures(TextureKind.IMAGE, "bodies")
        self._shade = backend.render_pass(program, inner, 1 if loaded.frames else settings.samples)
        adding = program_of("fx_added", "passes/filters").with_uniforms(step=2, gain=1)
        adding = adding.with_textures(TextureKind.DATA, "source", "sum")
        # A shutter's moments are added up in these two, by turns.
        self._sums = (
            [backend.render_pass(adding, inner) for _ in range(2)] if plan.exposures else []
        )
        self._bloom = self._fill = None
        if plan.bloom > 0:
            passes = ("fx_highlights", 0.25, 0.25), ("fx_blur", 1, 0), ("fx_blur", 0, 1)
            self._bloom = Filters(backend, at_most(inner, _BLOOM_SIDE), *passes, gain=gain)
        if settings.alpha is Alpha.STRAIGHT:
            spread = ("fx_box", 0.25, 0.25), ("fx_spread", 1, 1)
            self._fill = Filters(backend, at_most(inner, _FILL_SIDE), *spread)
        self._probe = Filters(backend, at_most(inner, _PROBE_SIDE), ("fx_gained", 0, 0), gain=gain)
        cell = program_of("fx_cell", "lib/tonemap", "lib/grade", "passes/cell")
        cell = cell.with_uniforms(cell_scale=2, gain=1, bloom=1).with_constants(**plan.constants)
        cell = cell.with_textures(TextureKind.DATA, "frame", "bloom", "fill")
        self._encode = backend.render_pass(cell, plan.grid.cell, eight_bit=not settings.is_hdr)
        self._grade = {"cell_scale": plan.cell_scale, "gain": (gain,), "bloom": (plan.bloom,)}

    def shade(self, uniforms: Uniforms) -> None:
        """A GPU shades the frame while the caller does something else."""
        if self._bodies.bodies:
            light = self._bodies.light(uniforms, self._loaded.plan.inner_size)
            self._layers["bodies"] = self._loaded.backend.upload(light, TextureKind.IMAGE)
        self._frame = self._loaded.draw(self._shade, {**uniforms, **self._uniforms}, **self._layers)
        self._loaded.backend.flush()

    def _expose(self, index: float) -> None:
        uniforms, plan = self._loaded.seek(index), self._loaded.plan
        if not plan.exposures or index % 1:
            self.shade(uniforms)
            return
        total = None
        for number, moment in enumerate(moments := plan.exposures[int(index)]):
            self.shade(moment)
            given = {"step": (number, 0), "gain": (1 / len(moments),)}
            textures = {"source": self._frame, "sum": total if number else self._frame}
            total = self._sums[number % 2](given, textures)
        self._frame = total

    def linear(self, index: float) -> Pixels:
        """That frame as it is shaded, bottom row first."""
        self._expose(index)
        if self._sums and not index % 1:
            return self._sums[(len(self._loaded.plan.exposures[int(index)]) - 1) % 2].read()
        return self._shade.read()

    def cell(self, index: float) -> Texels:
        """That cell, or a moment between two, top row first."""
        self._expose(index)
        self.encode()
        return self.read()

    def encode(self) -> None:
        """Turns the frame into a cell. The next frame may be shaded before that is read."""
        frame = self._frame
        bloom = self._bloom(frame) if self._bloom else frame
        fill = self._fill(frame) if self._fill else frame
        self._encode(self._grade, {"frame": frame, "bloom": bloom, "fill": fill})

    def read(self) -> Texels:
        """The cell last encoded, top row first."""
        return self._encode.read()[::-1]

    def cells(self, shaded: Callable[[int], None] = lambda _: None) -> Iterator[Texels]:
        """Every cell. A GPU is left working on the next two while the caller handles one.
        `shaded` is called with a frame's index while `emission` can see that frame."""
        frames = self._loaded.plan.cells
        self._expose(0)
        for index in range(len(frames)):
            previous = self.read() if index else None
            shaded(index)
            self.encode()
            if index + 1 < len(frames):
                self._expose(index + 1)
            if previous is not None:
                yield previous
        yield self.read()

    def emission(self) -> Pixels:
        """The frame last shaded, at a low resolution: exposed, but not tone-mapped."""
        self._probe(self._frame)
        return self._probe.read()
