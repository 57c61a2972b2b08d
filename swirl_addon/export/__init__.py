"""Live shaders, players and the files that engines need, in a folder for each. Needs no Blender."""

from collections.abc import Generator
from importlib import import_module

from ..flipbook.output import Output
from ..flipbook.run import Baked
from ..flipbook.settings import Engine, Settings
from .contents import Contents
from .folder import Folder
from .objects import GameObject
from .takes import Take, take_of


def export(baked: Baked, output: Output, take: Take | None = None) -> Generator[float, None, None]:
    """Writes each engine's folder for one effect, and yields the fraction done. `take` is what the
    effect does in its scene, if it has one."""
    plan, engines = baked.plan, baked.plan.settings.engine
    contents = Contents(baked, take or take_of(plan.timeline))
    # Live shaders alone replace no sheet, so they leave all that an earlier bake wrote.
    replaces = plan.name if baked.maps else None
    for done, engine in enumerate(engines):
        folder = Folder(engine, plan.name, output, plan.credit, replaces)
        for _ in import_module(f".{engine}", __name__).export(contents, folder):
            yield done / len(engines)
        yield (done + 1) / len(engines)


def layer_prefix(name: str) -> str:
    """The files of an object's layers begin with this."""
    return f"{name}_layer_"


def export_layers(
    engine: Engine, item: GameObject, settings: Settings, credit: str, output: Output
) -> Generator[None, None, None]:
    """Writes the engine's folder for an object of several effects, in short steps."""
    assert settings.name
    folder = Folder(engine, settings.name, output, credit, layer_prefix(settings.name))
    yield from import_module(f".{engine}", __name__).add_objects(folder, [item], settings)
