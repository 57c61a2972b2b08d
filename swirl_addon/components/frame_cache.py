"""The image sequence that renders play in place of a user's shader that is not made of nodes."""

from collections.abc import Iterable, Iterator
from functools import partial

from bpy.types import ID, Scene

from ..activity import ACTIVITY
from ..errors import SwirlError
from ..model.passes import LARGEST_SIDE
from ..scene import sync
from ..scene.component import Look, LookComponent, Order, Problem
from ..scene.state import substitutes
from ..scene.state.owner import is_editable, write
from ..scene.state.substitutes import FRAMES_KEY, Route

# `scene.frame_cache` is imported on first use, since most files have no shader of the user's.


def _is_borrowed(look: Look) -> bool:
    """Tells whether its frames are another's: those of the effect that it is a duplicate of, or of
    the file that it was appended from."""
    from ..scene.frame_cache import storage

    image, uid = FRAMES_KEY.on(look.owner), look.owner.session_uid
    if image is None or image.library or image.library_weak_reference:
        return True
    return any(own == image and each.session_uid < uid for each, own in storage.cached_owners())


def _set_height(look: Look, height: int, aspect: float) -> None:
    row = {"resolution": height} if look.effect.passes else {"frame_size": height * max(aspect, 1)}
    write(look.owner, look.effect, {key: int(value) for key, value in row.items()})
    sync.update(look.owner)


class FrameCache(LookComponent):
    name = "frame_cache"
    order = Order.VALUES
    keys = (FRAMES_KEY,)
    example = "api.set_values(api.add_shader(api.new_shader()), render_as='frames')"

    def applies_to(self, look: Look) -> bool:
        return look.effect.custom is not None

    def is_wanted(self, look: Look) -> bool:
        return substitutes.route_of(look.owner, look.effect, look.options) is Route.FRAMES

    def signature(self, look: Look) -> object:
        return _is_borrowed(look)

    def sources(self, look: Look) -> Iterable[ID]:
        """The engine asks this also where it builds nothing, as in a file that was just opened."""
        ACTIVITY.has_own_shaders = True
        if FRAMES_KEY in look.owner or self.is_wanted(look):
            from ..scene.frame_cache import filling

            filling.subscribe()
        return ()

    def build(self, look: Look) -> None:
        from ..scene.frame_cache import storage

        if _is_borrowed(look):
            look.owner[FRAMES_KEY] = storage.new_image(look.owner, FRAMES_KEY.on(look.owner))

    def mute(self, look: Look) -> None:
        look.owner.pop(FRAMES_KEY, None)

    def remove(self, block: ID) -> None:
        block.pop(FRAMES_KEY, None)

    def problems(self, look: Look, scene: Scene) -> Iterator[Problem]:
        if not FRAMES_KEY.on(look.owner):
            return
        from ..cache import filters, trial
        from ..scene.frame_cache import filling, sizes
        from ..scene.frame_cache.pictures import Pictures

        failure = filling.failures.get(look.owner.session_uid)
        if failure and not trial.failure(look.effect):  # That has a check of its own.
            yield Problem(failure)
        try:
            pictures = Pictures(look.owner, scene)
            pictures.on(scene.frame_end, size := pictures.size(sizes.depsgraph_of(scene)))
            now = pictures.on(scene.frame_current, size) if look.effect.is_filter else None
        except SwirlError as error:
            yield Problem(str(error))
            return
        if now and filling.Frame.of(look.owner[FRAMES_KEY], now).is_left_out:
            cause = substitutes.refusal(look.effect, look.options)
            yield Problem(f"{look.owner.name!r} {filters.LEFT_OUT} ({cause})")
        if size.wanted:
            height = min(size.wanted, int(LARGEST_SIDE / max(size.aspect, 1)))
            message = filling.enlarged(look.owner, size)
            if height > size.height and is_editable(look.owner):
                fix = partial(_set_height, look, height, size.aspect)
                yield Problem(message, f"Draw It {height} px High", fix)
            else:
                yield Problem(f"{message}: a frame may be {LARGEST_SIDE} px across at most")
