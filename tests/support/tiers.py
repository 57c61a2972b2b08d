"""Says which tests the usual run of CI leaves to `--thorough`, and which it runs on every Blender.

Every behavior has a test in the usual run. What is left out repeats one of those with another
preset, seed, engine or graphics back end.
"""

import re
from collections import Counter

import pytest

from swirl_addon.model.presets import built_in

# These stand for all the presets: the first of each effect, and the portals that differ most.
_FIRST_OF_EACH = {preset.effect.id: key for key, preset in reversed(built_in().items())}
USUAL_PRESETS = {*_FIRST_OF_EACH.values(), "classic_portal", "ink_whirl", "rift", "teleport"}
_FEWEST_IN_A_SWEEP = 9
_SWEEP_THAT_STAYS = "test_every_preset_loops_exactly"


def _any_of(*patterns):
    return re.compile("|".join(patterns))


_REPEATS = _any_of(
    # EEVEE compiles for seconds on a software driver, so each of its routes has one test.
    r"at_the_exit\[EEVEE-another",
    r"(odd_exits|a_farm_follows_both|a_fly_through_has|from_the_front_it|directions_fit)\w*\[EEVEE",
    r"(a_frame_alone_equals|a_portal_lights_the_floor|keep_round_follows|a_panorama_lines)\w*\[EEVEE",
    r"is_not_repeated\[False-EEVEE|left_alone\[BLENDER_EEVEE|eevee_agrees_on_them_all",
    r"a_ramp_grows_it_from_nothing_in_eevee",
    # These are further seeds and files.
    r"the_same_numbers\[(eevee-[1-9]|\w+-([4-9]|1\d))\]",
    r"old_files_render_the_same\w*\[4\.5|nothing_is_taken_for_an_edit\w*\[scenes-1",
    r"an_edited_group_of_format_1\w*\[constant|an_old_file_gains_a_new\w*\[black_hole",
    r"a_copy_of_a_built_in_effect\w*\[(schwarzschild|spark_ring)|test_the_zip\w*\[repository",
    r"place_each_alike\[values[23]|passes_behind_never_jumps\[schwarzschild|einstein\w*\[20-False",
    # Sheets are drawn with Godot's quickest renderer, and game objects with its default one.
    r"test_godot\.py.*\[forward_plus|test_objects\.py.*\[(mobile|gl_compatibility)",
    r"the_demo_page_plays_everything\[hole|the_tool_scripts_run_in_the_editor\[ring_2d",
    r"test_viewport_screens\.py.*-(material|eevee|cycles)-False\]",
    # The window draws on Vulkan a surface, a screen effect and the scene's depth.
    r"^(?!.*(no_gray_quad\[vulkan-SOLID|vulkan-solid-True|each_depth.*PERSP-True)).*\[vulkan",
)

# There is one for each thing that differs between Blenders.
_ON_EACH_VERSION = _any_of(
    # Files, installing, and the shader, compositor and gpu targets of the compiler.
    r"test_released\.py::test_a_blend_|test_the_zip_installs_and_runs\[disk",
    # Debian's software Vulkan takes minutes to compile the first seed as a user's shader.
    r"the_same_numbers\[(eevee-0|\w+-1)\]",
    r"a_shader_error_names|test_metal\.py::test_a_rewritten_construct",
    r"agrees_with_the_bake\[portal\]|the_default_is_a_loop|would_overflow_the_stack",
    r"the_bpy_module_ends_cleanly",
    # Drivers, actions and strips.
    r"a_keyed_speed_does_not_lurch|a_driver_or_strip_plays|a_portal_agrees_on_every_frame",
    r"keyed_colors_follow|an_effect_on_a_strip_plays\w*\[screen_swirl|test_duplicates\.py.*strips",
    # The compositor, its passes and its File Output node.
    r"a_cut_on_a_farm|is_not_repeated\[True-CYCLES|file_outputs_and_mattes|leaves_the_file_as_it_was",
    r"are_saved_on_a_farm|on_their_track\[CYCLES|lights_the_floor_behind\w*\[CYCLES",
    r"with_no_plate_a_portals_layers\w*\[EEVEE",
    # Geometry nodes and the inputs of modifiers.
    r"place_each_alike\[values0|a_rigged_mesh_is_cut\w*\[True|rigid_debris_tumbles",
    # Ray portals, and a second scene's render.
    r"a_farm_follows_both\w*\[CYCLES|an_exit_in_a_linked_instance|its_disc_lights_the_scene",
    # Images, movies, simulations, exporters of meshes, and the frame cache.
    r"test_images\.py::test_a_packed|footage_plays|test_ordinary_files\.py|a_movie_bakes_whole",
    r"a_simulation_with_no_cache|every_kind_of_visibility|test_lighting_maps\.py|usd_fbx_and_obj",
    r"a_render_draws_the_frames_that_it_needs",
)


def _preset_of(item):
    given = item.callspec.params.get("preset") if hasattr(item, "callspec") else None
    return getattr(given, "id", given)


def mark(items):
    cases = Counter(item.originalname for item in items if _preset_of(item))
    for item in items:
        is_sweep = cases[item.originalname] >= _FEWEST_IN_A_SWEEP
        is_sweep &= item.originalname != _SWEEP_THAT_STAYS
        if _REPEATS.search(item.nodeid) or (is_sweep and _preset_of(item) not in USUAL_PRESETS):
            item.add_marker(pytest.mark.thorough)
        if _ON_EACH_VERSION.search(item.nodeid):
            item.add_marker(pytest.mark.each_version)
