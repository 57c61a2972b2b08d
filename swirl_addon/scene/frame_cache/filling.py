"""Draws the frames that a cache lacks: each just before a render needs it, or all at once."""

import atexit
import math
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import bpy
from bpy.app import handlers
from bpy.types import Depsgraph, Image, Material, Scene

from ... import compat
from ...activity import ACTIVITY
from ...cache import files, trial
from ...cache.files import State
from ...cache.filters import LEFT_OUT
from ...cache.picture import Picture
from ...cache.worker import Request, Ticket
from ...errors import SwirlError
from ...model.passes import FILTER_GRID
from .. import sync
from ..compositor import screens
from ..state import playhead, survey
from ..state.contents import effects_in
from ..state.owner import Owner, effect_of, materials_of
from ..state.substitutes import FRAMES_KEY
from . import sizes, storage
from .pictures import Pictures

MOST_BYTES = 500 << 30  # of one effect's frames, before they are compressed
_BYTES_A_PIXEL = 8
_CURES = {
    State.FOREIGN: "delete those that you do not want, and run `swirl cache`",
    State.LEFT_OUT: "there it blurs the frame or mixes its colors, which cached frames cannot do",
}


@dataclass
class _Render:
    """What the render's thread shares with the interface."""

    label: str = ""
    ticket: Ticket | None = None  # The render is waiting for this.
    is_running: bool = False  # Exporters evaluate a scene as a render does, but read no image.
    is_canceled: bool = False
    seen: set[tuple[int, int, int]] = field(default_factory=set)  # a scene, an owner and a frame
    enlarged: set[int] = field(default_factory=set)  # The user has been told of these owners.
    left_out: set[int] = field(default_factory=set)  # They have been told of these too.
    last_frame: int | None = None  # With Persistent Data, Cycles still holds this frame's images.


render = _Render()
failures: dict[int, str] = {}  # By an owner's session uid, this says why its last frame failed.
_has_slow_work = False


@dataclass(frozen=True)
class Frame:
    """One file of a cache, and what it should hold."""

    file: Path
    picture: Picture

    @classmethod
    def of(cls, image: Image, picture: Picture) -> "Frame":
        return cls(files.file_of(storage.folder_of(image), picture.number), picture)

    @property
    def state(self) -> State:
        return files.state_of(self.file, self.picture.key, self.picture.size[1])

    @property
    def is_due(self) -> bool:
        """A frame that the user has painted on is theirs."""
        return self.state in (State.MISSING, State.STALE)

    @property
    def is_left_out(self) -> bool:
        """Until it is drawn, this goes by the filter's trial, which has its default values."""
        if self.is_due:
            return trial.is_left_out(self.picture.effect)
        return self.state is State.LEFT_OUT

    def ticket(self, can_wait: bool = False) -> Ticket:
        return Ticket(Request(self.picture, self.file, can_wait=can_wait))


def is_cached(owner: Owner | None) -> bool:
    return FRAMES_KEY.on(owner) is not None and effect_of(owner) is not None


def owners_in(scene: Scene) -> list[Owner]:
    """Gives the cached effects that the scene shows, also through its portals."""
    if not storage.has_any():
        return []
    views = [each for each in bpy.data.scenes if survey.VIEW_KEY in each]
    found: list[Owner] = []
    for placed in (placed for each in (scene, *views) for placed in effects_in(each)):
        found += (each for each in (placed.obj, *materials_of(placed.obj)) if each)
    # Geometry nodes can bring in a material that no object of any scene has.
    for owner, _ in storage.cached_owners():
        is_placed = any(map(survey.scenes_of, survey.carriers_of(owner)))
        if isinstance(owner, Material) and owner.users and not is_placed:
            found.append(owner)
    return [owner for owner in dict.fromkeys(found) if is_cached(owner)]


def frames_rendered(scene: Scene) -> range:
    """EEVEE's motion blur reads the frames on either side too."""
    if scene.render.use_motion_blur and scene.render.engine == compat.EEVEE:
        return range(max(scene.frame_start - 1, 0), scene.frame_end + 2)
    return range(scene.frame_start, scene.frame_end + 1, scene.frame_step)


