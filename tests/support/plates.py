"""A filmed shot, worked out with no help from Blender or the add-on: a tiled floor under a sky, a
camera that moves, a lens with barrel distortion, and an actor."""

import math

import bpy
import numpy as np
import OpenImageIO as oiio
from mathutils import Euler

from support.studio import set_up_render

SIZE, FRAMES = (192, 108), 3
FOCAL, SENSOR, K1 = 28.0, 36.0, -0.12


def pose(frame):
    return (0.35 * frame - 0.7, -6, 1.5), (math.radians(84 + frame / 2), 0.02, 0.03 * frame - 0.06)


def _axes(frame):
    return np.array(Euler(pose(frame)[1]).to_matrix())


def pixel_of(point, frame, size=SIZE):
    """The column and the row, from the top left corner, at which the lens shows a point."""
    x, y, z = (np.array(point) - pose(frame)[0]) @ _axes(frame)
    slope = np.array([x, -y]) / -z
    return slope * (1 + K1 * slope @ slope) * FOCAL / SENSOR * size[0] + np.array(size) / 2


def picture(frame, size=SIZE):
    """Bytes in sRGB, with grain and with saturated colors, so that any blur or grade shows."""
    rows, columns = np.indices(size[::-1]) + 0.5
    seen = np.dstack([columns - size[0] / 2, size[1] / 2 - rows]) / (FOCAL / SENSOR * size[0])
    slope = seen
    for _ in range(20):
        slope = seen / (1 + K1 * (slope**2).sum(-1, keepdims=True))
    rays = np.dstack([slope, -np.ones_like(rows)]) @ _axes(frame).T
    hits = pose(frame)[0] + rays * (1.5 / np.maximum(-rays[..., 2:], 1e-3))
    floor = 90 + 30 * (np.floor(hits[..., :2]).sum(-1, keepdims=True) % 2)
    found = np.where(rays[..., 2:] < 0, floor, (70, 90, 130))
    found = found + np.random.default_rng(frame).integers(-12, 13, found.shape)
    found[:6, :24] = np.repeat([(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)], 6, 0)
    return found.astype(np.uint8)


def actor(size=SIZE):
    """An upright bar right of the middle, whose edges are soft."""
    across = (np.indices(size[::-1])[1] + 0.5) / size[0]
    return np.clip((0.035 - abs(across - 0.56)) / 0.015, 0, 1)


def write(file, pixels):
    assert oiio.ImageBuf(np.ascontiguousarray(pixels)).write(str(file))
    return file


def write_plate(folder, frames=FRAMES, size=SIZE):
    files = [
        write(folder / f"plate.{1000 + n}.png", picture(n, size)) for n in range(1, frames + 1)
    ]
    return files[0]


def write_matte(folder, frames=FRAMES, size=SIZE):
    gray = np.uint8(actor(size) * 255 + 0.5)[..., None].repeat(3, 2)
    return next(iter([write(folder / f"roto_{n:04}.png", gray) for n in range(1, frames + 1)]))


def tracked_shot(folder, engine="CYCLES", samples=4, size=SIZE, frames=FRAMES):
    """Gives the scene a solved camera, and gives the clip."""
    scene = set_up_render(engine, samples=samples)
    scene.cycles.filter_width = scene.render.filter_size = 1.5
    scene.render.image_settings.color_depth = "32"
    camera = scene.camera
    camera.data.type, camera.data.lens, camera.data.sensor_width = "PERSP", FOCAL, SENSOR
    for frame in range(1, FRAMES + 1):
        camera.location, camera.rotation_euler = pose(frame)
        for path in ("location", "rotation_euler"):
            camera.keyframe_insert(path, frame=frame)
    clip = bpy.data.movieclips.load(str(write_plate(folder, frames, size)))
    lens = clip.tracking.camera
    lens.sensor_width, lens.focal_length, lens.k1 = SENSOR, FOCAL, K1
    return clip


def linear(encoded):
    value = encoded / 255
    return np.where(value < 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def levels(light):
    """In sRGB, from 0 to 255."""
    value = np.clip(light[..., :3], 0, 1)
    return 255 * np.where(value < 0.0031308, value * 12.92, 1.055 * value ** (1 / 2.4) - 0.055)


def read_layers(file):
    """Each layer of a multilayer EXR, by its name, with the top row first."""
    reader, layers = oiio.ImageInput.open(str(file)), {}
    while True:
        pixels = np.moveaxis(reader.read_image("float"), -1, 0)
        for name, channel in zip(reader.spec().channelnames, pixels, strict=True):
            layers.setdefault(name.rpartition(".")[0], []).append(channel)
        if not reader.seek_subimage(reader.current_subimage() + 1, 0):
            return {name: np.dstack(channels[:3]) for name, channels in layers.items()}


def through_map(image, st_map):
    """What an STMap node does, with a bilinear filter."""
    height, width = image.shape[:2]
    x = np.clip(st_map[..., 0] * width - 0.5, 0, width - 1.0001)
    y = np.clip((1 - st_map[..., 1]) * height - 0.5, 0, height - 1.0001)
    left, top, across, down = x.astype(int), y.astype(int), x[..., None] % 1, y[..., None] % 1
    upper, lower = (
        image[row, left] * (1 - across) + image[row, left + 1] * across for row in (top, top + 1)
    )
    return upper * (1 - down) + lower * down


def merged(plate, layers):
    """The merges that the manual gives."""
    found = through_map(plate, layers["ST Map"]) * layers["Light"] * (1 - layers["Matte"])
    return found + sum(layers.get(name, 0) for name in ("Far View", "Sparks", "Glow", "Residual"))
