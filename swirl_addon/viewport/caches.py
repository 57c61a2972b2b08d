"""The one owner of all that the viewport keeps between redraws: names and GPU objects, never
Blender's data."""

import logging
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum, auto
from functools import lru_cache
from typing import Any, ParamSpec, TypeVar, cast

from gpu.types import GPUBatch

from ..errors import SwirlError

_log = logging.getLogger(__name__)
_P = ParamSpec("_P")
_T = TypeVar("_T")


class Until(IntEnum):
    """These are the events that end a cache. Each ends those before it too."""

    SCREEN_EDIT = auto()  # This is an edit that leaves the scene's own image alone.
    EDIT = auto()
    LOAD = auto()  # An undo counts as a load.
    DISABLE = auto()


class Caches:
    def __init__(self) -> None:
        self._clearers: list[tuple[Until, Callable[[], None]]] = []
        self.edits = 0
        # For each session uid this holds `edits` as it was when Blender last reported a change.
        self.reported: dict[int, int] = self.table(Until.LOAD)
        self.all_reported = 0
        self.batches: dict[int, dict[Hashable, GPUBatch | None]] = self.table(Until.LOAD)
        self.failures: dict[Hashable, str] = self.table(Until.LOAD)
        self._logged: dict[str, None] = self.table(Until.LOAD)

    def table(self, until: Until) -> dict[Any, Any]:
        table: dict[Hashable, object] = {}
        self._clearers.append((until, table.clear))
        return table

    def memoized(self, most: int) -> Callable[[Callable[_P, _T]], Callable[_P, _T]]:
        """Caches a function whose result depends on its arguments alone."""

        def decorate(function: Callable[_P, _T]) -> Callable[_P, _T]:
            cached = lru_cache(most)(function)
            self._clearers.append((Until.DISABLE, cached.cache_clear))
            return cast(Callable[_P, _T], cached)

        return decorate

    def has_changed(self, uid: int, since: int) -> bool:
        return max(self.all_reported, self.reported.get(uid, 0)) > since

    def end(self, event: Until, changed: Iterable[int] | None = None) -> None:
        """`changed` are the session uids of all that has changed, if they are known."""
        self.edits += 1
        if changed is None:
            self.all_reported = self.edits
        else:
            self.reported.update(dict.fromkeys(changed, self.edits))
        for until, clear in self._clearers:
            if until <= event:
                clear()

    @contextmanager
    def reporting(self, what: Hashable, label: str) -> Iterator[None]:
        """Catches an error while drawing. A draw that fails is logged once. It is in `failures`
        until the next edit or load."""
        try:
            yield
        except Exception as error:
            self.failures[what] = message = f"{label} cannot be drawn in the viewport: {error}"
            if message not in self._logged:
                self._logged[message] = None
                _log.error("Swirl FX: %s", message, exc_info=not isinstance(error, SwirlError))


CACHES = Caches()
