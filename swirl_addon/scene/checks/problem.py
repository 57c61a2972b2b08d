"""What a check finds."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Problem:
    message: str
    fix_label: str = ""
    fix: Callable[[], object] | None = field(default=None, repr=False, compare=False)
    affects_bakes: bool = False


def setting(target: object, name: str, value: object) -> Callable[[], None]:
    return lambda: setattr(target, name, value)
