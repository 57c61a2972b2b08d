"""A user's shader that is drawn a whole image at a time: its passes, and what each of them reads.

Buffers, mips, cube maps and volumes need that. Such an effect's own GLSL only shows the result.
"""

from dataclasses import dataclass
from typing import NamedTuple

from ..shaders import Source
from .parameters import Menu

IMAGE_TAB = "Image"
BUFFERS = ("Buffer A", "Buffer B", "Buffer C", "Buffer D")
STEPS_A_SECOND = 60  # as on Shadertoy
MOST_PASSES = 16
LARGEST_SIDE = 8192  # of a buffer or a frame
# A filter's cached frame has these columns and rows of layers: one of places, and one for each
# display-encoded gray. The grays lie closer in the dark, where a gamma curve bends most.
FILTER_GRID = 2, 4
FILTER_LEVELS = 0.0, 1 / 32, 1 / 8, 5 / 16, 5 / 8, 1.0, 2.0
# The compositor reads a missing file as zeros. So a filter's layers, and a clear frame, have this
# added to their alpha. It is the least that a half float holds on every device.
WRITTEN_ALPHA = 2.0**-14


class Stock(Menu):
    """What a channel can read other than a buffer. All are generated."""

    IMAGE = "image", "Image", "An image or a movie of your own"
    COLOR_NOISE = "color_noise", "Color Noise", "Like Shadertoy's RGBA Noise Medium"
    SMALL_COLOR_NOISE = "small_color_noise", "Small Color Noise", "Like its RGBA Noise Small"
    GRAY_NOISE = "gray_noise", "Gray Noise", "Like its Gray Noise Medium"
    SMALL_GRAY_NOISE = "small_gray_noise", "Small Gray Noise", "Like its Gray Noise Small"
    BLUE_NOISE = "blue_noise", "Blue Noise", "Fine, even grain"
    BAYER = "bayer", "Bayer", "An ordered dither of 8 by 8"
    STONE = "stone", "Stone", "In place of its photos of rock, rust and wood"
    PEBBLES = "pebbles", "Pebbles", "A pattern of gray cells"
    STARS = "stars", "Stars", "A dark field with bright specks"
    SKY = "sky", "Sky", "A cube map: a generated sky, or a panorama of your own"
    VOLUME_NOISE = "volume_noise", "Volume Noise", "Like its Noise3D"
    NOTHING = "nothing", "Nothing", "Black, in place of a keyboard"
    SOUND = "sound", "Sound", "A steady spectrum and wave, in place of music"


class Filter(Menu):
    NEAREST = "nearest", "Nearest", "Show each pixel as a hard square"
    LINEAR = "linear", "Linear", "Smooth between texels"
    MIPMAP = "mipmap", "Mipmap", "Smooth, and blurred where it is seen small"


class Wrap(Menu):
    CLAMP = "clamp", "Clamp", "Its edge goes on"
    REPEAT = "repeat", "Repeat", "The image tiles without end"


class Channel(NamedTuple):
    """What one sampler of one tab reads."""

    tab: str
    name: str
    source: str  # a `Stock`, or the name of a buffer
    filter: Filter = Filter.LINEAR
    wrap: Wrap = Wrap.CLAMP
    is_guess: bool = False
    image_key: str = ""  # the effect's texture that takes the user's image for it
    is_blurred: bool = False  # The shader asks for coarser mips of it, and it has them.

    @property
    def place(self) -> str:
        return f"{self.tab}/{self.name}"

    @property
    def is_flat(self) -> bool:
        return self.source not in (Stock.SKY, Stock.VOLUME_NOISE)

    @property
    def is_plain_tile(self) -> bool:
        """Tells whether it is read as Blender's own textures are: flat, tiled and with mips."""
        is_image = self.source in list(Stock) and self.is_flat
        return is_image and self.filter is Filter.MIPMAP and self.wrap is Wrap.REPEAT

    @property
    def has_mip_texture(self) -> bool:
        """A cube map or a volume holds its mips in its own texture."""
        return self.filter is Filter.MIPMAP and self.is_flat

    @property
    def is_read(self) -> bool:
        """A shader may ask for no more than its size."""
        return not (self.is_guess and self.source == Stock.NOTHING)


@dataclass(frozen=True, eq=False)
class Pass:
    sources: tuple[Source, ...]  # They define `fx_pass`, and read channel n as the texture `c<n>`.
    channels: tuple[Channel, ...]
    target: str = ""  # the buffer that it writes; none for the pass that only gives the picture
    index: int = 0  # ISF's PASSINDEX
    size: tuple[str, str] = ("WIDTH", "HEIGHT")  # formulas, as `custom.isf.evaluated` takes them
    is_float: bool = True
    is_persistent: bool = True  # Its buffer keeps its pixels from one step to the next.


def remembering(passes: tuple[Pass, ...]) -> tuple[Pass, ...]:
    """Gives the passes that must run on every step since time began: those whose buffers are read
    on the next step, and all that those are made from."""
    persistent = {each.target for each in passes if each.target and each.is_persistent}
    written: set[str] = set()
    needed: set[str] = set()
    for each in passes:
        needed |= ({channel.source for channel in each.channels} & persistent) - written
        written.add(each.target)
    for _ in passes:
        for each in passes:
            if each.target in needed:
                needed |= {channel.source for channel in each.channels}
    return tuple(each for each in passes if each.target in needed)
