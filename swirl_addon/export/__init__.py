"""Live shaders, players and the files that engines need, in a folder for each. Needs no Blender."""

from collections.abc import Generator
from importlib import import_module

from ..flipbook.output import Output
from ..flipbook.run import Baked
from ..flipbook.settings import Engine
from .folder import Folder


def export(engine: Engine, baked: Baked, output: Output) -> Generator[None, None, None]:
    """Writes the engine's folder, in short steps."""
    yield from import_module(f".{engine}", __name__).export(baked, Folder(engine, baked, output))
