"""Portals that lead to an exit: the routes that show it, and what goes through to it."""

from . import far_view as far_view
from . import fly_through as fly_through
from . import gates as gates
from . import pass_through as pass_through
from . import rays as rays
from . import window as window
