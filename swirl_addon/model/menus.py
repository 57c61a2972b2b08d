"""Choices that Blender's properties list. Enabling the add-on imports this, so it stays light."""

from .parameters import Menu, Param, ParamType


class Align(Menu):
    WORLD = "world", "World", "Upright, facing the front"
    VIEW = "view", "View", "Facing the view"
    CURSOR = "cursor", "3D Cursor", "Turned as the cursor is"
    SURFACE = "surface", "Surface", "Flat on the surface under the cursor"


class Shape(Menu):
    OPEN = "open", "Open", "Appear from nothing and settle"
    CLOSE = "close", "Close", "Go back to nothing"
    OPEN_CLOSE = "open_close", "Open and Close", "Open, stay for a while, then close"
    BIRTH = "birth", "Birth", "Burst from nothing to a peak, then sink to a steady value"
    PULSE = "pulse", "Pulse", "Swell from the steady value and return to it"
    FLICKER = "flicker", "Flicker", "Gutter like a failing lamp, and recover"
    COLLAPSE = "collapse", "Collapse", "Swell, fall in on itself, and end with a flash"


class Tonemap(Menu):
    NONE = "none", "None", "Clip at white"
    SOFT = "soft", "Soft", "Keep the darks and roll the highlights off"
    ACES = "aces", "ACES", "A filmic curve with more contrast"


# A preset's `finish`: what a bake does to its frames, unless it is told otherwise.
POST_PROCESSING = {param.key: param for param in (
    Param("exposure", "Exposure", "Brightness, in stops", 0.0, (-20.0, 20.0), (-4.0, 4.0)),
    Param("tonemap", "Tone Map", "How light brighter than white fits into 8 bits",
          Tonemap.NONE, type=ParamType.ENUM, choices=Tonemap.choices()),
    Param("bloom", "Bloom", "How much the highlights glow", 0.0, (0.0, 10.0), (0.0, 2.0)),
)}  # fmt: skip

# These belong to the user's own shaders.
SHADER_SUFFIXES = (".glsl", ".frag", ".fs", ".fsh", ".isf", ".txt")
TEMPLATES = {"vortex": "Vortex", "ripple": "Screen Ripple", "iris": "Iris Transition"}
