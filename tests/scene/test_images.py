"""Images as people save them."""

import struct
import zlib

import bpy
import numpy as np
import OpenImageIO as oiio
import pytest

from support.pixels import cells, to_linear
from support.studio import bake_linear, render, set_up_render
from swirl_addon import api
from swirl_addon.errors import SwirlError
from swirl_addon.scene.meshes import aspect_of

STILL = {"strength": 0.0, "speed": 0.0}
# sRGB bytes: top left, top right, bottom left, bottom right.
QUARTERS = np.array([[(200, 40, 30, 255), (20, 180, 90, 128)], [(60, 60, 220, 255), (128,) * 4]])
SIZE = (35, 21)


def spread(quarters):
    rows, columns = np.arange(SIZE[1]) * 2 // SIZE[1], np.arange(SIZE[0]) * 2 // SIZE[0]
    return np.ascontiguousarray(quarters[rows][:, columns])


def corners(picture):
    height, width = picture.shape[:2]
    return picture[[height // 8, -height // 8]][:, [width // 8, -width // 8]]


def premultiplied(quarters):
    """Linear RGBA from sRGB bytes in any number of channels."""
    shares, channels = quarters / 255, quarters.shape[2]
    alpha = shares[..., -1:] if channels % 2 == 0 else np.ones((2, 2, 1))
    rgb = to_linear(shares[..., :3] if channels > 2 else shares[..., [0, 0, 0]])
    return np.concatenate([rgb * alpha, alpha], axis=-1)


def save(path, pixels, kind):
    spec = oiio.ImageSpec(*SIZE, pixels.shape[2], kind)
    spec.attribute("oiio:UnassociatedAlpha", 1)
    spec.attribute("CompressionQuality", 100)
    if pixels.shape[2] == 2:
        spec.channelnames, spec.alpha_channel = ("Y", "A"), 1
    writer = oiio.ImageOutput.create(path.name.lower())
    assert writer.open(str(path), spec) and writer.write_image(pixels.astype(np.float32))
    writer.close()


def save_paletted(path):
    def chunk(name, data):
        return struct.pack(">I4s", len(data), name) + data + zlib.crc32(name + data).to_bytes(4)

    palette = QUARTERS.reshape(4, 4).astype(np.uint8)
    rows = np.pad(spread(np.arange(4, dtype=np.uint8).reshape(2, 2)), ((0, 0), (1, 0)))
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", *SIZE, 8, 3, 0, 0, 0),
        b"PLTE": palette[:, :3].tobytes(),
        b"tRNS": palette[:, 3].tobytes(),
        b"IDAT": zlib.compress(rows.tobytes()),
        b"IEND": b"",
    }
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*pair) for pair in chunks.items()))


def check_everywhere(image, expected):
    """In a bake of the object, and in Cycles."""
    obj = api.add_effect("swirl")
    api.set_values(**STILL)
    api.set_image(obj, image)
    bpy.context.view_layer.update()
    assert obj.dimensions.x / obj.dimensions.y == pytest.approx(SIZE[0] / SIZE[1], abs=1e-4)
    assert np.abs(corners(bake_linear(obj, size=SIZE)[0]) - expected).max() < 0.015
    set_up_render(size=SIZE, width=obj.dimensions.x, samples=64).render.film_transparent = True
    assert np.abs(corners(render()) - expected).max() < 0.015


@pytest.mark.parametrize(
    ("name", "channels", "kind"),
    [
        ("rgb.png", [0, 1, 2], "uint8"),
        ("rgba.png", [0, 1, 2, 3], "uint8"),
        ("deep.png", [0, 1, 2, 3], "uint16"),
        ("gray.png", [0], "uint8"),
        ("deep gray.png", [0], "uint16"),
        ("PHOTO.JPG", [0, 1, 2], "uint8"),
        ("sprite.tga", [0, 1, 2, 3], "uint8"),
        ("web.webp", [0, 1, 2], "uint8"),
        ("渦 – tourbillon é.png", [0, 1, 2], "uint8"),
    ],
)
def test_files_give_the_right_colors(scene, tmp_path, name, channels, kind):
    save(tmp_path / name, spread(QUARTERS[..., channels]) / 255, kind)
    check_everywhere(tmp_path / name, premultiplied(QUARTERS[..., channels]))


