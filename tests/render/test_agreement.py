"""Any program gives the same numbers in every target, and any mistake names its line."""

from functools import partial

import bpy
import numpy as np
import pytest

from support.programs import KNOB, SIDE, random_program
from support.stage import glowing_plane, shot
from support.studio import render, set_up_render
from support.tables import effect_from, preset_of_effect
from swirl_addon import api
from swirl_addon.compiler.frontend import translate
from swirl_addon.compiler.linking import link
from swirl_addon.errors import SwirlError
from swirl_addon.model.custom import effect_for
from swirl_addon.model.effect import CustomShader
from swirl_addon.model.registry import effect_named
from swirl_addon.render.devices import choose_backend
from swirl_addon.scene.compositor import user_tree
from swirl_addon.scene.compositor.pixels import with_alpha
from swirl_addon.scene.nodes.builder import NodeBuilder
from swirl_addon.scene.nodes.groups import GroupLibrary

SEEDS = range(12)


def through(backend, program, uniforms=None):
    draw = choose_backend(backend).render_pass(program, (SIDE, SIDE))
    draw(uniforms or {"knob": KNOB}, {})
    return draw.read()[::-1].copy()


def group_outputs(nodes, program, uv):
    library = GroupLibrary(nodes.tree.bl_idname, effect_named("portal"), {}, None)
    group = library.group_for(translate(program)[program.entry])
    inputs = {
        s.name: uv if s.name == "UV" else KNOB
        for s in group.interface.items_tree
        if s.in_out == "INPUT"
    }
    return nodes.add(nodes.tree.bl_idname.replace("Tree", "Group"), inputs, node_tree=group).outputs


def through_material(program, engine):
    scene = set_up_render(engine, size=(SIDE, SIDE), width=2)
    scene.render.image_settings.color_depth, scene.render.film_transparent = "32", True
    material = glowing_plane((0, 0, 0), (0, 0, 0), 2).active_material
    material.surface_render_method, nodes = "BLENDED", NodeBuilder(material.node_tree)
    nodes.tree.nodes.clear()
    color, alpha = group_outputs(nodes, program, nodes.add("ShaderNodeTexCoord").outputs["UV"])
    nodes.emit(color, nodes.math("SUBTRACT", 1.0, alpha))
    return render()


def through_compositor(program):
    nodes = NodeBuilder(user_tree.editable_tree(shot((SIDE, SIDE))))
    frame = user_tree.render_layers(nodes.tree).outputs[0]
    uv = nodes.add("CompositorNodeImageCoordinates", [frame]).outputs["Normalized"]
    color = with_alpha(nodes, *group_outputs(nodes, program, uv))
    nodes.connect(color, user_tree.output_of(nodes.tree))
    return render()


def as_a_users_shader(backend, program):
    """Which is written out again from its tree, and guarded against overflows."""
    head = f"#define NUDGE {dict(program.constants)['NUDGE']}\nuniform vec3 u_knob = vec3{KNOB};"
    entry = f"vec4 own_color(vec2 uv) {{ return {program.entry}(uv); }}"
    effect = effect_for(CustomShader("own", "\n".join([head, program.sources[0].text, entry])))
    linked = link(effect, effect.chosen(effect.defaults))
    return through(backend, linked, effect.to_uniforms(effect.defaults, {}))


TARGETS = {
    "rewritten": partial(as_a_users_shader, "gpu"),
    "rewritten_numpy": partial(as_a_users_shader, "cpu"),
    "numpy": partial(through, "cpu"),
    "cycles": partial(through_material, engine="CYCLES"),
    "eevee": partial(through_material, engine="EEVEE"),
    "compositor": through_compositor,
}


@pytest.mark.parametrize(
    ("target", "seed"),
    [(t, seed) for t in TARGETS for seed in (SEEDS[:3] if t == "eevee" else SEEDS)],
)
def test_any_program_gives_the_same_numbers(scene, target, seed):
    program = random_program(seed)
    # EEVEE and the compositor on a GPU hold half floats, whose steps near 1 are 0.0005.
    # EEVEE's alpha is truncated to them several times on its way from a transmittance.
    allowed = (2e-3, 2e-3, 2e-3, 3e-3 if target == "eevee" else 2e-3)
    assert (np.abs(TARGETS[target](program) - through("gpu", program)) < allowed).all()


_MISTAKES = {
    "syntax": "return vec4(uv, 1.0 1.0);",
    "name": "return vec4(uv, u_nothing, 1.0);",
    "type": "return uv;",
}


@pytest.mark.parametrize("mistake", _MISTAKES)
@pytest.mark.parametrize("use", ["gpu", "cpu", "material", "screen"])
def test_a_shader_error_names_its_file_and_line(scene, tmp_path, use, mistake):
    glsl = f"// A comment\n\nvec4 own_color(vec2 uv) {{ {_MISTAKES[mistake]} }}\n"
    preset = preset_of_effect(effect_from(glsl, "screen" if use == "screen" else "material"))
    with pytest.raises(SwirlError, match=r"^own\.glsl:3: "):
        if use in ("gpu", "cpu"):
            api.bake_flipbook(preset, tmp_path, frames=1, size=8, backend=use)
        api.add_effect(preset)
    assert not (list(tmp_path.iterdir()) or bpy.data.objects)


def test_what_only_a_driver_refuses_names_its_line_too(tmp_path):
    glsl = """float own_one() { return 1.0; }
    float own_two(float sampler2D) { return sampler2D; }
    vec4 own_color(vec2 uv) { return vec4(own_two(uv.x)); }"""
    with pytest.raises(SwirlError, match=r"^own\.glsl:2: .*own_two"):
        api.bake_flipbook(preset_of_effect(effect_from(glsl)), tmp_path, frames=1, backend="gpu")
