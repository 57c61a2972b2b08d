"""Finds the classes of a registry, so that a new member is a new file and nothing else."""

import pkgutil
from importlib import import_module
from typing import TypeVar

_Member = TypeVar("_Member")


def members_of(package: str, base: type[_Member]) -> list[_Member]:
    """Imports each module of the package, and makes one of each subclass of `base` in them."""
    members = []
    for entry in pkgutil.iter_modules(import_module(package).__path__):
        module = import_module(f"{package}.{entry.name}")
        for found in vars(module).values():
            is_subclass = isinstance(found, type) and issubclass(found, base) and found is not base
            if is_subclass and found.__module__ == module.__name__:
                members.append(found())
    return members
