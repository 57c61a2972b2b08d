"""The folder for the web: an atlas for PixiJS and Phaser, a three.js module and a demo page."""

import html
import json
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from ...flipbook.plan import Plan
from ...flipbook.run import Baked
from ...flipbook.settings import Alpha, Depth
from ..folder import Folder, filled
from ..objects import body_shaders, objects_of
from ..players import has_sprite, images_of, particles, shaders_of
from . import atlas, three


def export(baked: Baked, folder: Folder) -> Iterator[None]:
    baked, plan = _as_browsers_read(baked) if baked.maps else baked, baked.plan
    items = objects_of(plan, offered := shaders_of(baked))
    parts = [*filter(None, [particles(baked)]), *body_shaders(items)]
    images = images_of(baked, [*parts, *offered])
    for image in images:
        folder.add_image(image)
    folder.write(f"{plan.name}.js", three.module(offered, parts, items))
    folder.write(f"{plan.name}.d.ts", filled("web/three.d.ts"))
    if not has_sprite(baked):
        return
    file = images[0].file
    if not atlas.suits_browsers(plan):
        file = f"{plan.name}_atlas{Path(file).suffix}"
        yield from atlas.write_converted(plan, images[0], folder.path(file))
    folder.write_json(f"{plan.name}.json", _atlas(baked, file))
    folder.write(f"{plan.name}.html", _page(plan, file))


def _as_browsers_read(baked: Baked) -> Baked:
    """They keep 8 bits of 16, which moves the number that stands for zero."""
    sidecar = deepcopy(baked.sidecar)
    for name, described in sidecar["meta"]["swirl"]["maps"].items():
        if "zero" in described:
            described["zero"] = replace(baked.plan.maps[name], depth=Depth.BYTE).zero
    return replace(baked, sidecar=sidecar)


def _atlas(baked: Baked, image: str) -> dict[str, object]:
    meta = baked.sidecar["meta"]
    swirl = {key: meta["swirl"][key] for key in ("format", "columns", "rows", "frames", "fps")}
    swirl |= {key: meta["swirl"][key] for key in ("loop", "clips")}
    swirl["alpha"] = (
        Alpha.ADDITIVE if baked.plan.settings.alpha is Alpha.ADDITIVE else Alpha.STRAIGHT
    )
    frames = {
        name: frame | {"anchor": frame["pivot"]} for name, frame in baked.sidecar["frames"].items()
    }
    # PixiJS joins this to a URL as it is.
    image = image.replace("%", "%25").replace("#", "%23")
    return baked.sidecar | {"frames": frames, "meta": meta | {"image": image, "swirl": swirl}}


def _page(plan: Plan, image: str) -> str:
    bake = {
        "image": three.url_of(image),
        "module": three.url_of(f"{plan.name}.js"),
        "cell": plan.grid.cell,
        "columns": plan.grid.columns,
        "frames": plan.grid.frames,
        "fps": plan.fps,
        "additive": plan.settings.alpha is Alpha.ADDITIVE,
    }
    return filled("web/demo.html", title=html.escape(plan.name), bake=json.dumps(bake))
