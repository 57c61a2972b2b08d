"""Reading and comparing images. Arrays are rows × columns × channels, top row first."""

import numpy as np
import OpenImageIO as oiio


def read_image(path):
    """The file's own numbers as floats from 0 to 1, with no alpha or color conversion."""
    config = oiio.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    reader = oiio.ImageInput.open(str(path), config)
    assert reader, oiio.geterror()
    pixels = reader.read_image(oiio.FLOAT)
    reader.close()
    return pixels


def cells(result, sheet=None):
    """The frames of a bake, cut out as its sidecar says."""
    pixels = read_image(sheet or result.sheet)
    boxes = [entry["frame"] for entry in result.sidecar["frames"].values()]
    return np.array([pixels[b["y"] : b["y"] + b["h"], b["x"] : b["x"] + b["w"]] for b in boxes])


def psnr(a, b):
    """For a peak of 1, also where the images are brighter."""
    return -10 * np.log10(np.mean((np.asarray(a, float) - b) ** 2) + 1e-20)


def to_linear(srgb):
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear):
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def pixel_centers(width, height):
    """u and v of each pixel, with v up."""
    u, v = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    return u, v[::-1]
