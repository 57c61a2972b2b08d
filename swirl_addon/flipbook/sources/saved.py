"""The options of a bake from the panel, or from a .blend file that it was saved in."""

from bpy.types import Material

from ...model.parameters import Value, Values
from ...scene.nodes import materials
from ...scene.state.bake_settings import Holder, effect_to_bake, saved_options
from ..idle import idle_options
from ..settings import Settings


def idle_among_saved(holder: Holder, options: Values, subject: str | None = None) -> set[str]:
    """Names what would do nothing in a bake with those options. The panel grays it out."""
    settings = Settings().updated(options)
    idle = set(idle_options(settings))
    material = holder if isinstance(holder, Material) and effect_to_bake(holder, subject) else None
    if settings.needs_render or (material and materials.is_rewired(material)):
        idle.add("samples")
    return idle


def options_for(holder: Holder, given: Values, subject: str | None = None) -> dict[str, Value]:
    """Gives the `given` options, and those saved with the holder that are of use beside them."""
    saved = saved_options(holder, subject)
    idle = idle_among_saved(holder, {**saved, **given}, subject)
    return {key: value for key, value in saved.items() if key not in idle} | dict(given)
