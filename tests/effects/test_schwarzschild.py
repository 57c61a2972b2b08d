import math

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from support import formulas
from support.geodesics import trace
from support.pixels import pixel_centers, psnr, read_image
from support.stage import find_hole, glowing_plane, plain_world, shot
from support.studio import bake_linear, render, render_on_farm
from swirl_addon import api
from swirl_addon.compiler.linking import link
from swirl_addon.compiler.placement import placed
from swirl_addon.model.registry import effect_named
from swirl_addon.model.textures import noise
from swirl_addon.model.timeline import steady
from swirl_addon.render.devices import choose_backend
from swirl_addon.scene.compositor import cameras

TABLE = {5.3: 3.557938, 5.5: 2.553020, 6: 1.719388, 7: 1.127639, 10: 0.590396, 20: 0.236136,
         100: 0.041223}  # fmt: skip
BLACK = np.float32([[[0, 0, 0, 1]]])


EFFECT = effect_named("schwarzschild")


def seen(size, distance, focal, *, tilt=0.0, time=0.0, picture=BLACK, sky=BLACK, backend="gpu",
         shift=0.0, **values):  # fmt: skip
    """A hole of mass 1 at the origin, from -Y, with its pole tilted towards the camera."""
    values = {**EFFECT.defaults, "mass": 1.0, "radius": 1e5, "use_depth": False, **values}
    eye = Matrix.LocRotScale((0, -distance, 0), Euler((math.pi / 2, 0, 0)), None)
    camera = {
        **cameras.columns("camera", eye),
        **cameras.columns("object", Matrix.Rotation(tilt, 4, "X")),
        **{"camera_lens": (focal, 1, 1), "camera_shift": (shift, 0, 1), "camera_kind": (0, 2)},
        **{"aspect": (size[0] / size[1],), "frame_pixels": (size[1],), "shown": (1,)},
    }
    camera["camera_y"], camera["camera_z"] = (0, 0, 1), (0, -1, 0)  # exactly, for a long lens
    options, device = EFFECT.chosen(values), choose_backend(backend)
    loop_length = values["loop_length"] if values["loop"] else None
    uniforms = steady(EFFECT, values).uniforms(1 + 24 * time, loop_length)
    pixels = {"picture": picture, "sky": sky, "haze": sky, "noise": noise.generate("clouds", 0)}
    textures = {t.key: device.upload(pixels[t.key], t.kind) for t in EFFECT.textures}
    stage = device.render_pass(link(EFFECT, options), size)
    stage(placed(EFFECT, options, uniforms, camera), textures)
    return stage.read()[::-1].copy()


def compass():
    """A sky whose color is its own direction in the XY plane."""
    longitude = (0.5 - (np.arange(8192) + 0.5) / 8192) * 2 * np.pi
    row = np.stack([np.cos(longitude), np.sin(longitude), 0 * longitude, 1 + 0 * longitude], -1)
    return row[None].astype(np.float32)


def headings(row):
    return row[:, 0] + 1j * row[:, 1]


def rays(size, focal):
    u, v = pixel_centers(*size)
    found = np.stack([(u - 0.5) * size[0] / size[1], focal + 0 * u, v - 0.5], axis=-1)
    return found / np.linalg.norm(found, axis=-1, keepdims=True)


def test_deflection_matches_the_table_and_an_integration_between_its_rows():
    distance, size = 1e5, (2401, 1)
    focal = 10 * distance / math.sqrt(1 - 2 / distance)  # so that a pixel is 0.1 M
    found = headings(seen(size, distance, focal, sky=compass(), use_disc=False)[0])
    start = rays(size, focal)[0]
    for b, deflection in TABLE.items():
        column = 1200 + round(10 * b)
        expected = headings(start)[column] * np.exp(1j * deflection)
        assert abs(np.angle(found[column] / expected)) < 1e-3, b
    columns = 1200 + np.r_[53:120, 120:1100:9]
    ends, _, _ = trace((0, -distance, 0), start[columns], stride=0.01)
    assert np.abs(np.angle(found[columns] / headings(ends))).max() < 1e-3


