"""Scores a bake's in-between frames against OpenCV's DIS optical flow."""

import cv2
import numpy as np

from support.flipbooks import frames_of, player
from support.pixels import psnr, to_linear, to_srgb
from swirl_addon import api

_MORE = 4  # true frames for each of the sheet's


def scores(source, folder, frames=16, every=1, **options):
    """Gives the dB of a cross-fade, of DIS and of the exported player, half way between frames.

    DIS may compare the frames directly, or add up its steps through the true ones.
    """
    options = {"alpha": "premultiplied", "loop": False, **options}
    steps = frames if options["loop"] else frames - 1
    count = steps * _MORE + frames - steps
    dense = frames_of(api.bake_flipbook(source, folder, frames=count, **options))[..., :3]
    options |= {"frames": frames, "maps": "motion"}
    result = api.bake_flipbook(source, folder, **options)
    play = player("flipbook", api.plan_bake(source, **options), result)
    gray = [cv2.cvtColor(np.uint8(frame * 255 + 0.5), cv2.COLOR_RGB2GRAY) for frame in dense]
    finder = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    grid = np.dstack(np.indices(dense.shape[1:3], np.float32)[::-1])

    def read_at(image, offset):
        return cv2.remap(
            image, grid + offset, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )

    def half_way(start, end, stride):
        """As a map must, it keeps the vectors on the sheet's frames."""
        offset, step = np.zeros_like(grid), stride * np.sign(end - start)
        for index in range(start, end, step) if stride else ():
            flow = finder.calc(gray[index % count], gray[(index + step) % count], None)
            offset += read_at(flow, offset)
        return read_at(np.float32(to_linear(dense[start % count])), -0.5 * offset)

    keys = range(0, steps, every)
    true = dense[[key * _MORE + _MORE // 2 for key in keys]]

    def score(stride):
        pairs = ((key * _MORE, (key + 1) * _MORE) for key in keys)
        blended = [(half_way(a, b, stride) + half_way(b, a, stride)) / 2 for a, b in pairs]
        return psnr(to_srgb(np.array(blended)), true)

    return score(0), max(score(1), score(_MORE)), psnr([play(key + 0.5) for key in keys], true)
