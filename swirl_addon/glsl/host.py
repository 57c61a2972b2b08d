"""The names that every shader finds declared: see host/prelude.glsl and host/samplers.glsl."""

from collections.abc import Mapping

from .parser import Unit
from .tree import Literal
from .types import BOOL, FLOAT, VOID, vector

BEGIN, MAY_GO_ON, FOOTPRINT = "fx_begin", "fx_may_go_on", "fx_footprint"


def declare_host(
    unit: Unit,
    uniforms: Mapping[str, int],
    constants: Mapping[str, float | None],
    textures: Mapping[str, bool],
) -> None:
    """A constant's value may still be unknown. `textures` says which are noises."""
    for key, width in uniforms.items():
        unit.add_uniform(f"u_{key}", width)
    for name, number in constants.items():
        unit.add_uniform(name).value = None if number is None else Literal(FLOAT, (), number)
    for key, is_noise in textures.items():
        unit.add_routine(f"t_{key}", vector("float", 1 if is_noise else 4), 2)
        if is_noise:
            unit.add_routine(f"t_{key}_seamless", FLOAT, 2, 2, 1)
    unit.add_routine(FOOTPRINT, FLOAT, 2, 2, 1)
    unit.add_routine(BEGIN, VOID, 2, 2)
    unit.add_routine(MAY_GO_ON, BOOL, 1)