@pytest.mark.parametrize("distance", [3.2, 4, 7, 20])
def test_a_camera_at_any_distance(distance):
    size, focal = (601, 1), 60
    values = {"use_disc": False, "debug": "deflection", "backend": "cpu"}
    found, start = seen(size, distance, focal, **values)[0, 301:, 0], rays(size, focal)[0, 301:]
    ends, fell, _ = trace((0, -distance, 0), start, stride=0.01)
    assert np.abs(fell != (found == 0)).sum() <= 1
    clear = ~fell & (found < 5) & (found > 0)
    error = np.angle(headings(start) * np.exp(1j * found) / headings(ends))
    assert clear.any() == (distance > 3.5) and np.abs(error[clear]).max(initial=0) < 1e-3


def test_the_discs_first_and_second_images_are_where_the_integration_puts_them():
    size, distance, focal, tilt = (512, 512), 40, 1.1, 0.12
    colors = {"colors": "own", "color_inner": (1, 0, 0), "color_outer": (0, 1, 0)}
    plain = {"photon_ring": 0.0, "turbulence": 0.0, "thickness": 0.0}
    picture = seen(size, distance, focal, tilt=tilt, **plain, **colors)
    lit = picture[..., :2].sum(axis=-1)
    radii = np.where(lit > 0, 6 + 14 * (picture[..., 1] / np.maximum(lit, 1e-30)) ** 2, np.nan)
    rows, columns = (axis.ravel() for axis in np.mgrid[120:410:3, 10:502:5])
    pole = (0, -math.sin(tilt), math.cos(tilt))
    _, _, crossings = trace((0, -distance, 0), rays(size, focal)[rows, columns], pole, far=100)
    on_disc = (crossings > 6) & (crossings < 20)
    around = np.stack([radii[rows + i, columns + j] for i in (-1, 0, 1) for j in (-1, 0, 1)])
    assert not (np.isfinite(around).all(axis=0) & ~on_disc.any(axis=1)).any()
    assert not (np.isnan(around).all(axis=0) & on_disc.any(axis=1)).any()
    steps = np.nan_to_num(np.abs(around - around[4]))
    per_pixel = np.hypot(steps[1] + steps[7], steps[3] + steps[5]) / 2
    for image in (0, 1):
        alone = on_disc[:, image] & ~on_disc[:, 1 - image] & np.isfinite(around[1::2]).all(axis=0)
        error = np.abs(around[4] - crossings[:, image])[alone] / per_pixel[alone]
        assert alone.sum() > 100 and error.max() < 1, image


@pytest.mark.parametrize(("spin", "sign"), [("anticlockwise", 1), ("clockwise", -1)])
def test_the_approaching_side_is_brighter_and_bluer(spin, sign):
    """Seen from -Y, gas that goes counterclockwise about +Z nears the camera on the left."""

    def halves(doppler):
        values = {"spin": spin, "doppler": doppler, "turbulence": 0.0, "backend": "cpu"}
        picture = seen((64, 64), 40, 1.1, tilt=0.25, **values)[..., :3]
        return [half.sum(axis=(0, 1)) for half in np.hsplit(picture, 2)][::sign]

    near, far = halves(1.0)
    assert near[0] > 3 * far[0] and near[2] / near[0] > 1.5 * far[2] / far[0]
    assert np.allclose(*halves(0.0), rtol=1e-3)


def test_the_gravitational_shift_dims_and_reddens():
    shifted, plain = (
        seen((48, 48), 40, 1.1, tilt=1.2, redshift=amount, backend="cpu").sum(axis=(0, 1))
        for amount in (1.0, 0.0)
    )
    assert shifted[0] < 0.8 * plain[0] and shifted[2] / shifted[0] < plain[2] / plain[0]


