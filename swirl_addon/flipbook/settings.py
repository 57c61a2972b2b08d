"""What a bake can be asked for. The command line, the operator and the panel are made from this.

Enabling the add-on imports this module, so it imports nothing heavy.
"""

import re
from dataclasses import dataclass, field, fields, replace

from ..errors import SwirlError, unknown
from ..model.menus import POST_PROCESSING, Shape, Tonemap
from ..model.parameters import Choice, Menu, Param, ParamType, Unit, Value, Values, check
from .maps import map_types, map_types_named

OWN_RAMP = "own"


class Backdrop(Menu):
    AUTO = "auto", "Automatic", "Your image; without one, a black hole on transparency"
    IMAGE = "picture", "Image", "Your image, or else the built-in one"
    CAMERA = "camera", "Camera", "A render of the scene's camera, on the first frame baked"
    NONE = "none", "Nothing", "Only the effect's own emission and alpha"


class Format(Menu):
    PNG = "png", "PNG", "8 bits, sRGB"
    TGA = "tga", "TGA", "8 bits, sRGB"
    EXR = "exr", "EXR", "Half floats, linear, never tone-mapped"
    WEBP = "webp", "WebP", "8 bits, sRGB, lossy: a fraction of the download"


class Alpha(Menu):
    AUTO = "auto", "Automatic", "Premultiplied for Godot, Unity and Unreal, else straight"
    STRAIGHT = "straight", "Straight", "For ordinary alpha blending; glow gets an alpha"
    PREMULTIPLIED = "premultiplied", "Premultiplied", "Holds glow and alpha exactly"
    ADDITIVE = "additive", "Additive", "Opaque on black"


class BlendSpace(Menu):
    AUTO = "auto", "Automatic", "In sRGB for the web alone, else in linear light"
    LINEAR = "linear", "Linear", "In linear light: Blender, Unity, Unreal, Godot 3D, three.js"
    SRGB = "srgb", "sRGB", "After encoding: browsers, PixiJS, Phaser, Godot 2D"


class Depth(Menu):
    AUTO = "auto", "Automatic", "EXR beside an EXR sheet, else 8 bits"
    BYTE = "8", "8-bit", "PNG, or TGA beside a TGA sheet"
    WORD = "16", "16-bit", "PNG; browsers read only 8 of the bits"
    HALF = "exr", "EXR", "Store half floats, which keep the most detail"


class Device(Menu):
    AUTO = "auto", "Automatic", "The GPU if it has a driver, else the processor"
    GPU = "gpu", "GPU", "The graphics card"
    CPU = "cpu", "CPU", "The processor: slower, and the same image"


class Engine(Menu):
    GODOT = "godot", "Godot 4", "Textures, SpriteFrames, shaders, and ready 2D and 3D scenes"
    UNITY = "unity", "Unity URP", "Textures with their import settings, shaders and materials"
    UNREAL = "unreal", "Unreal", "Textures, Paper2D sprites and code for a Custom node"
    WEB = "web", "Web", "An atlas for PixiJS and Phaser, a three.js module and a demo page"


class View(Menu):
    AUTO = "auto", "Automatic", "Face an effect or a flat thing, or else look from the front"
    FRONT = "front", "Front", "Look from the front, along +Y"
    TOP = "top", "Top", "Look straight down"
    ISOMETRIC = (
        "isometric",
        "Isometric",
        "Look from a corner, with floor tiles twice as wide as high",
    )
    CAMERA = "camera", "Camera", "Look through the scene's camera"


class Offer(Menu):
    """What an engine's folder holds. If none of a kind is chosen, all are."""

    SPRITE = "sprite", "Sprite", "The engine's own sprite or atlas"
    PLAYER = "player", "Player", "Shaders that play the maps"
    LIVE = "live", "Live", "The effect itself as a shader"
    FLAT = "2d", "2D", "Godot's 2D scenes"
    SPATIAL = "3d", "3D", "Godot's 3D scenes"


