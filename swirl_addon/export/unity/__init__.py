"""The folder for Unity URP: textures, shaders and materials, each with its .meta file."""

import re
from collections.abc import Iterable, Iterator
from uuid import UUID, uuid5

from ...flipbook.run import Baked
from ..folder import Folder, filled
from ..objects import body_shaders, objects_of
from ..players import images_of, particles, shaders_of
from ..shader import EngineShader
from ..textures import ImageFile, Usage
from . import component, shaderlab
from .shaderlab import decimal, four, property_name, texture_name

# Frozen: with another, materials baked earlier would lose their textures.
_NAMESPACE = UUID("5b1f0c52-7d0e-4c55-9a43-6e1d2f8b7a90")
_GUID = re.compile(r"^guid: ([0-9a-f]{32})\s*$", re.MULTILINE)
_AUTOMATIC, _RGBA_64 = -1, 74
_UNCOMPRESSED, _HIGH_QUALITY = 0, 2


def export(baked: Baked, folder: Folder) -> Iterator[None]:
    name, items = baked.plan.name, objects_of(baked.plan, offered := shaders_of(baked))
    offered = [*filter(None, [particles(baked)]), *body_shaders(items), *offered]
    for image in images_of(baked, offered):
        folder.add_image(image)
        folder.write_settings(f"{image.file}.meta", _texture_meta(image, _guid(folder, image.file)))
    for shader in offered:
        yield
        stem = f"{name}_{shader.id}"
        folder.write(f"{stem}.shader", shaderlab.source(shader, name))
        folder.write(f"{stem}.mat", _material(folder, shader, stem))
        for file, kind in ((f"{stem}.shader", "shader"), (f"{stem}.mat", "material")):
            meta = filled(f"unity/{kind}.meta", guid=_guid(folder, file))
            folder.write_settings(f"{file}.meta", meta)
    if items:
        guids = {shader.id: _guid(folder, f"{name}_{shader.id}.mat") for shader in offered}
        folder.write(f"{component.class_name(name)}.cs", component.source(baked.plan, items, guids))


def _guid(folder: Folder, file: str) -> str:
    """The one that the file already has, else one that follows from its name."""
    found = _GUID.search(folder.previous(f"{file}.meta"))
    return found[1] if found else uuid5(_NAMESPACE, file).hex


def _texture_meta(image: ImageFile, guid: str) -> str:
    return filled(
        "unity/texture.meta",
        guid=guid,
        mips=int(image.has_mips),
        srgb=int(image.is_srgb),
        side=min(max(2048, 1 << (max(image.size) - 1).bit_length()), 16384),
        filter=0 if image.is_nearest else 1 + image.has_mips,
        wrap=int(image.usage is not Usage.NOISE),
        transparency=int(image.is_straight),
        format=_RGBA_64 if image.is_16_bit else _AUTOMATIC,
        compression=_HIGH_QUALITY if image.is_compressible else _UNCOMPRESSED,
    )


def _material(folder: Folder, shader: EngineShader, stem: str) -> str:
    parameters = shaderlab.parameters_of(shader)
    textures = (
        f"{texture_name(image)}:\n"
        f"        m_Texture: {{fileID: 2800000, guid: {_guid(folder, image.file)}, type: 3}}\n"
        "        m_Scale: {x: 1, y: 1}\n"
        "        m_Offset: {x: 0, y: 0}"
        for image in shader.images
    )
    floats = (
        f"{property_name(p.key)}: {decimal(p.default[0])}" for p in parameters if not p.is_vector
    )
    colors = (
        "{}: {{r: {}, g: {}, b: {}, a: {}}}".format(property_name(p.key), *four(p))
        for p in parameters
        if p.is_vector
    )
    return filled(
        "unity/material.mat",
        # Python's escapes are also YAML's, and a file name has no quote.
        name=f'"{stem.encode("unicode_escape").decode()}"',
        shader=_guid(folder, f"{stem}.shader"),
        textures=_items(textures),
        floats=_items(floats),
        colors=_items(colors),
    )


def _items(entries: Iterable[str]) -> str:
    return "".join(f"\n    - {entry}" for entry in entries) or " []"
