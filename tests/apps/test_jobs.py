"""The manual's jobs, from the built zip and factory settings, in a window of 1600 by 900.

Each of their steps has a quicker test of its own, so the usual run does only one job.
"""

import numpy as np
import OpenImageIO as oiio
import pytest

from support import jobs, plates
from support.artist import SCREEN, Artist
from support.window import Window


@pytest.fixture(scope="module")
def desk(tmp_path_factory, archive):
    window = Window(tmp_path_factory.mktemp("desk"), archive, SCREEN)
    yield window
    window.close()


@pytest.fixture
def artist(desk, tmp_path):
    yield (artist := Artist(desk, tmp_path))
    assert "Traceback" not in desk.forgive() and not artist.problems()


def count(picture, channel, lead=1.3):
    """Pixels in which that channel leads both others."""
    others = np.delete(picture, channel, axis=-1).max(axis=-1)
    return int(((picture[..., channel] > lead * others) & (picture[..., channel] > 0.2)).sum())


def fire(picture):
    return int(((picture[..., 0] > 0.8) & (picture[..., 2] < 0.5)).sum())


@pytest.mark.thorough
def test_a_ring_opens_on_a_meadow_someone_walks_through_and_it_collapses(artist):
    made = jobs.walk_through(artist)
    closed, drawn, open_, gone = made["blast"]  # every 43rd frame
    assert fire(closed) == fire(gone) == 0 and min(fire(drawn), fire(open_)) > 100
    assert count(open_, 1) > 500 > 50 > count(closed, 1) + count(gone, 1)
    for picture in (made["eevee"], made["cycles"]):
        within = picture[36:78, 80:120]
        assert count(within, 1, 1.15) > 100 and count(within, 0) > 40
    assert artist.clicks <= 18


def test_a_portal_fills_an_arch_in_four_colors(artist):
    picture = jobs.fill_an_arch(artist)
    blue = (picture[..., 2] > 1.25 * picture[..., 0]) & (picture[..., 2] > 0.3)
    assert blue[40:88, 82:112].mean() > 0.8 and blue[:, :64].sum() + blue[:, 132:].sum() < 60
    assert len(artist.run("result = [at for at, _ in api.get_gradient(portal)]")) == 4
    assert artist.clicks <= 20


@pytest.mark.thorough
def test_a_ship_flies_behind_a_hole_over_a_glossy_floor(artist):
    (behind, before), file = jobs.fly_past_a_hole(artist)
    assert count(behind[:20], 1) > 40 > 3 > count(before[:20], 1) and count(before, 1) > 100
    assert behind[29:33, 94:98].max() < 0.15 and count(behind[:60], 0, 1.1) > 200
    assert count(behind[75:], 0, 1.1) > 100, "the floor mirrors the disc"
    assert any(".Combined." in name for name in oiio.ImageBuf(str(file)).spec().channelnames)
    assert artist.clicks <= 11


@pytest.mark.thorough
def test_a_portal_goes_into_a_filmed_shot_with_its_layers(artist):
    picture, file = jobs.put_into_footage(artist)
    assert fire(picture[8:]) > 100 and plates.read_layers(file)["Light"].max() > 1.5
    assert artist.clicks <= 12


def test_one_movie_swirls_into_another(artist):
    (before, within, after), (first, second) = jobs.cut_between_movies(artist)

    def apart(a, b):
        return np.abs(a - b).mean()

    assert max(apart(before, first[0]), apart(after, second[2])) < 0.005
    assert min(apart(within, first[1]), apart(within, second[1])) > 0.05
    assert apart(within, (first[1] + second[1]) / 2) > 0.04, "more than a cross-fade"
    assert artist.clicks <= 5


@pytest.mark.thorough
def test_the_ring_opens_in_godot_in_under_a_megabyte_and_is_pixel_art(artist):
    (away, near), size, sheet = jobs.bake_for_a_game(artist)
    assert fire(away) == 0 and fire(near) > 4000 and 1e5 < size < 1e6
    assert sheet.shape[0] % 48 == 0 and set(np.unique(sheet[..., 3])) == {0, 1}
    assert 4 <= len(np.unique(sheet[sheet[..., 3] > 0], axis=0)) <= 8
    assert artist.clicks <= 23


@pytest.mark.thorough
def test_a_pasted_shader_is_a_material_and_a_flipbook(artist):
    pictures, sheet = jobs.paste_a_shader(artist)
    for picture in pictures:
        assert count(picture[36:78, 76:120], 2) > 150 > 20 > count(picture[:, :60], 2)
    first, later = sheet[:256, :256], sheet[512:768, :256]
    assert sheet.shape == (2048, 2048, 4) and first[:8, :8, 3].max() == 0
    assert count(first, 2) > 5000 and np.abs(first - later).mean() > 0.02
    assert np.abs(first - np.rot90(first)).mean() < 0.005, "the slider gave it four arms"
    assert artist.clicks <= 16
