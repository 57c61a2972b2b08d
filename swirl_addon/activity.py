"""What the handlers must know before they import anything heavy.

While the open file has no effect, every handler returns at once, and the rest of the add-on is not
even loaded.
"""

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

    def tell(self, notice: str) -> None:
        print(f"Swirl FX note: {notice}")
        self.notices.append(notice)


ACTIVITY = Activity()
