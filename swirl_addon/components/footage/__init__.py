"""Effects in live-action footage: the plate, its matte, its lens and the light that falls on it."""

from . import catchers as catchers
from . import colors as colors
from . import overscan as overscan
from . import wiring as wiring
