"""What a render cannot show of a user's own shader."""

from collections.abc import Iterator

from bpy.types import Scene

from ..scene import own_shaders
from ..scene.component import Look, LookComponent, Order, Problem


class OwnShader(LookComponent):
    name = "own_shader"
    order = Order.TABLE
    keys = (own_shaders.TEXT_KEY, own_shaders.STAMP_KEY)
    example = "api.add_shader(api.new_shader())"

    def applies_to(self, look: Look) -> bool:
        return look.effect.custom is not None

    def problems(self, look: Look, scene: Scene) -> Iterator[Problem]:
        if message := own_shaders.problem_with(look.owner, look.effect):
            yield Problem(message)
