"""Portals that lead to an exit: the routes that show it, and what goes through."""