@pytest.mark.parametrize(("spin", "sign"), [("anticlockwise", 1), ("clockwise", -1)])
def test_the_gas_turns_faster_inside_and_never_winds_up(spin, sign):
    def face_on(time):
        values = {"spin": spin, "backend": "cpu", "tilt": math.pi / 2, "time": time, "rings": 8.0}
        values |= {"disc_style": "streaks"}
        picture = seen((384, 384), 1e3, 25, **values)[::-1, :, 0]
        return np.log(
            (picture + 1e-9)
            / (seen((384, 384), 1e3, 25, turbulence=0.0, **values) + 1e-9)[::-1, :, 0]
        )

    def band(picture, radius, degrees=0.0):
        points = np.outer(radius, np.exp(1j * np.radians(np.arange(360) + degrees))) / 40
        return formulas.bilinear(picture, points.real + 0.5, points.imag + 0.5)

    def turned(radius):
        """The gas drifts inward too, so the search is over angle and radius."""
        radii = radius + np.linspace(-0.4, 0.4, 9)
        tries = [(d, shrink) for d in range(-30, 31) for shrink in np.arange(0.96, 1, 0.003)]
        start = band(before, radii)
        return min(tries, key=lambda t: np.abs(band(after, radii * t[1], t[0]) - start).mean())[0]

    before, after = face_on(0), face_on(0.4)
    # A ring at r shows at about r + 1.
    for r in (7, 14):
        assert turned(r + 1) == pytest.approx(sign * 0.4 * 0.2 * 360 * (6 / r) ** 1.5, abs=2.5)
    roughness = [np.abs(np.diff(picture)).mean() for picture in (before, face_on(600))]
    assert roughness[1] == pytest.approx(roughness[0], rel=0.25)


def test_gas_turns_the_way_it_spins_and_never_winds_up():
    def round_the_disc(time):
        picture = seen((192, 192), 1e3, 25, tilt=math.pi / 2, time=time, doppler=0.0, backend="cpu")
        points = np.outer(np.linspace(8, 11, 7), np.exp(1j * np.radians(np.arange(360)))) / 40
        return np.log(formulas.bilinear(picture[::-1, :, 0], points.real + 0.5, points.imag + 0.5))

    before, after = round_the_disc(0), round_the_disc(0.15)
    turned = min(range(-30, 31), key=lambda d: np.abs(np.roll(before, d, axis=1) - after).mean())
    assert 4 < turned < 0.15 * 0.2 * 360
    roughness = [np.abs(np.diff(each)).mean() for each in (before, round_the_disc(600))]
    assert roughness[1] == pytest.approx(roughness[0], rel=0.3)


def test_gas_has_detail_close_up_and_a_hue_that_follows_its_heat():
    """A tenth of a mass is a pixel here, on a part of the disc that is six masses across."""
    view = {"tilt": math.pi / 2, "shift": 1.7, "backend": "cpu"}
    gas = seen((64, 64), 1e3, 160, **view)
    red = np.log(gas[..., 0] + 0.01)
    along_the_orbit = np.abs(np.diff(red, 2, axis=0)).mean()
    streaks = np.log(seen((64, 64), 1e3, 160, disc_style="streaks", **view)[..., 0] + 0.01)
    assert along_the_orbit > 2 * np.abs(np.diff(streaks, 2, axis=0)).mean()
    whole = seen((96, 96), 50, 1.1, tilt=0.4, backend="cpu")
    green = whole[..., 1] / np.maximum(whole[..., 0], 1e-9)
    assert green[whole[..., 0] > 5].mean() > 0.5
    assert green[(whole[..., 0] > 0.1) & (whole[..., 0] < 0.3)].mean() < 0.2


