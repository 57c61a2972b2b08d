"""The folder for Unity URP: prefabs and all that they need, each with its .meta file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from uuid import UUID, uuid5

from ...flipbook.settings import Settings
from ..contents import Contents
from ..folder import Folder, filled
from ..objects import GameObject
from ..players import images_of
from ..shader import EngineShader
from ..spatial import in_3d
from ..textures import ImageFile, Usage
from . import prefabs, shaderlab
from .shaderlab import decimal, four, property_name, texture_name

# Frozen: with another, materials baked earlier would lose their textures.
_NAMESPACE = UUID("5b1f0c52-7d0e-4c55-9a43-6e1d2f8b7a90")
_GUID = re.compile(r"^guid: ([0-9a-f]{32})\s*$", re.MULTILINE)
_AUTOMATIC, _RGBA_64 = -1, 74
_UNCOMPRESSED, _HIGH_QUALITY = 0, 2
_RUNTIME = ("SwirlEffect.cs", "SwirlEffectData.cs", "SwirlPass.cs", "SwirlParticles.cs")
_IMPORTERS = {
    **{".shader": "shader", ".mat": "material", ".cs": "script"},
    **{".prefab": "prefab", ".asset": "asset"},
}


def export(contents: Contents, folder: Folder) -> Iterator[None]:
    baked, offered, emitted = contents.baked, contents.shaders, contents.particles
    plan = baked.plan
    bare = [*filter(None, [emitted]), *offered]
    for image in images_of(baked, bare):
        _add_texture(folder, image)
    for shader in bare:
        yield from _add_material(folder, plan.name, shader)
    yield from add_objects(folder, contents.objects, plan.settings)
    if emitted:
        name = f"{prefabs.class_name(plan.name)}_particles"
        script = _guid(folder, "SwirlParticles.cs")
        material = _guid(folder, f"{plan.name}_{emitted.id}.mat")
        text = prefabs.particles_prefab(name, script, material, plan.duration)
        _add(folder, f"{name}.prefab", text)


def add_objects(folder: Folder, items: Sequence[GameObject], _: Settings) -> Iterator[None]:
    own_class = prefabs.class_name(folder.name)
    _add_runtime(folder)
    _add(folder, f"{own_class}.cs", filled("unity/subclass.cs", name=own_class))
    for file in folder.notices:  # Every folder has these, and no two files may share a GUID.
        meta = filled("unity/text.meta", guid=_guid(folder, file, salt=folder.name))
        folder.write_settings(f"{file}.meta", meta)
    for item in items:
        materials = []
        for image in item.images:
            _add_texture(folder, image)
        for layer in item.layers:
            for shader in layer.shaders:
                yield from _add_material(folder, layer.stem, shader)
                materials.append(_guid(folder, f"{layer.stem}_{shader.id}.mat"))
        stem, script = f"{folder.name}{item.suffix}_layers", _guid(folder, "SwirlEffectData.cs")
        _add(folder, f"{stem}.asset", prefabs.asset(stem, item, script, materials))
        name, guids = own_class + item.suffix, (f"{own_class}.cs", f"{stem}.asset")
        text = prefabs.object_prefab(name, item, *(_guid(folder, file) for file in guids))
        _add(folder, f"{name}.prefab", text)


def _add_runtime(folder: Folder) -> None:
    """A project can have each class only once, so the scripts are left out if it has them."""
    assets = next((each for each in folder.location.parents if each.name == "Assets"), None)
    homes = {file.parent for file in assets.rglob(_RUNTIME[0])} if assets else set()
    homes = {home for home in homes if not any(part.startswith(".swirl-") for part in home.parts)}
    if not homes or folder.location in homes:
        for file in _RUNTIME:
            _add(folder, file, filled(f"unity/runtime/{file}"))


def _add(folder: Folder, file: str, text: str) -> None:
    folder.write(file, text)
    meta = filled(f"unity/{_IMPORTERS[Path(file).suffix]}.meta", guid=_guid(folder, file))
    folder.write_settings(f"{file}.meta", meta)


def _add_texture(folder: Folder, image: ImageFile) -> None:
    folder.add_image(image)
    folder.write_settings(f"{image.file}.meta", _texture_meta(image, _guid(folder, image.file)))


def _add_material(folder: Folder, name: str, shader: EngineShader) -> Iterator[None]:
    stem = f"{name}_{shader.id}"
    if not folder.has(f"{stem}.shader"):
        yield
        _add(folder, f"{stem}.shader", shaderlab.source(shader, name))
        _add(folder, f"{stem}.mat", _material(folder, shader, stem))


def _guid(folder: Folder, file: str, salt: str = "") -> str:
    """The one that the file already has, else one that follows from its name."""
    found = _GUID.search(folder.previous(f"{file}.meta"))
    return found[1] if found else uuid5(_NAMESPACE, salt + file).hex


def _texture_meta(image: ImageFile, guid: str) -> str:
    is_hdr = image.file.endswith(".exr")  # Unity's compressed format for those has no alpha.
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
        compression=_HIGH_QUALITY if image.is_compressible and not is_hdr else _UNCOMPRESSED,
    )


def _material(folder: Folder, shader: EngineShader, stem: str) -> str:
    parameters = shaderlab.parameters_of(shader)
    textures = (
        f"{texture_name(image)}:\n"
        f"        m_Texture: {{fileID: 2800000, guid: {_guid(folder, image.file)}, type: 3}}\n"
        "        m_Scale: {x: 1, y: 1}\n"
        "        m_Offset: {x: 0, y: 0}"
        for image in in_3d(shader).images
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
        name=prefabs.quoted(stem),
        shader=_guid(folder, f"{stem}.shader"),
        textures=_items(textures),
        floats=_items(floats),
        colors=_items(colors),
    )


def _items(entries: Iterable[str]) -> str:
    return "".join(f"\n    - {entry}" for entry in entries) or " []"
