"""The HLSL for Unity and Unreal, through glslang and stand-ins for the engines' headers."""

import re
import subprocess
from pathlib import Path

import pytest

import support
from support.engines import ODD_NAME, every_live_shader, export
from swirl_addon.export.unity import shaderlab

HEADERS = Path(support.__file__).with_name("hlsl")
RAY_TRACING = "#define ddx(x) 0\n#define ddy(x) 0\n"
BAKES = {
    "layers": ("portal", {"maps": "motion,layers", "ramp": "open", "name": ODD_NAME}),
    "clips": ("glowing_hole", {"clips": True, "frames": 8, "maps": "motion,distortion"}),
    "picture": ("swirl", {"maps": "distortion", "alpha": "straight", "blend_space": "srgb"}),
    "exr": ("ink_whirl", {"format": "exr"}),
    "sparks": ("spark_ring", {}),
}


def compile_hlsl(source, stage, entry, folder, *options):
    (folder / "source.hlsl").write_text(source)
    command = ["glslangValidator", "-V", "-D", "--auto-map-bindings", f"-I{HEADERS}", *options]
    command += ["-S", stage, "-e", entry, "-o", "out.spv", "source.hlsl"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 and "WARNING" not in done.stdout, done.stdout + done.stderr


def compile_unity(shader, folder, *options, stages=("vertex", "fragment")):
    (program,) = re.findall(r"^ +HLSLPROGRAM\n(.*?)^ +ENDHLSL", shader, re.DOTALL | re.MULTILINE)
    source = re.sub(r'(?<=#include ")Packages/.*/', "", program)
    for stage in stages:
        (entry,) = re.findall(rf"#pragma {stage} (\w+)", source)
        compile_hlsl(source, stage[:4], entry, folder, *options)


@pytest.fixture(scope="module", params=BAKES)
def baked(request, tmp_path_factory):
    preset, options = BAKES[request.param]
    return export(preset, tmp_path_factory.mktemp("hlsl"), engine="unity,unreal", **options)


def test_unity_shaders_compile_in_both_color_spaces(baked, tmp_path):
    shaders = list(baked.folder("unity").glob("*.shader"))
    assert len(shaders) >= 2
    for path in shaders:
        compile_unity(path.read_text(), tmp_path)
        compile_unity(path.read_text(), tmp_path, "-DUNITY_COLORSPACE_GAMMA")


def test_custom_nodes_compile_with_the_inputs_that_they_list(baked, tmp_path):
    nodes = list(baked.folder("unreal").glob("*.hlsl"))
    assert nodes
    for code in (path.read_text() for path in nodes):
        width, inputs = re.search(r"CMOT Float (\d)\. Inputs: (.*)\.", code).groups()
        lines, arguments = ['#include "Unreal.hlsl"'], []
        for index, name in enumerate(inputs.split(", ")):
            if name.endswith("Tex"):
                lines.append(f"Texture2D {name}; SamplerState {name}Sampler;")
            else:
                arguments.append(f"float{'2' * name.endswith('UV')} {name} : TEXCOORD{index}")
        lines += [f"float{width} main({', '.join(arguments)}) : SV_Target {{", code, "}"]
        for defines in ("", RAY_TRACING):
            compile_hlsl(defines + "\n".join(lines), "frag", "main", tmp_path)


def test_every_option_compiles(tmp_path):
    sources = (shaderlab.source(shading, "effect") for _, shading in every_live_shader())
    for source in dict.fromkeys(sources):
        compile_unity(source, tmp_path, "-Od", stages=["fragment"])
    with pytest.raises(AssertionError, match="ERROR"):
        compile_unity(source.replace("float4 swirl_fx(", "vec4 swirl_fx("), tmp_path)