def test_from_its_edge_gas_has_a_soft_thickness():
    def across_the_shadow(thickness):
        return seen((1, 101), 100, 16, thickness=thickness, backend="cpu")[:, 0, 0]

    thin, thick = across_the_shadow(0.3), across_the_shadow(0.6)
    assert across_the_shadow(0.0).max() < 1e-3 < 0.3 < thin[50] == thin.max()
    assert np.abs(np.diff(thin)).max() < 0.2 * thin.max()
    assert thick.sum() == pytest.approx(2 * thin.sum(), rel=0.1)


def test_with_surround_the_disc_shows_behind_the_camera(scene):
    shot((48, 32), color=(0, 0, 0)).camera.location = (0, -1.2, 0.15)
    scene.camera.rotation_euler = (1.3, 0, math.pi)
    hole = add_hole(stars=0.0)
    hole.rotation_euler = (0, 0, 0)
    assert render()[-8:, :, 0].mean() > 0.3
    api.set_values(hole, use_surround=False)
    assert render()[..., 0].max() == 0


def test_it_loops_exactly():
    values = {"tilt": 0.5, "loop": True, "loop_length": 1.5, "backend": "cpu"}
    start, later, again = (seen((64, 64), 40, 1.1, time=t, **values) for t in (0, 0.5, 1.4999))
    assert psnr(start, again) > 55 and psnr(start, later) < 35


@pytest.mark.parametrize("backend", ["gpu", "cpu"])
def test_extremes_give_a_sensible_image(backend):
    gray = np.float32([[[0.5, 0.5, 0.5, 1]]])
    common = {"picture": gray, "sky": gray, "backend": backend}
    inside = seen((33, 33), 1.0, 1, **common)
    assert np.array_equal(inside[16, 16], (0, 0, 0, 1)) and np.isfinite(inside).all()
    assert np.allclose(seen((33, 33), 20, 1, mass=0.0, **common), gray)
    edge_on = seen((65, 65), 40, 1, **common)[..., 0]
    assert np.isfinite(edge_on).all() and min(edge_on[:25].max(), edge_on[40:].max()) > 0.8


def test_stars_near_the_ring_do_not_flicker():
    """As a sky of sharp stars drifts by, no patch's light jumps from one frame to the next."""
    size, chance = (192, 192), np.random.RandomState(1)
    field = (chance.rand(192, 200) < 0.02).astype(np.float32)
    angle = abs(formulas.offsets(size)) / 1.5
    einstein = math.sqrt(4 / 200)
    near_the_ring = (angle > 0.45 * einstein) & (angle < 0.8 * einstein)
    filtered, single = [], []
    source = seen(size, 200, 1.5, use_disc=False, debug="swirled", backend="cpu")
    u, v = pixel_centers(*size)
    for drift in np.arange(12) / 3:
        stars = formulas.bilinear(field, (u * 192 + drift) / 200, v[::-1]).astype(np.float32)
        picture = np.stack([stars] * 3 + [np.ones_like(stars)], axis=-1)
        filtered.append(seen(size, 200, 1.5, picture=picture, use_disc=False)[near_the_ring, 0])
        single.append(formulas.bilinear(stars, source[..., 0], source[..., 1])[near_the_ring])

    def flicker(frames):
        return np.abs(np.diff(frames, 2, axis=0)).max()

    assert flicker(filtered) < 0.4 * flicker(single)


def add_hole(**values):
    hole = api.add_effect("schwarzschild")
    api.set_values(hole, use_bloom=False, **values)
    return hole


def test_the_shadow_from_20_masses_in_a_render(scene):
    shot((192, 160)).camera.data.sensor_fit = "VERTICAL"
    scene.camera.data.lens = 30
    add_hole(mass=0.125, use_disc=False, stars=0.0).scale = (2, 2, 2)
    center, radius = find_hole(render())
    assert np.abs(center - (96, 80)).max() < 0.1
    assert radius == pytest.approx(math.tan(math.radians(14.269)) * 30 / 24 * 160, abs=0.5)


