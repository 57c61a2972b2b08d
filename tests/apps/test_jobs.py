"""The manual's jobs, from the built zip and factory settings, in a window of 1400 by 900.

Each of their steps has a quicker test of its own, so the usual run does only the two shortest.
"""

import numpy as np
import pytest

from support import jobs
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


def test_a_portal_fills_an_arch_in_four_colors(artist):
    picture = jobs.fill_an_arch(artist)
    blue = (picture[..., 2] > 1.25 * picture[..., 0]) & (picture[..., 2] > 0.3)
    assert blue[40:88, 82:112].mean() > 0.8 and blue[:, :64].sum() + blue[:, 132:].sum() < 60
    assert len(artist.run("result = [at for at, _ in api.get_gradient(portal)]")) == 4
    assert artist.clicks <= 20


def test_one_movie_swirls_into_another(artist):
    (before, within, after), (first, second) = jobs.cut_between_movies(artist)

    def apart(a, b):
        return np.abs(a - b).mean()

    assert max(apart(before, first[0]), apart(after, second[2])) < 0.005
    assert min(apart(within, first[1]), apart(within, second[1])) > 0.05
    assert apart(within, (first[1] + second[1]) / 2) > 0.04, "more than a cross-fade"
    assert artist.clicks <= 5


@pytest.mark.thorough
def test_the_tutorials_ring_opens_and_collapses(artist):
    closed, drawn, open_, gone = jobs.first_portal(artist)  # This is every 43rd frame.
    assert fire(closed) == 0 and min(fire(drawn), fire(open_)) > 100 and artist.clicks <= 8
    assert fire(gone) < 10, "only the last sparks are left"


@pytest.mark.thorough
def test_an_actor_walks_through_a_ring_in_a_filmed_street(artist):
    made = jobs.filmed_street(artist)
    assert fire(made.frames[64]) > 1.5 * fire(made.frames[18]) > 300
    assert np.abs(made.frames[92] - made.plate)[:40].max() < 0.01, "the sky is as it was filmed"
    assert made.layers["Light"].max() > 1.5 and made.clicks <= 16
    assert made.kept == [True, True] and made.keys == [1, 25] and made.copy == [3, 2]
    assert count(made.revised, 1) > 2000


@pytest.mark.thorough
def test_a_liquid_gate_bursts_is_touched_and_lets_the_camera_through(artist):
    made = jobs.liquid_gate(artist)
    burst, touched, beyond = (made.frames[frame] for frame in (16, 62, 100))
    assert count(burst, 2) > 10_000 and count(burst, 1) < 500 and made.clicks <= 13
    for picture in (touched, beyond):
        assert count(picture[:90, :200], 1, 1.15) < 500 < count(picture[200:, :200], 1, 1.15) / 10
    assert made.kept == [True, True] and made.keys == [1, 25] and made.copy == [4.5, 2]
    assert count(made.revised[1][180:], 1, 1.15) > 20_000, "the camera is through in half the time"


@pytest.mark.thorough
def test_a_dive_past_a_hole_and_through_a_wormhole_renders_on_a_farm(artist):
    made = jobs.dive(artist)
    far, near, before, beyond = made.frames.values()
    assert count(near, 0, 1.1) > 4 * count(far, 0, 1.1) > 400 and count(before, 2, 1.1) > 2000
    assert made.kept and made.clicks <= 12 and count(made.revised[2], 1) > 2000
    for picture in (beyond, made.revised[55]):
        assert picture.max(axis=-1).min() > 0.1, "the other sky fills the frame"


@pytest.mark.thorough
def test_a_spell_and_relit_smoke_play_in_split_screen(artist):
    made = jobs.spell_in_godot(artist)
    for side in ("left", "right"):
        assert count(made.revised[side][0], 1) > 2000 > 200 > count(made.films[side][0], 1)
    assert made.revised["duration"] == pytest.approx(made.films["duration"] / 2, abs=0.1)
    assert made.kept == [True, True, True] and made.clicks <= 14


@pytest.mark.thorough
def test_a_pasted_shader_is_inside_a_portal_in_a_film_and_on_a_phone(artist):
    made = jobs.pasted_shader(artist)
    assert made.frame.shape == (1080, 1920, 3) and count(made.frame, 2) > 20_000
    assert count(made.on_phone, 2) > 250 and count(made.on_phone, 0) > 1000
    assert 1e5 < made.shipped < 1e6 and made.clicks <= 25
    assert made.kept == [True, True, True] and count(made.revised, 1) > 2000
