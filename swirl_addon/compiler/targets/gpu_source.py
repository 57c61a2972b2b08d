"""A program as GLSL for a GPU: the sources as written, behind the names that they expect.

The host declares `fx_block` (std140, of BLOCK_TYPE) and a `sampler2D s_<key>` for each texture.
The add-on's own GLSL must keep to what Metal accepts, which tests/render/test_metal.py holds.
"""

from array import array
from collections.abc import Mapping

from ... import shaders
from ...glsl import MOST_TURNS
from ...model.effect import Uniforms
from ...model.textures import TextureKind
from ..program import Program
from .sampling import sample_offsets

BLOCK_TYPE = "SwirlBlock"
# Outside a loop, samples share the work that depends only on uniforms, which halves the time on a
# software driver. More than this would take too long to compile.
_MOST_UNROLLED = 8
# The part of host/samplers.glsl that reads each kind of texture.
Samplers = Mapping[TextureKind, str]
PLAIN: Samplers = {kind: kind for kind in TextureKind}


def host_text(*parts: str) -> str:
    return "".join(shaders.load(f"host/{part}").code.strip() + "\n" for part in parts)


def block_definition(program: Program) -> str:
    return host_text("prelude#block").replace("SLOTS", str(max(len(program.uniforms), 1)))


def pack(program: Program, uniforms: Uniforms) -> bytes:
    """The contents of `fx_block`: one vec4 for each uniform."""
    numbers: list[float] = []
    for key, width in program.uniforms:
        numbers += uniforms[key]
        numbers += (0.0, 0.0, 0.0)[: 4 - width]
    return array("f", numbers or [0.0] * 4).tobytes()


def library(program: Program, samplers: Samplers = PLAIN) -> str:
    """Everything but `main`, which calls the entry as FX_ENTRY."""
    slots = enumerate(program.uniforms)
    # Names come first: Blender joins the line after one that ends in "in", such as `main`, to it.
    macros = [("FX_ENTRY", program.entry), *program.aliases, *program.constants]
    macros += [(f"u_{key}", f"(fx_block.slots[{n}].{'xyzw'[:width]})") for n, (key, width) in slots]
    host = host_text("prelude#footprint").replace("MOST_TURNS", f"{MOST_TURNS}.0")
    lines = [*(f"#define {name} {value}" for name, value in macros), host]
    for key, kind in program.textures:
        lines.append(host_text(f"samplers#{samplers[kind]}").replace("KEY", key))
    return "\n".join([*lines, *(source.for_gpu.code for source in program.sources), ""])


def supersampling_main(samples: int, may_unroll: bool = True) -> str:
    """Averages the entry over a pixel. The host declares `fx_texel` and the output `fx_out`."""
    is_unrolled = samples <= (_MOST_UNROLLED if may_unroll else 1)
    step = "FX_TAKE" if is_unrolled else "FX_PICK"
    offsets = enumerate(sample_offsets(samples))
    steps = " ".join(f"{step}({index}, {x:.8f}, {y:.8f})" for index, (x, y) in offsets)
    main = host_text(f"prelude#{'unrolled' if is_unrolled else 'looped'}")
    return main.replace("STEPS", steps).replace("SAMPLES", str(samples))
