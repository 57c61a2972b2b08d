"""Tries a user's shader in the child process, before this one gives it to the driver.

Loops are capped, but a driver can still hang or crash while it compiles a shader.
"""

from ..errors import SwirlError
from ..model.effect import Effect
from ..model.timeline import steady
from .picture import picture_of
from .worker import Request, Ticket

SECONDS = 60.0
_SIZE = 16, 16

_trials: dict[Effect, Ticket] = {}


def begin(effect: Effect) -> Ticket:
    """Starts its trial, unless it has had one."""
    if effect not in _trials or _trials[effect].is_canceled:
        uniforms = steady(effect, effect.defaults).uniforms(1, None)
        picture = picture_of(effect, effect.defaults, uniforms, _SIZE)
        _trials[effect] = Ticket(Request(picture, seconds=SECONDS, is_trial=True))
    return _trials[effect]


def require_passed(effect: Effect) -> None:
    """Waits for its trial, and raises if it failed. Asking again then tries again, since a busy
    machine can fail a shader that is sound."""
    if not effect.custom:
        return
    try:
        begin(effect).result()
    except (SwirlError, KeyboardInterrupt):
        _trials.pop(effect, None)
        raise


def has_passed(effect: Effect) -> bool:
    """Gives False while its trial goes on, and raises if it failed."""
    if not effect.custom:
        return True
    if not begin(effect).is_done():
        return False
    begin(effect).result()
    return True


def count_finished() -> int:
    return sum(ticket.is_done() for ticket in list(_trials.values()))
