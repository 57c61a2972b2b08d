"""What the engines' folders of one bake are made from. It is worked out once for all of them."""

from dataclasses import dataclass
from functools import cached_property

from ..flipbook.run import Baked
from . import players
from .live import live
from .objects import GameObject, objects_of
from .shader import EngineShader
from .takes import Take


@dataclass(frozen=True)
class Contents:
    baked: Baked
    take: Take

    @cached_property
    def players(self) -> list[EngineShader]:
        return players.players_of(self.baked)

    @cached_property
    def shaders(self) -> list[EngineShader]:
        """The players, and then the live shader if there is one."""
        plan = self.baked.plan
        return [*self.players, live(plan)] if plan.has_live_shader else self.players

    @cached_property
    def particles(self) -> EngineShader | None:
        return players.particles(self.baked)

    @cached_property
    def objects(self) -> list[GameObject]:
        return objects_of(self.baked.plan, self.shaders, self.take)
