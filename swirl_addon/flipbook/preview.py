"""The animated WebP that previews a flipbook."""

import struct
from pathlib import Path

import numpy as np

from ..model.srgb import from_srgb, to_srgb
from ..render.backend import Texels, to_bytes
from .encode import write_image
from .plan import Plan
from .settings import Alpha, BlendSpace

_LONGEST_SIDE = 512
_FASTEST = 50  # frames a second; browsers slow anything much faster right down
_BACKGROUND = 0.012  # linear: dark enough for a glow, and light enough for a black hole
_PAUSE = 500  # milliseconds before a one-shot starts again
_IS_ANIMATED, _REPLACES_CANVAS = 2, 2


class AnimatedPreview:
    """OpenImageIO encodes only stills, so this strings them together."""

    def __init__(self, plan: Plan, path: Path) -> None:
        self._plan, self._path = plan, path
        self._every = int(np.ceil(plan.fps / _FASTEST))
        self._stills: dict[int, bytes] = {}

    def add(self, index: int, cell: Texels) -> None:
        if index % self._every == 0:
            pixels = self._over_background(cell)
            self._size = _bytes3(pixels.shape[1] - 1, pixels.shape[0] - 1)
            write_image(self._path, pixels)
            still = self._path.read_bytes()
            self._stills[index] = still[still.index(b"VP8 ", 12) :]

    def _over_background(self, cell: Texels) -> Texels:
        settings, stride = self._plan.settings, -(-max(cell.shape) // _LONGEST_SIDE)
        texels = cell[::stride, ::stride].astype(np.float32) / self._plan.sheet.white
        rgb = texels[..., :3]
        alpha = 0.0 if settings.alpha is Alpha.ADDITIVE else texels[..., 3:]
        blends_encoded = settings.blend_space is BlendSpace.SRGB and not settings.is_hdr
        if not blends_encoded and not settings.is_hdr:
            rgb = from_srgb(rgb)
        behind = to_srgb(_BACKGROUND) if blends_encoded else _BACKGROUND
        shown = (rgb * alpha if settings.alpha is Alpha.STRAIGHT else rgb) + behind * (1 - alpha)
        shown = np.clip(shown, 0, 1)
        return to_bytes(shown if blends_encoded else to_srgb(shown))

    def write(self) -> None:
        plan = self._plan
        order: list[int] = []
        for clip in plan.directed_clips:
            frames = [i for i in range(clip.first, clip.first + clip.frames) if i in self._stills]
            # The loop of three clips plays twice, to show its seam.
            order += frames * 2 if clip.loop and len(plan.clips) > 1 else frames
        times = np.round(np.arange(len(order) + 1) * self._every * 1000 / plan.fps)
        times[-1] += 0 if plan.loop else _PAUSE
        body = _chunk(b"VP8X", bytes([_IS_ANIMATED, 0, 0, 0]) + self._size)
        body += _chunk(b"ANIM", bytes(6))
        for index, lasts in zip(order, np.diff(times), strict=True):
            header = _bytes3(0, 0) + self._size + _bytes3(int(lasts)) + bytes([_REPLACES_CANVAS])
            body += _chunk(b"ANMF", header + self._stills[index])
        self._path.write_bytes(_chunk(b"RIFF", b"WEBP" + body))


def _bytes3(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)


def _chunk(kind: bytes, data: bytes) -> bytearray:
    return bytearray(kind + struct.pack("<I", len(data)) + data + bytes(len(data) % 2))