def _frames(
    owners: Sequence[Owner], scene: Scene, numbers: Sequence[int]
) -> Generator[tuple[Owner, Frame], None, None]:
    """Plays the scene if a size follows the camera, and puts its playhead back."""
    if not (owners and numbers):
        return
    pictures = {owner: Pictures(owner, scene) for owner in owners}
    for owner, own in pictures.items():
        width, height = own.size(None).pixels
        layers = math.prod(FILTER_GRID) if own.effect.is_filter else 1
        if len(numbers) * layers * width * height * _BYTES_A_PIXEL > MOST_BYTES:
            raise SwirlError(
                f"{len(numbers):,} frames of {owner.name!r} at {width}x{height} px are over the "
                f"limit of {MOST_BYTES >> 30} GB: cache fewer frames, or smaller ones"
            )
        own.on(numbers[-1], own.size(None))  # This refuses what is past another limit.
    has_surface = any(isinstance(owner, Material) for owner in owners)
    with playhead.kept(scene):
        for number in numbers:
            if has_surface:
                scene.frame_set(number)
            for owner, own in pictures.items():
                picture = own.on(number, own.size(sizes.depsgraph_of(scene)))
                yield owner, Frame.of(owner[FRAMES_KEY], picture)


def fill(owners: Sequence[Owner], scene: Scene, numbers: range) -> Generator[float, None, int]:
    """Yields the fraction done, and returns how many frames it drew. Closed early, it keeps those
    that are whole."""
    drawn, total, frames = 0, len(owners) * len(numbers), _frames(owners, scene, numbers)
    asked: deque[tuple[int, Owner, Ticket]] = deque()

    def wait_for_oldest() -> Iterator[float]:
        index, owner, ticket = asked[0]
        for fraction in ticket.steps():
            yield (index + fraction) / total
        asked.popleft()
        owner[FRAMES_KEY].buffers_free()
        failures.pop(owner.session_uid, None)

    ACTIVITY.is_caching = True
    try:
        for index, (owner, frame) in enumerate(frames):
            yield (asked[0][0] if asked else index) / total
            if frame.is_due:
                trial.require_passed(frame.picture.effect)
                asked.append((index, owner, frame.ticket()))
                drawn += 1
            if len(asked) > 1:  # The child has its next frame already, and so never waits.
                yield from wait_for_oldest()
        while asked:
            yield from wait_for_oldest()
    finally:
        for _, _, ticket in asked:
            ticket.cancel()
        frames.close()
        ACTIVITY.is_caching = False
    return drawn


def gaps(owners: Sequence[Owner], scene: Scene) -> Iterator[tuple[State, str]]:
    """Says which of the scene's frames a farm would lack. It plays only those that are on disk."""
    found: dict[tuple[Owner, State], list[int]] = defaultdict(list)
    numbers = frames_rendered(scene)
    for owner in owners:
        pictures, folder, on_disk = Pictures(owner, scene), storage.folder_of(owner[FRAMES_KEY]), []
        for number in numbers:
            _, file_number = pictures.moment(number)
            if files.state_of(files.file_of(folder, file_number), b"", 0) is State.MISSING:
                found[owner, State.MISSING].append(file_number)
            else:
                on_disk.append(number)
        for _, frame in _frames([owner], scene, on_disk):
            if (state := frame.state) is not State.CURRENT:
                found[owner, state].append(frame.picture.number)
    for (owner, state), wrong in found.items():
        counted = f"{len(wrong)} of the {len(numbers)} cached frames of {owner.name!r}"
        cure = _CURES.get(state, "run `swirl cache`")
        yield state, f"{counted} are {state.value}, from frame {wrong[0]}: {cure}"


def _draw_for_render(owner: Owner, scene: Scene, depsgraph: Depsgraph | None) -> None:
    """The render waits meanwhile. No handler can stop it, so a failure is reported."""
    number, image = scene.frame_current, owner[FRAMES_KEY]
    if render.is_canceled or (job := (scene.session_uid, owner.session_uid, number)) in render.seen:
        return
    render.seen.add(job)
    render.last_frame = number
    try:
        pictures = Pictures(owner, scene)
        frame = Frame.of(image, pictures.on(number, size := pictures.size(depsgraph)))
        if size.wanted and owner.session_uid not in render.enlarged:
            render.enlarged.add(owner.session_uid)
            ACTIVITY.tell(f"On frame {number}, {enlarged(owner, size)}")
        if frame.is_due:
            render.label = f"Drawing frame {number} of {owner.name}"
            render.ticket = trial.begin(pictures.effect)
            render.ticket.result()
            render.ticket = frame.ticket()
            render.ticket.result()
            image.buffers_free()
        failures.pop(owner.session_uid, None)
        if frame.state is State.LEFT_OUT and owner.session_uid not in render.left_out:
            render.left_out.add(owner.session_uid)
            ACTIVITY.tell(f"On frame {number}, {owner.name!r} {LEFT_OUT}")
    except SwirlError as error:
        if not render.is_canceled:
            note_failure(owner, error)
    finally:
        render.ticket = None


