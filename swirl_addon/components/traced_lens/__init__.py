"""Screen effects that Cycles traces. Each brings an object that turns rays."""

from . import black_hole as black_hole
from . import lamp as lamp
from . import mouth as mouth