def test_rays_that_leave_the_frame_take_the_worlds_image_with_no_join(scene):
    shot((120, 80))
    tree, background = plain_world()
    u, v = pixel_centers(256, 128)
    sky = np.stack([1 + np.sin(2 * np.pi * u), 1 + np.cos(2 * np.pi * u), 2 * v, 1 + 0 * u], -1)
    texture, mapping = (
        tree.nodes.new(f"ShaderNode{kind}") for kind in ("TexEnvironment", "Mapping")
    )
    texture.image = bpy.data.images.new("Sky", 256, 128, float_buffer=True)
    texture.image.pixels.foreach_set(sky[::-1].astype(np.float32).ravel())
    hole = add_hole(mass=0.1, use_disc=False)
    hole.location.x = 1.2
    mapping.inputs["Rotation"].default_value = (0.3, 0, 1.0)
    tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs["Generated"], mapping.inputs[0])
    tree.links.new(mapping.outputs[0], texture.inputs[0])
    tree.links.new(texture.outputs[0], background.inputs["Color"])
    background.inputs["Strength"].default_value = 0.5
    narrow = render()
    # Three times as wide, the frame itself holds most of what those rays see.
    scene.camera.data.lens /= 3
    scene.render.resolution_x, scene.render.resolution_y = 360, 240
    wide = render()[80:160, 120:240]
    assert np.percentile(np.abs(narrow - wide), 99) < 0.01


def test_a_farm_renders_what_the_gpu_bakes_with_a_ship_in_front(scene):
    shot((120, 80), color=(0, 0, 0))
    glowing_plane((0, 0, 1), (0.5, -1, 0), 0.4)
    hole = add_hole(mass=0.07)
    hole.rotation_euler = (0.2, 0.3, 0)
    frame = render_on_farm(9, 9)[0]
    assert np.allclose(frame[40, 81, :3], (0, 0, 1), atol=1e-3) and frame[..., 0].max() > 1
    options = {"size": (120, 80), "backdrop": "camera", "frame_start": 9, "loop": False}
    assert psnr(frame, bake_linear(hole, backend="cpu", **options)[0]) > 35


def test_a_flipbook_holds_the_disc_and_the_shadow_on_transparency():
    sprite = bake_linear("schwarzschild", size=64, backend="cpu")[0]
    assert np.allclose(sprite[29, 32], (0, 0, 0, 1), atol=1e-3) and sprite[..., 0].max() > 1
    assert not sprite[[0, -1]].any() and not sprite[:, [0, -1]].any()


def test_its_distortion_map_reads_from_nearer_the_hole_and_ends_inside_the_cell(tmp_path):
    options = {"frames": 1, "size": 64, "padding": 0, "data_depth": "exr", "backend": "cpu"}
    result = api.bake_flipbook("schwarzschild", tmp_path, maps=["distortion"], **options)
    described = result.sidecar["meta"]["swirl"]["maps"]["distortion"]
    stored = read_image(tmp_path / described["file"])[..., :2]
    offset = 2 * (stored - described["zero"]) * described["strength"] @ (1, 1j)
    place = formulas.offsets((64, 64))
    ring = (abs(place) > 0.2) & (abs(place) < 0.4)
    assert np.allclose(offset[ring] / abs(offset[ring]), -place[ring] / abs(place[ring]), atol=0.05)
    assert abs(offset[ring]).max() > 0.2 and abs(offset[abs(place) > 0.5]).max() < 2e-3


@pytest.mark.opengl
def test_a_ramp_grows_it_from_nothing_in_eevee(scene):
    shot((96, 64), "EEVEE")
    api.add_ramp(add_hole(use_disc=False, stars=0.0), "open", 1, 21)
    assert render(1)[..., :3].min() > 0.99
    half_open, whole = (find_hole(render(frame))[1] for frame in (8, 21))
    assert 1 < half_open < 0.9 * whole
