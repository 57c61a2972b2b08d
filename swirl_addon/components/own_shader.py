"""What a user's own shader lacks, and what a render cannot show of it."""

import zlib
from collections.abc import Iterator
from functools import partial

from bpy.types import Scene

from ..scene import own_shaders
from ..scene.animation import clock, fcurves, ramp_state
from ..scene.component import Look, LookComponent, Order, Problem
from ..scene.state import images, substitutes
from ..scene.state.owner import is_editable
from ..scene.state.substitutes import Route


def _stamp(look: Look, scene: Scene) -> str:
    """Changes when the frames of its sheet would."""
    owner, curves = look.owner, fcurves.keyed(look.owner)
    moving = {key for key, _ in curves} | fcurves.indirectly_animated(owner)
    values = [value for key, value in look.values.items() if key not in moving]
    pictures = [(image.name, reading) for image, reading in look.images.values()]
    summary = repr((values, pictures, ramp_state.ramps_of(owner), clock.fps_of(scene))).encode()
    return f"{zlib.crc32(summary + b''.join(map(fcurves.fingerprint, curves.values()))):08x}"


class OwnShader(LookComponent):
    name = "own_shader"
    order = Order.SETTINGS
    keys = (own_shaders.TEXT_KEY, own_shaders.STAMP_KEY)
    example = "api.add_shader(api.new_shader())"

    def applies_to(self, look: Look) -> bool:
        return look.effect.custom is not None

    def build(self, look: Look) -> None:
        if substitutes.SHEET_KEY.on(look.owner):
            look.owner[own_shaders.STAMP_KEY] = _stamp(look, look.scene)

    def problems(self, look: Look, scene: Scene) -> Iterator[Problem]:
        from ..cache import trial
        from ..model.custom import channels

        owner, effect, name = look.owner, look.effect, repr(look.owner.name)
        if error := trial.failure(effect):
            yield Problem(f"{name} cannot be drawn. {error}")
        given = {*images.chosen(owner, effect), effect.frame_key}
        for channel, cause in channels.lacking(effect, given):
            if channel.is_guess and is_editable(owner):
                fix = partial(own_shaders.choose_channel, owner, channel.place, "color noise")
                yield Problem(f"{name}: {cause}", "Use Noise", fix, affects_bakes=True)
            else:
                yield Problem(f"{name}: {cause}", affects_bakes=True)
        route = substitutes.route_of(owner, effect, look.options)
        if route is Route.NONE:
            yield Problem(
                f"{name} reads the frame and is too long for nodes, so renders leave it out: it "
                f"previews and bakes ({substitutes.refusal(effect, look.options)})"
            )
        is_stamped = route is Route.SHEET and is_editable(owner)
        if is_stamped and owner.get(own_shaders.STAMP_KEY) != _stamp(look, scene):
            yield Problem(
                f"{name} has changed since its sheet was baked, and renders still play that",
                "Free the Sheet",
                partial(own_shaders.free_sheet, owner),
            )
