"""The ways that a new effect can face."""

from .parameters import Menu


class Align(Menu):
    WORLD = "world", "World", "Upright, facing the front"
    VIEW = "view", "View", "Facing the view"
    CURSOR = "cursor", "3D Cursor", "Turned as the cursor is"
    SURFACE = "surface", "Surface", "Flat on the surface under the cursor"
