"""Palettes, as pixel artists download and type them."""

import struct

import numpy as np
import pytest

from swirl_addon import api
from swirl_addon.flipbook.encode import write_image

PALETTE = "#100820,#7a28c8,#ffffff"
COLORS = [(16, 8, 32), (122, 40, 200), (255, 255, 255)]


def swatch_exchange(*swatches):
    """With its swatches in a group, as Illustrator saves them."""
    name = struct.pack(">H", 3) + "é渦\0".encode("utf-16-be")
    bodies = [name + model + struct.pack(f">{len(p)}fH", *p, 2) for model, p in swatches]
    blocks = [(0xC001, name), *((1, body) for body in bodies), (0xC002, b"")]
    content = b"".join(struct.pack(">HI", kind, len(body)) + body for kind, body in blocks)
    return b"ASEF" + struct.pack(">HHI", 1, 0, len(blocks)) + content


SWATCHES = [(b"RGB ", np.divide(color, 255)) for color in COLORS[:2]] + [(b"Gray", [1.0])]
FILES = {
    "windows.hex": "100820\r\n7A28C8\r\n\r\n#ffffff \r\n".encode("utf-8-sig"),
    "wide.hex": "100820\n7a28c8\nffffff".encode("utf-16"),
    "line.hex": b"#100820, #7a28c8, #FFF,",
    "array.txt": b'["#100820",\n "0x7a28c8", "#ffffffff", "#12345600"]',
    "notes.txt": b"# My colors\n#100820 Deep ink\n#7a28c8 // main\n#ffffff\n",
    "numbers.txt": b"16, 8, 32\nrgb(122, 40, 200)\n255;255;255\n",
    "gimp.gpl": b"GIMP Palette\nName: Caf\xe9\nColumns: 3\n#Colors: 3\n#decade\n"
    b" 16   8  32\t0\n122 40 200\t7a28c8\n255 255 255 Paper 2\n",
    "aseprite.gpl": b"GIMP Palette\nChannels: RGBA\n#\n9 9 9 0 Clear\n"
    b"16 8 32 255 A\n122 40 200 255 B\n255 255 255 255 C\n",
    "jasc.pal": b"JASC-PAL\r\n0100\r\n4\r\n16 8 32\r\n122 40 200 255\r\n1 2 3 0\r\n255 255 255\r\n",
    "riff.pal": b"RIFF\x1c\0\0\0PAL data\x10\0\0\0\0\3\3\0"
    + b"".join(bytes([*color, 0]) for color in COLORS),
    "paint_net.txt": b";paint.net Palette File\r\n;Colors: 3\r\n"
    b"FF100820\r\nFF7a28c8\r\n00123456\r\nFFFFFFFF\r\n",
    "argb.txt": b"FF100820\nFF7a28c8\nFFFFFFFF",
    "rgba.hex": b"100820ff\n7a28c8ff\nffffffff",
    "adobe.ase": swatch_exchange(*SWATCHES),
}


def colors_in(palette):
    return api.plan_bake("portal", frames=1, size=8, palette=palette).settings.palette


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_its_colors(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert colors_in(tmp_path / name) == PALETTE


def test_an_image_gives_each_color_that_shows_once(tmp_path):
    texels = [(9, 9, 9, 0), *((*color, 255) for color in COLORS * 2)]
    write_image(tmp_path / "a.png", np.uint8([texels, texels]))
    assert colors_in(tmp_path / "a.png") == PALETTE


@pytest.mark.parametrize("text", [PALETTE, "100820 7A28C8 #fff", "#100820; #7a28c8; #ffffff;"])
def test_a_typed_list_bakes_as_its_colors(tmp_path, text):
    options = {"frames": 1, "size": 16, "exposure": 2, "backend": "cpu"}
    typed, clean = (
        api.bake_flipbook("portal", tmp_path / name, palette=palette, **options).sheet.read_bytes()
        for name, palette in (("typed", text), ("clean", PALETTE))
    )
    assert typed == clean


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"102030\nteal", "a.pal:2: 'teal' is no color"),
        (b"102030, 20304", "a.pal:1"),
        (b"#102030\n#ff88oo", "a.pal:2"),
        (b"1 2 300", "a.pal:1"),
        (b"1 2 3 4 5 6", "a.pal:1"),
        (b"", "0 colors"),
        (b"ff0000ff\nff00ffff", "AARRGGBB or RRGGBBAA"),
        ("\n".join(f"{n:06x}" for n in range(257)).encode(), "257 colors"),
        (swatch_exchange((b"CMYK", [0, 1, 1, 0])), "has CMYK swatches"),
        (swatch_exchange(*SWATCHES)[:60], "cut short"),
        (b"\x80\0\0\0\xe0\xa5\1\0", "Aseprite sprite"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_palette_names_the_cause_and_writes_nothing(tmp_path, content, words):
    (tmp_path / "a.pal").write_bytes(content)
    with pytest.raises(api.SwirlError, match=words):
        api.bake_flipbook("portal", tmp_path / "out", palette=tmp_path / "a.pal")
    assert not (tmp_path / "out").exists()