# What each quality sets.
QUALITIES: dict[Choice, Values] = {
    Choice("phone", "Phone", "64 frames of 128 px: a 1024 px sheet, compressed"):
        {"frames": 64, "size": (128, 128), "samples": 8, "compress": True},
    Choice("desktop", "Desktop", "64 frames of 256 px: a 2048 px sheet"):
        {"frames": 64, "size": (256, 256), "samples": 4, "compress": False},
    Choice("hero", "Hero", "64 frames of 512 px: a 4096 px sheet, for what fills the screen"):
        {"frames": 64, "size": (512, 512), "samples": 8, "compress": False},
}  # fmt: skip
MAX_SIDE = 16384
MAX_FRAMES = 4096
_MAPS = tuple(Choice(kind.id, kind.label, kind.tooltip) for kind in map_types().values())
_DIMENSIONS = {Offer.FLAT, Offer.SPATIAL}


def _option(label: str, tooltip: str, default: Value, *ranges: Value, **more: Value) -> Value:
    """A field of Settings. With `automatic`, its default is only where a slider starts."""
    is_automatic, is_list = more.pop("automatic", False), more.pop("is_list", False)
    types = {bool: ParamType.BOOL, int: ParamType.INT, float: ParamType.FLOAT}
    if isinstance(default, Menu):
        more["choices"] = default.choices()
    row = Param("", label, tooltip, default, *ranges, **more)
    row = replace(row, type=types.get(type(default), ParamType.ENUM))
    unset = None if is_automatic else () if is_list else default
    return field(default=unset, metadata={"list" if is_list else "row": row})


def _from_preset(key: str) -> Value:
    return field(default=None, metadata={"row": POST_PROCESSING[key]})


# fmt: off
@dataclass(frozen=True)
class Settings:
    """None leaves a setting to the effect or its preset."""

    name: str | None = None
    size: tuple[int, int] = (256, 256)
    loop: bool | None = None
    palette: str | None = None  # a file, or a list of hex colors
    frames: int = _option("Frames", "Number of cells in the sheet", 64, (1, MAX_FRAMES), (1, 256))
    columns: int | None = _option("Columns", "Cells across; by default the squarest grid",
                                  8, (1, MAX_FRAMES), automatic=True)
    duration: float | None = _option(
        "Duration", "Seconds that the flipbook lasts; sets this bake's loop length",
        2.0, (0.01, 3600.0), (0.25, 10.0), Unit.TIME, automatic=True)
    frame_start: float | None = _option("Start", "First frame of the timeline or footage to sample",
                                        1.0, (-1e6, 1e6), automatic=True)
    frame_end: float | None = _option("End", "Last frame of the timeline or footage to sample",
                                      48.0, (-1e6, 1e6), automatic=True)
    ramp: str = _option("Ramp", "A ready-made ramp for this bake", OWN_RAMP, choices=(
        Choice(OWN_RAMP, "The Effect's", "Whatever animation the effect has"), *Shape.choices()))
    clips: bool = _option("Clips", "Open, loop and close in one sheet, joining with no jump", False)
    backdrop: Backdrop = _option("Background", "What a distortion is baked over", Backdrop.AUTO)
    samples: int = _option("Samples", "More in each pixel give smoother edges", 4, (1, 64))
    exposure: float | None = _from_preset("exposure")
    tonemap: Tonemap | None = _from_preset("tonemap")
    bloom: float | None = _from_preset("bloom")
    padding: int | None = _option("Padding", "Empty pixels inside each edge of a cell",
                                  2, (0, 4096), (0, 32), automatic=True)
    format: Format = _option("Format", "File format of the sheet", Format.PNG)
    alpha: Alpha = _option("Alpha", "How the sheet stores transparency", Alpha.AUTO)
    blend_space: BlendSpace = _option("Blend Space", "Where the engine blends it", BlendSpace.AUTO)
    maps: tuple[str, ...] | None = _option("Maps", "The sheets to write; color is always one",
                                           "color", choices=_MAPS, is_list=True, automatic=True)
    data_scale: float = _option("Map Scale", "Size of the data maps, against the color sheet's",
                                1.0, (0.01, 1.0), (0.125, 1.0), Unit.FACTOR)
    data_depth: Depth = _option("Map Depth", "Precision of the data maps", Depth.AUTO)
    sequence: bool = _option("Frame Sequence", "Also write each frame as a numbered file", False)
    preview: bool = _option("Animated Preview", "Also write an animated WebP to share", False)
    engine: tuple[Engine, ...] = _option("Engines", "Write a ready folder for each",
                                         Engine.GODOT, is_list=True)
    backend: Device = _option("Device", "What draws the frames", Device.AUTO)
    scenes: tuple[Offer, ...] = _option("Scenes", "What each engine gets; by default, all",
                                        Offer.SPRITE, is_list=True)
    view: View = _option("View", "Where a collection or a selection is seen from", View.AUTO)
    directions: int = _option("Directions", "Views evenly round it, one after another in the sheet",
                              1, (1, 16))
    blend_loop: bool = _option(
        "Fade to Loop", "Loop a render or footage: fade its end into its start", False)
    alpha_from_brightness: bool = _option(
        "Remove Black", "Take the alpha of footage from its brightness", False)
    repeat: bool = _option("Round Speeds", "Repeat the pattern itself, with no dissolve", False)
    shutter: float = _option("Shutter", "Motion blur, in frames of the flipbook", 0.0, (0.0, 1.0),
                             (0.0, 1.0), Unit.FACTOR)
    tight: bool = _option("Tight", "Frame the cell to what is lit", False)
    power_of_two: bool = _option("Power of Two", "Round the frames and the size to that", False)
    drop_alpha: bool = _option("Drop Empty Alpha", "Write RGB if it covers nothing, or all", False)
    smallest: bool = _option("Smallest PNG", "Take longer to write a smaller file", False)
    compress: bool = _option("Compress", "Have the engine compress the color sheet", False)
    budget: float = _option("Budget", "Megabytes of video memory to pick frames, size and maps for",
                            0.0, (0.0, 4096.0), (0.0, 16.0))
    palette_size: int = _option("Colors", "Pixel art with so many colors; 0 is off", 0, (0, 256))
    dither: float = _option("Dither", "Mix the colors of pixel art in a still pattern", 0.5,
                            (0.0, 1.0), (0.0, 1.0), Unit.FACTOR)
    # fmt: on

    @property
    def is_pixel_art(self) -> bool:
        return bool(self.palette_size or self.palette)

    @property
    def has_view(self) -> bool:
        """Whether they ask for more than the effect seen face on."""
        return self.view is not View.AUTO or self.directions > 1

    @property
    def needs_render(self) -> bool:
        """Whether they ask for what an effect's own GLSL cannot give."""
        return self.has_view or any(kind.needs_render for kind in map_types_named(self.maps))

    def offers(self, offer: Offer) -> bool:
        kind = _DIMENSIONS if offer in _DIMENSIONS else set(Offer) - _DIMENSIONS
        return offer in self.scenes or kind.isdisjoint(self.scenes)

    @property
    def is_hdr(self) -> bool:
        return self.format is Format.EXR

    def updated(self, changes: Values) -> "Settings":
        """With `changes` checked and applied. A change to None is no change."""
        known = [field.name for field in fields(self)]
        for key in changes.keys() - known:
            raise unknown("bake option", key, known)
        return replace(self, **{k: _checked(k, v) for k, v in changes.items() if v is not None})


