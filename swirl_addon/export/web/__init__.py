"""The folder for the web: an atlas for PixiJS and Phaser, a three.js module and a demo page."""

import html
import json
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from ...flipbook.plan import Plan
from ...flipbook.run import Baked
from ...flipbook.settings import Alpha, Depth, Settings
from ..contents import Contents
from ..folder import Folder, filled
from ..objects import GameObject
from ..players import has_sprite, images_of
from ..shader import EngineShader
from . import atlas, three


def export(contents: Contents, folder: Folder) -> Iterator[None]:
    plan = contents.baked.plan
    if contents.baked.maps and plan.settings.data_depth is Depth.WORD:
        contents = replace(contents, baked=_as_browsers_read(contents.baked))
    baked, offered, emitted = contents.baked, contents.shaders, contents.particles
    images = images_of(baked, [*filter(None, [emitted]), *offered])
    for image in images:
        folder.add_image(image)
    _add_module(folder, offered, emitted, contents.objects)
    if not has_sprite(baked):
        return
    file = images[0].file
    if plan.needs_web_atlas:
        file = f"{plan.name}_atlas{Path(file).suffix}"
        yield from atlas.write_converted(baked, folder.path(file))
    folder.write_json(f"{plan.name}.json", _atlas(baked, file))
    folder.write(f"{plan.name}.html", _page(plan, file))


def add_objects(folder: Folder, items: Sequence[GameObject], _: Settings) -> Iterator[None]:
    yield
    _add_module(folder, [], None, items)


def _add_module(
    folder: Folder,
    offered: Sequence[EngineShader],
    emitted: EngineShader | None,
    items: Sequence[GameObject],
) -> None:
    for image in (image for item in items for image in item.images):
        folder.add_image(image)
    folder.write(f"{folder.name}.js", three.module(offered, emitted, items))
    folder.write(f"{folder.name}.d.ts", filled("web/three.d.ts"))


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
