"""What scripts, operators and the command line call. Bad input raises `SwirlError`.

An `effect` argument is an object with an effect, or the effect's material; None is the active one.
Each module here is imported when one of its names is first used, so that enabling stays quick.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import SwirlError as SwirlError

if TYPE_CHECKING:
    from .animation import *  # noqa: F403
    from .baking import *  # noqa: F403
    from .checks import *  # noqa: F403
    from .destinations import *  # noqa: F403
    from .effects import *  # noqa: F403
    from .footage import *  # noqa: F403
    from .frame_cache import *  # noqa: F403
    from .holes import *  # noqa: F403
    from .library import *  # noqa: F403
    from .own_shaders import *  # noqa: F403
    from .surroundings import *  # noqa: F403

# A name is looked for in this order, so the modules that most sessions need come first.
_MODULES = (
    "effects",
    "library",
    "animation",
    "checks",
    "destinations",
    "surroundings",
    "holes",
    "footage",
    "own_shaders",
    "frame_cache",
    "baking",
)


def _public_names() -> list[str]:
    modules = (import_module(f".{name}", __name__) for name in _MODULES)
    return ["SwirlError", *(name for module in modules for name in module.__all__)]


def _find(name: str) -> object:
    if name == "__all__":
        return _public_names()
    is_private_or_module = name.startswith("_") or Path(__file__).with_stem(name).exists()
    if not is_private_or_module:
        for module_name in _MODULES:
            module = import_module(f".{module_name}", __name__)
            if name in module.__all__:
                globals()[name] = getattr(module, name)
                return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


if not TYPE_CHECKING:
    __getattr__, __dir__ = _find, _public_names