# The settings that hold one value, and those that hold any number of their choices.
ROWS, LISTS = (
    {f.name: replace(f.metadata[kind], key=f.name) for f in fields(Settings) if kind in f.metadata}
    for kind in ("row", "list")
)


def _checked(key: str, value: Value) -> Value:
    if key == "size":
        return cell_size(value)
    if key in ("name", "palette"):
        return str(value)
    if key in LISTS:  # from "a,b" or a collection, in the order of the choices
        items = value if isinstance(value, list | tuple | set | frozenset) else [value]
        words = (word.lower() for item in items for word in str(item).replace(",", " ").split())
        given = {check(LISTS[key], word) for word in words if word != "none"}
        member = type(LISTS[key].default)
        return tuple(member(choice.id) for choice in LISTS[key].choices if choice.id in given)
    row = ROWS.get(key) or Param(key, default=False, type=ParamType.BOOL)
    return type(row.default)(check(row, str(value) if row.choices else value))


def cell_size(value: Value) -> tuple[int, int]:
    """From 256, "256x128" or (256, 128)."""
    text = "x".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
    match = re.fullmatch(r"\s*(-?\d{1,12})\s*(?:[x×]\s*(-?\d{1,12})\s*)?", text, re.IGNORECASE)
    if not match:
        raise SwirlError(f"size must be like 256 or 256x128, not {value!r}")
    size = int(match[1]), int(match[2] or match[1])
    if min(size) < 1 or max(size) > MAX_SIDE:
        raise SwirlError(f"size must be from 1 to {MAX_SIDE} px, not {text}")
    return size
