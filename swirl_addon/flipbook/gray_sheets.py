"""A gray sheet and the strip that colors it, both found from the frames themselves."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import SwirlError
from ..render.backend import Texels, to_bytes
from .encode import read_image, write_image
from .guard import Guard, Overwrite
from .names import safe_stem
from .output import writing_to
from .sidecar import read

_GRAY = "gray"  # the sheet's name in a sidecar
_LEVELS = 256
_FOR_ALPHA = 0.08  # of the levels, so that what is dark can still cover


class Strip:
    """Learns the mean color of each gray."""

    def __init__(self) -> None:
        self._sums, self._squares = np.zeros((_LEVELS, 5)), 0.0

    def gray_of(self, cell: Texels) -> Texels:
        """`cell` is premultiplied in linear light, in sRGB bytes."""
        texels = cell.reshape(-1, 4) / 255
        gray = to_bytes(texels @ [*[(1 - _FOR_ALPHA) / 3] * 3, _FOR_ALPHA])
        weights = (*texels.T, None)
        self._sums += np.stack([np.bincount(gray, each, _LEVELS) for each in weights], axis=1)
        self._squares += float(np.square(texels).sum())
        return gray.reshape(*cell.shape[:2], 1)

    def colors(self) -> Texels:
        seen = np.flatnonzero(self._sums[:, 4])
        means = self._sums[seen, :4] / self._sums[seen, 4:]
        return to_bytes(np.dstack([np.interp(range(_LEVELS), seen, each) for each in means.T]))

    def fit(self) -> float:
        """How near the shaded sheet comes to the color, in dB."""
        totals, counts = self._sums[:, :4], self._sums[:, 4:]
        error = self._squares - (np.square(totals) / np.maximum(counts, 1)).sum()
        return round(float(-10 * np.log10(max(error / (4 * counts.sum()), 1e-10))), 1)


def pack(sidecars: Sequence[Path], directory: Path, name: str, overwrite: Overwrite) -> Path:
    """Their gray sheets as the channels of one PNG."""
    if not 1 <= len(sidecars) <= 4:
        raise SwirlError(f"A texture holds from one to four gray sheets, not {len(sidecars)}")
    files, layouts = [], set()
    for sidecar in sidecars:
        swirl = read(sidecar)
        if _GRAY not in swirl["maps"]:
            raise SwirlError(f"{sidecar} has no gray sheet: bake it with the gradient map")
        files.append(file := sidecar.with_name(Path(swirl["maps"][_GRAY]["file"]).name))
        layouts.add(json.dumps(swirl["maps"][_GRAY]["size"]))
        if not file.is_file():
            raise SwirlError(f"The file {file} does not exist")
    if len(layouts) > 1:
        raise SwirlError("The sheets differ in size: bake them with the same frames and size")
    grays = [read_image(file)[..., 0] for file in files]
    stem = f"{safe_stem(name)}_packed"
    guard = Guard(directory, stem, [*sidecars, *files], (), overwrite, {f"{stem}.png": None})
    with writing_to(guard) as output:
        spare = [np.zeros_like(grays[0])] * (4 - len(grays))
        write_image(output.path(f"{stem}.png"), to_bytes(np.dstack([*grays, *spare])))
    return output.files[0]
