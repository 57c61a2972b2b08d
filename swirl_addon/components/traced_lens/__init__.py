"""Screen effects that Cycles traces. Each brings a lens that turns rays, of one of three kinds."""

from . import flat, lamp, mouth, surround

__all__ = ["flat", "lamp", "mouth", "surround"]
