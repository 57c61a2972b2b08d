"""Renders that check the view through a portal against a camera at its exit."""

import bpy
import numpy as np

from support.exits import EYES, at_exit, looking_from, markers_in
from support.stage import shot
from support.studio import render


def stage(engine="CYCLES", size=(224, 160)):
    scene = shot(size, engine, color=(0, 0, 0))
    scene.cycles.samples = scene.eevee.taa_render_samples = 4
    scene.cycles.filter_width = scene.render.filter_size = 1.0
    scene.camera.matrix_world = looking_from(EYES[0])
    return scene


def from_exit(portal, far, behind, renderer=render):
    """A render by the equivalent camera."""
    here, scene = bpy.context.scene, far.users_scene[0]
    camera, before = here.camera, here.camera.matrix_world.copy()
    here.background_set = scene if scene != here else None
    camera.matrix_world, behind.hide_render = at_exit(before, portal, far), True
    lens = camera.data
    lengths = [(lens, "ortho_scale"), (lens.dof, "focus_distance")]
    lengths += [(lens.stereo, "interocular_distance"), (lens.stereo, "convergence_distance")]
    for holder, name in lengths:
        setattr(holder, name, getattr(holder, name) * 1.7)
    lens.dof.aperture_fstop /= 1.7
    here.render.use_compositing = False
    picture = renderer()
    camera.matrix_world, behind.hide_render, here.background_set = before, False, None
    for holder, name in lengths:
        setattr(holder, name, getattr(holder, name) / 1.7)
    lens.dof.aperture_fstop *= 1.7
    here.render.use_compositing = True
    return picture


def miss(picture, expected):
    return np.abs(markers_in(picture) - markers_in(expected)).max()