def note_failure(owner: Owner, error: SwirlError) -> None:
    message = f"The frames of {owner.name!r} could not be drawn: {error}"
    if failures.get(owner.session_uid) != message:
        print(f"Swirl FX: {message}")
        failures[owner.session_uid] = message
        ACTIVITY.edits += 1  # This has the panel run its checks again.


def enlarged(owner: Owner, size: sizes.FrameSize) -> str:
    return f"{owner.name!r} is drawn {size.height} px high, but is seen {size.wanted} px high"


def cancel_render() -> None:
    render.is_canceled = True
    if ticket := render.ticket:
        ticket.cancel()


def _before_render(*_: object) -> None:
    render.is_running, render.is_canceled = True, False
    render.seen.clear()
    render.enlarged.clear()
    render.left_out.clear()


def _after_render(*_: object) -> None:
    render.is_running = False


def _before_frame(scene: Scene, _: object = None) -> None:
    """Screen effects are drawn here, since a render of strips alone evaluates no scene."""
    for placed in screens.in_scene(scene):
        if is_cached(placed.obj):
            _draw_for_render(placed.obj, scene, None)


def _frame_evaluated(scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode != "RENDER" or not render.is_running:
        return
    for block in depsgraph.ids:
        if isinstance(block, Material) and is_cached(block.original):
            _draw_for_render(block.original, scene, depsgraph)


def _drop_stale_render_data(scene: Scene, _: object = None) -> None:
    """Cycles never reads a file again that it holds, so it must let go of one that will change."""
    output, number = scene.render, render.last_frame
    is_held = output.use_persistent_data and output.engine == "CYCLES"
    if number is None or not is_held or bpy.app.is_job_running("RENDER"):
        return
    for owner in owners_in(scene):
        with suppress(SwirlError):
            pictures = Pictures(owner, scene)
            picture = pictures.on(number, pictures.size(sizes.depsgraph_of(scene)))
            if Frame.of(owner[FRAMES_KEY], picture).is_due:
                render.last_frame = None
    if render.last_frame is None:
        output.use_persistent_data = False
        output.use_persistent_data = True


def finish_before_next_operator(owner: Owner) -> None:
    """Has the slow components built at the scene's next update. No timer does that for a script,
    but Blender updates the scene before it runs an operator, such as an exporter."""
    global _has_slow_work
    if bpy.app.background:
        _has_slow_work = True
        owner.update_tag()


def _finish_slow_work(scene: Scene, _: object = None) -> None:
    global _has_slow_work
    if _has_slow_work:
        _has_slow_work = False
        sync.run(scene, with_slow=True)


def _before_save(file: str, _: object = None) -> None:
    if file:  # The startup file has no path.
        storage.before_save(file)


def _after_save(file: str, _: object = None) -> None:
    storage.after_save()
    if file:
        storage.delete_unused(file)


def _after_failed_save(*_: object) -> None:
    storage.after_save()


_HOOKS: tuple[tuple[list[Callable[..., None]], Callable[..., None]], ...] = (
    (handlers.depsgraph_update_post, _drop_stale_render_data),
    (handlers.depsgraph_update_post, _finish_slow_work),
    (handlers.render_init, _drop_stale_render_data),
    (handlers.render_init, _before_render),
    (handlers.render_pre, _before_frame),
    (handlers.frame_change_post, _frame_evaluated),
    (handlers.render_complete, _after_render),
    (handlers.render_cancel, _after_render),
    (handlers.save_pre, _before_save),
    (handlers.save_post, _after_save),
    (handlers.save_post_fail, _after_failed_save),
)


def subscribe() -> None:
    """Follows renders and saves from now on, also in a script that has not enabled the add-on."""
    if _before_frame not in handlers.render_pre:
        atexit.register(unsubscribe)
        for hook, callback in _HOOKS:
            hook.append(handlers.persistent(callback))


def unsubscribe() -> None:
    atexit.unregister(unsubscribe)
    for hook, callback in _HOOKS:
        if callback in hook:
            hook.remove(callback)
