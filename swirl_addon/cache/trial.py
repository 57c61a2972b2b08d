"""Tries a user's shader in the child process, before this one gives it to the driver.

Loops are capped, but a driver can still hang or crash while it compiles a shader. Only what needs
the driver waits for a trial, so adding a shader does not.
"""

from ..compiler.capacity import needs_layers
from ..errors import SwirlError
from ..model.effect import Effect
from ..model.timeline import steady
from .picture import picture_of
from .worker import Request, Ticket

SECONDS = 60.0
SLOW_SECONDS = 2.0
_SIZE = 24, 24

_trials: dict[Effect, Ticket] = {}


def begin(effect: Effect) -> Ticket:
    """Starts its trial, unless it has had one."""
    if effect not in _trials or _trials[effect].is_canceled:
        uniforms = steady(effect, effect.defaults).uniforms(1, None)
        in_layers = needs_layers(effect, effect.chosen(effect.defaults))
        picture = picture_of(effect, effect.defaults, uniforms, _SIZE, in_layers)
        _trials[effect] = Ticket(Request(picture, seconds=SECONDS, is_trial=True))
    return _trials[effect]


def begin_again(effect: Effect) -> Ticket:
    """Also starts it if the last one failed, since a busy machine can fail a shader that is sound.
    This is for what the user asks for."""
    if failure(effect):
        del _trials[effect]
    return begin(effect)


def abandon(effect: Effect) -> None:
    """Ends its trial if that is going on, so that no other shader has to wait for it."""
    if ticket := _trials.get(effect):
        ticket.interrupt()


def require_passed(effect: Effect) -> None:
    """Waits for its trial, and raises if it fails."""
    if effect.custom:
        begin_again(effect).result()


def has_passed(effect: Effect) -> bool:
    """Gives False while its trial goes on, and raises if it failed."""
    if not effect.custom:
        return True
    if not begin(effect).is_done():
        return False
    begin(effect).result()
    return True


def failure(effect: Effect) -> SwirlError | None:
    """Says why its trial failed, if it has had one that did."""
    ticket = _trials.get(effect)
    return ticket.error if ticket and ticket.is_done() and not ticket.is_canceled else None


def wait_for_all() -> None:
    for ticket in list(_trials.values()):
        ticket.wait()


def is_left_out(effect: Effect) -> bool:
    """Tells whether its trial has shown it to be a filter that layers cannot hold."""
    ticket = _trials.get(effect)
    return ticket is not None and ticket.is_done() and not ticket.error and ticket.result() is None


def is_running(effect: Effect) -> bool:
    return effect in _trials and not _trials[effect].is_done()


def was_slow(effect: Effect) -> bool:
    """Tells whether compiling it in this process would hold Blender up."""
    ticket = _trials.get(effect)
    return ticket is not None and ticket.is_done() and ticket.seconds_taken > SLOW_SECONDS


def count_finished() -> int:
    return sum(ticket.is_done() for ticket in list(_trials.values()))
