"""What the handlers must know before they import anything heavy.

While the open file has no effect, every handler returns at once, and the rest of the add-on is not
even loaded.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass(slots=True)
class Activity:
    has_effects: bool = False
    has_own_shaders: bool = False
    is_caching: bool = False  # The playhead is being moved to fill a frame cache.
    # This counts every edit, undo and load, so that a cache can tell that it is out of date.
    edits: int = 0
    builds: int = 0  # This counts what the sync engine has built.
    # These are changes to the user's settings that they have not been shown yet.
    notices: list[str] = field(default_factory=list)
    _is_hushed: bool = False

    def tell(self, notice: str) -> None:
        if self._is_hushed:
            return
        print(f"Swirl FX note: {notice}")
        self.notices.append(notice)

    @contextmanager
    def hushed(self) -> Iterator[None]:
        """Is for work in a scene that the user never sees."""
        self._is_hushed = True
        try:
            yield
        finally:
            self._is_hushed = False


ACTIVITY = Activity()
