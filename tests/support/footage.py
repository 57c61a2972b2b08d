"""Movies, sequences and photos whose pixels say which frame or corner they are."""

import bpy
import numpy as np
import OpenImageIO as oiio

from swirl_addon import compat

# Top row first, and twice as tall as wide.
UPRIGHT = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 0)]], np.uint8)
UPRIGHT = UPRIGHT.repeat(32, 0).repeat(16, 1)
# As the EXIF standard defines each orientation, by the side that row 0 and column 0 show.
_STORED = {
    **{1: UPRIGHT, 2: UPRIGHT[:, ::-1], 3: UPRIGHT[::-1, ::-1], 4: UPRIGHT[::-1]},
    **{5: UPRIGHT.swapaxes(0, 1), 6: np.rot90(UPRIGHT), 8: np.rot90(UPRIGHT, -1)},
    7: UPRIGHT[::-1, ::-1].swapaxes(0, 1),
}


def write_flat(file, color, side=16, dtype=np.uint8):
    oiio.ImageBuf(np.full((side, side, 3), color, dtype)).write(str(file))
    return file


def write_photo(folder, orientation):
    image = oiio.ImageBuf(np.ascontiguousarray(_STORED[orientation]))
    for name, value in {"Orientation": orientation, "compression": "jpeg:100"}.items():
        image.specmod().attribute(name, value)
    image.write(str(file := folder / f"photo{orientation}.jpg"))
    return file


def write_sequence(folder, frames, first=1):
    """The nth file is gray 2n. Gives the first."""
    return [write_flat(folder / f"f{first + n:04}.png", 2 * n + 2) for n in range(frames)][0]  # noqa: RUF015


def write_movie(folder, frames):
    """Frame n is gray 2n."""
    film = bpy.data.scenes.new("Film")
    film.frame_end, film.view_settings.view_transform = frames, "Standard"
    film.render.resolution_x = film.render.resolution_y = 16
    strip = film.sequence_editor_create().strips.new_image(
        "f", str(write_sequence(folder, frames)), 1, 1
    )
    for n in range(2, frames + 1):
        strip.elements.append(f"f{n:04}.png")
    if compat.IS_5:
        film.render.image_settings.media_type = "VIDEO"
    film.render.image_settings.file_format, film.render.dither_intensity = "FFMPEG", 0
    film.render.ffmpeg.format, film.render.ffmpeg.codec = "MKV", "FFV1"
    film.render.filepath = str(folder / "clip.mkv")
    bpy.ops.render.render(animation=True, scene=film.name)
    bpy.data.scenes.remove(film)
    return folder / "clip.mkv"
