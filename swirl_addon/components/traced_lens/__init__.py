"""Screen effects that Cycles traces. Each brings a lens that turns rays, of one of three kinds."""

from . import flat as flat
from . import lamp as lamp
from . import mouth as mouth
from . import surround as surround