def test_a_paletted_png(scene, tmp_path):
    save_paletted(tmp_path / "few.png")
    check_everywhere(tmp_path / "few.png", premultiplied(QUARTERS))


def test_an_exr_keeps_its_highlights(scene, tmp_path):
    bright = premultiplied(QUARTERS) * (4, 4, 4, 1)
    save(tmp_path / "hdr.exr", spread(bright), "half")
    check_everywhere(tmp_path / "hdr.exr", bright)


@pytest.mark.parametrize("channels", [[0, 1, 2, 3], [0, 3]])
def test_a_packed_image_needs_no_file(scene, tmp_path, channels):
    """Cycles in Blender 4.5 misreads a gray PNG with alpha, unless it is packed."""
    save(tmp_path / "gone.png", spread(QUARTERS[..., channels]) / 255, "uint8")
    image = bpy.data.images.load(str(tmp_path / "gone.png"))
    image.pack()
    (tmp_path / "gone.png").unlink()
    check_everywhere(image, premultiplied(QUARTERS[..., channels]))


def test_a_generated_image(scene):
    image = bpy.data.images.new("Painted", *SIZE, alpha=True)
    image.pixels.foreach_set((spread(QUARTERS)[::-1] / 255).astype(np.float32).ravel())
    check_everywhere(image, premultiplied(QUARTERS))


@pytest.mark.parametrize("backend", ["gpu", "cpu"])
def test_a_swirl_of_strength_zero_returns_its_input(scene, tmp_path, backend):
    speckle = np.random.RandomState(0).randint(0, 256, (SIZE[1], SIZE[0], 3)) / 255
    save(tmp_path / "in.png", speckle, "uint8")
    options = {"image": tmp_path / "in.png", "values": STILL, "size": SIZE, "backend": backend}
    frame = cells(api.bake_flipbook("swirl", tmp_path, frames=1, **options))[0]
    assert np.abs(frame[..., :3] - speckle).max() < 1.01 / 255


@pytest.mark.parametrize("content", [None, b"", b"\x89PNG\r\n\x1a\n broken off"])
def test_a_missing_or_broken_file_is_named(scene, tmp_path, content):
    obj, path = api.add_effect("swirl"), tmp_path / "holiday é.png"
    if content is not None:
        path.write_bytes(content)
    images = len(bpy.data.images)
    with pytest.raises(SwirlError, match="holiday é"):
        api.set_image(obj, path)
    assert len(bpy.data.images) == images and obj.active_material["picture"] is None


def test_a_file_that_has_gone_is_named_by_the_bake(scene, tmp_path):
    save(tmp_path / "gone.png", spread(QUARTERS) / 255, "uint8")
    obj = api.add_effect("swirl")
    api.set_image(obj, tmp_path / "gone.png")
    (tmp_path / "gone.png").unlink()
    obj.active_material["picture"].reload()
    with pytest.raises(SwirlError, match=r"gone\.png is missing"):
        bake_linear(obj)


@pytest.mark.parametrize("preset", ["swirl", "dissolve"])
def test_the_quad_takes_the_shape_of_an_image_chosen_in_the_panel(scene, preset):
    obj = api.add_effect(preset)
    for image, width in ((bpy.data.images.new("Wide", 30, 10), 6), (None, 2)):
        obj.active_material["picture"] = image
        obj.active_material.update_tag()
        for _ in range(2):
            bpy.context.view_layer.update()
        assert obj.dimensions[:2] == pytest.approx((width, 2))
        assert aspect_of(obj, obj.matrix_world) == pytest.approx(width / 2)
