"""What scripts, operators and the command line call. Bad input raises `SwirlError`.

An `effect` argument is an object with an effect, or the effect's material; None is the active one.
"""

from ..errors import SwirlError as SwirlError
from .animation import *  # noqa: F403
from .baking import *  # noqa: F403
from .checks import *  # noqa: F403
from .destinations import *  # noqa: F403
from .effects import *  # noqa: F403
from .footage import *  # noqa: F403
from .holes import *  # noqa: F403
from .library import *  # noqa: F403
from .own_shaders import *  # noqa: F403
