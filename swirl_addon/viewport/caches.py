"""The one owner of all that the viewport keeps between redraws: names and GPU objects, never
Blender's data."""

import logging
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from functools import lru_cache
from typing import Any, ParamSpec, TypeVar, cast

from gpu.types import GPUBatch

from ..errors import SwirlError

_log = logging.getLogger(__name__)
_P = ParamSpec("_P")
_T = TypeVar("_T")


class Until(Enum):
    """These are the events that end a cache. Each ends those before it too."""

    SCREEN_EDIT = auto()  # This is an edit that leaves the scene's own image alone.
    EDIT = auto()
    LOAD = auto()  # An undo counts as a load.
    DISABLE = auto()


class Caches:
    def __init__(self) -> None:
        self._clearers: list[tuple[Until, Callable[[], None]]] = []
        self.edits = 0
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

    def end(self, event: Until) -> None:
        self.edits += 1
        for until, clear in self._clearers:
            if until.value <= event.value:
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
