"""Photos and movies that Blender's own reading gets wrong in a bake."""

import struct

import bpy
import numpy as np
import OpenImageIO as oiio
import pytest

from support.footage import UPRIGHT, write_photo
from support.pixels import cells
from swirl_addon import api, compat
from swirl_addon.flipbook.encode import write_image
from swirl_addon.scene.state import image_files

PLAIN = {"frames": 1, "size": 16, "values": {"strength": 0}, "backend": "cpu"}


def write_webp(folder, orientation, order, prefix):
    """The tag comes second in its EXIF chunk, which follows the pixels."""
    stored = oiio.ImageBuf(str(write_photo(folder, orientation))).get_pixels(oiio.UINT8)
    write_image(file := folder / "photo.webp", stored)
    exif = prefix + (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HIH", 42, 8, 2)
    exif += struct.pack(f"{order}HHIHxxHHIHxxI", 256, 3, 1, 7, 274, 3, 1, orientation, 0)
    height, width = ((side - 1).to_bytes(3, "little") for side in stored.shape[:2])
    pixels = file.read_bytes()[file.read_bytes().index(b"VP8 ") :]
    body = b"WEBPVP8X\n\0\0\0\x08\0\0\0" + width + height + pixels
    body += b"EXIF" + struct.pack("<I", len(exif)) + exif
    file.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    return file


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_webp_photo_is_turned_upright(scene, tmp_path, orientation):
    order, prefix = "<>"[orientation % 2], b"Exif\0\0" if orientation % 3 else b""
    file = write_webp(tmp_path, orientation, order, prefix)
    baked = cells(api.bake_flipbook("swirl", tmp_path / "out", image=file, **PLAIN))[0]
    assert baked[4::8, 4::8, :3] == pytest.approx(UPRIGHT[16::32, 8::16] / 255, abs=0.05)
    (image := bpy.data.images.load(str(file))).pack()
    file.unlink()
    assert image_files.orientation_of(image) == orientation


def write_prores(folder, frame):
    write_image(folder / "frame.png", frame)
    film = bpy.context.scene
    film.frame_end, film.view_settings.view_transform = 2, "Standard"
    output = film.render
    output.resolution_x, output.resolution_y, output.dither_intensity = *frame.shape[1::-1], 0
    strip = film.sequence_editor_create().strips.new_image("f", str(folder / "frame.png"), 1, 1)
    strip.elements.append("frame.png")
    if compat.IS_5:
        output.image_settings.media_type = "VIDEO"
    output.image_settings.file_format, output.ffmpeg.format = "FFMPEG", "QUICKTIME"
    output.ffmpeg.codec, output.ffmpeg.ffmpeg_prores_profile = "PRORES", "4444"
    output.image_settings.color_mode, output.filepath = "RGBA", str(folder / "logo.mov")
    bpy.ops.render.render(animation=True)
    return folder / "logo.mov"


def test_prores_4444_keeps_its_alpha_and_its_color(scene, tmp_path):
    frame = np.full((32, 32, 4), 255, np.uint8)
    frame[:, :16], frame[:16, :16] = (0, 0, 120, 128), (0, 255, 0, 0)
    movie = write_prores(tmp_path, frame)
    assert bpy.data.images.load(str(movie)).is_float
    baked = cells(api.bake_flipbook("swirl", tmp_path / "out", image=movie, **PLAIN))[0] * 255
    assert baked[4, 4, 3] == 0 and baked[12, 4] == pytest.approx((0, 0, 120, 128), abs=4)
    assert baked[8, 12] == pytest.approx(255, abs=2)
