"""Writes a shader of any format out as an effect like those that are built in."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from ... import shaders
from ...errors import CompileError
from ...glsl.host import BEGIN
from ...glsl.inventory import Inventory
from ...glsl.printer import START
from ...glsl.tree import Routine, Storage
from ...glsl.types import Mistake
from ...shaders import Source
from ..effect import FRAMES, CustomShader, Effect, Kind
from ..parameters import Value
from ..passes import IMAGE_TAB, Channel, Filter, Stock, Wrap
from ..registry import Table, from_table
from . import isf, multipass, tables, tabs, texts
from .approximations import approximations_in
from .inputs import MOST_IMAGES, Rows
from .reader import AFTER, Format, Tab, at_line

_EFFECT = "custom/effect.glsl"
_FIRST, _SECOND = "picture", "second"  # keys of effects/shared.json
_IMAGE_KEYS = {"inputImage": _FIRST, "startImage": _FIRST, "endImage": _SECOND}
_ISF_NAMES = re.compile(r"\b(?:RENDERSIZE|(?:isf|vv)_FragNormCoord|IMG_[A-Z_]+|TIME)\b")
_REFUSED = {"mainSound": "audio is not supported", "mainCubemap": "a Cube A tab is not supported"}


def _format_of(shader: CustomShader, table: Table | None) -> tuple[Format, str]:
    """And in our own form, the prefix of its functions."""
    code = Source(shader.name, shader.text).code
    is_transition = re.search(r"\bvec4\s+transition\s*\(", code)
    is_toy = re.search(r"\bvoid\s+mainImage\b" if is_transition else r"\bmainImage\b", code)
    if re.search(r"\bvoid\s+main\s*\(", code):
        isf_name = _ISF_NAMES.search(code)
        is_own_name = isf_name and re.search(rf"(define|float|vec2)\s+{isf_name[0]}\b", code)
        looks_like_isf = shader.is_from_0_2 or (isf_name and not is_own_name)
        is_isf = table is not None or (looks_like_isf and not is_toy)
        return Format.ISF if is_isf else Format.SHADERTOY, ""
    if is_toy or is_transition:
        return Format.SHADERTOY if is_toy else Format.TRANSITION, ""
    if prefixes := re.findall(r"\bvec4\s+(\w+)_color\s*\(\s*vec2\s+\w+\s*\)", code):
        return Format.OWN, min(prefixes, key=len)
    for name, cause in _REFUSED.items():
        if match := re.search(rf"\b{name}\b", code):
            raise CompileError(shader.name, code.count("\n", 0, match.start()) + 1, cause)
    entries = "mainImage(), main(), transition() or NAME_color()"
    raise CompileError(shader.name, 1, f"there is no {entries} to start from")


def _part(name: str) -> Source:
    return shaders.load(f"custom/effect#{name}")


def showing(effect_name: str, kind: Kind, picture: str) -> Source:
    """Gives the color of an effect that shows the GLSL function `picture`."""
    text = _part(kind).text.replace("SHADER", effect_name).replace("PICTURE", picture)
    return Source(_EFFECT, text)


def adapted(shader: CustomShader) -> Effect:
    try:
        return _Adapter(shader).effect()
    except RecursionError:
        raise CompileError(shader.name, 1, "it is nested too deeply") from None
    except CompileError as error:
        if error.file == AFTER:
            cause = f"its main function does not fit its format: {error.cause}"
            raise CompileError(shader.name, 1, cause) from None
        raise


class _Adapter:
    def __init__(self, shader: CustomShader) -> None:
        self._shader = shader
        self._head, self._head_line = texts.table_in(shader)
        self._format, self._prefix = _format_of(shader, self._head)
        digest = hashlib.sha1(repr(replace(shader, kind=None)).encode()).hexdigest()
        self._name = f"custom_{digest[:12]}"

    def effect(self) -> Effect:
        is_own = self._format is Format.OWN
        table: Table = {"uses": ["custom", "mouse", "round", "two_images"], "maps": []}
        kind = Kind.MATERIAL
        with at_line(self._shader.name, self._head_line):
            if is_own:
                table, kind = tables.checked(self._head or {}, self._shader.kind, self._name)
            table = {**table, "uses": [*table.get("uses", ()), "cached"]}
            base = self._from_table(table, kind, Source("", ""))
            self._tabs = self._read(base)
            self._rows = Rows([*base.by_key, *(each.key for each in base.textures)], not is_own)
            for tab in self._tabs.values():
                tab.add_sliders(self._rows)
            found = self._channels()
            if is_own:
                effect = self._of_own_form(table, kind)
            elif self._needs_passes(found):
                effect = self._of_passes(found)
            else:
                effect = self._of_one_function(found)
        offered = {name: line for tab in self._tabs.values() for name, line in tab.offered.items()}
        return replace(
            effect,
            credit=texts.credit_in(self._shader, self._head),
            custom=replace(self._shader, kind=effect.kind),
            is_foreign=not is_own,
            offered=tuple(sorted(offered, key=offered.__getitem__)),
        )

    def _read(self, base: Effect) -> dict[str, Tab]:
        shader, head = self._shader, (self._head, self._head_line)
        if self._format is not Format.SHADERTOY or shader.is_from_0_2:
            return {IMAGE_TAB: Tab(shader, [shader.text], self._format, base, head, self._prefix)}
        own = tabs.split(shader.text)
        common = own.pop(tabs.COMMON, "")
        for name, text in own.items():
            if not re.search(r"\bmain(Image)?\b", Source("", common + text).code):
                line = 1 + len(text) - len(text.lstrip("\n")) if text.strip() else 1
                raise CompileError(shader.name, line, f"the {name} tab has no mainImage()")
        return {name: Tab(shader, [common, own[name]], self._format, base) for name in own}

    def _channels(self) -> list[Channel]:
        if self._shader.is_from_0_2 or self._format in (Format.OWN, Format.TRANSITION):
            return []
        if self._format is Format.ISF:
            return multipass.isf_channels(self._shader, self._tabs[IMAGE_TAB], self._head or {})
        return multipass.channels_of(self._shader, self._tabs)

    def _needs_passes(self, found: Sequence[Channel]) -> bool:
        """One function can read plain images, and so become nodes and live shaders. It has no mips
        to blur them with, but nothing else can read the frame of a render."""
        may_read_frame = self._shader.kind is Kind.SCREEN or any(
            each.name in _IMAGE_KEYS for each in found
        )
        if not may_read_frame and any(each.is_blurred for each in found):
            return True
        has_buffers = len(self._tabs) > 1
        if self._format is Format.ISF:
            has_buffers = bool(isf.passes(self._head or {}))
        return has_buffers or any(each.source != Stock.IMAGE and each.is_read for each in found)

    def _from_table(self, table: Table, kind: Kind, source: Source) -> Effect:
        stem = PurePath(self._shader.name.replace("/", " ")).stem
        label = texts.as_label(stem.replace("_", " ")) or "Shader"
        label = label[0].upper() + label[1:]
        own = {**table.get("kinds", {}).get(kind, {}), "id": f"{self._name}_{kind}", "label": label}
        return from_table(self._name, {**table, "kinds": {kind: own}}, source)[0]

    def _with_shader(
        self, effect: Effect, before: Sequence[Source] = (), after: Sequence[Source] = ()
    ) -> Effect:
        """Puts the user's shader, between these sources, in front of the effect's own."""
        tab, (*shared, last) = self._tabs[IMAGE_TAB], effect.sources
        return replace(
            effect,
            sources=(*shared, *before, *tab.printed(), *after, last),
            approximations=approximations_in(tab.inventory.workload.routines, self._shader.name),
        )

    def _of_own_form(self, table: Table, kind: Kind) -> Effect:
        tab, sections = self._tabs[IMAGE_TAB], dict(table.get("sections", {}))
        sections[""] = {**sections.get("", {}), **self._rows.rows}
        hooks = [self._hook(name, root, tab.inventory) for name, root in tab.roots.items()]
        last = Source(_EFFECT, "".join(h[0] for h in hooks), "".join(h[1] for h in hooks))
        effect = self._with_shader(self._from_table({**table, "sections": sections}, kind, last))
        return replace(effect, reads_frame=kind is Kind.SCREEN)

    def _foreign_table(self, kind: Kind, images: Table, more_parts: Sequence[str] = ()) -> Table:
        uses = ["custom", "cached"]
        if any(tab.reaches("u_mouse") for tab in self._tabs.values()):
            uses.append("mouse")
        uses.append("full_frame" if kind is Kind.SCREEN else "round")
        alpha = "opaque" if self._format is Format.SHADERTOY else "shader"
        sections: dict[str, Value] = {"": self._rows.rows, "Images": images}
        sections["Shader"] = {"alpha_from": {"default": alpha}}
        if not self._shader.is_from_0_2:
            sections["Shader"]["render_as"] = {"default": "auto"}
        if kind is Kind.MATERIAL:
            sections["Blending"] = {"blend": {"default": "alpha"}}
        return {"uses": [*uses, *more_parts], "maps": [], "sections": sections}

    def _of_passes(self, found: Sequence[Channel]) -> Effect:
        kind = self._shader.kind or Kind.MATERIAL
        if kind is Kind.SCREEN and any(channel.name in _IMAGE_KEYS for channel in found):
            cause = "a shader with several passes cannot read the frame of a render"
            raise Mistake(f"{cause}: put it on a quad, and give it an image or a movie")
        found, images = multipass.with_image_rows(found, self._rows)
        if self._format is Format.ISF:
            passes = multipass.of_isf(self._tabs[IMAGE_TAB], found, self._head or {}, self._rows)
        else:
            passes = multipass.of_tabs(self._tabs, found)
        table = self._foreign_table(kind, images, ["passes"])
        effect = self._from_table(table, kind, showing(self._name, kind, f"t_{FRAMES.key}"))
        return replace(
            effect,
            sources=(*effect.sources[:-1], _part("passes"), effect.sources[-1]),
            textures=(*effect.textures, FRAMES),
            reads_frame=False,
            passes=passes,
            channels=self._for_the_panel(found),
        )

    def _for_the_panel(self, found: Sequence[Channel]) -> tuple[Channel, ...]:
        """An ISF shader names what it reads, so there is nothing to choose."""
        if self._format is not Format.SHADERTOY:
            return ()
        return tuple(each for each in found if each.is_read)

    def _image_labels(self) -> dict[str, str]:
        """Gives the label of each image that one function reads, by key."""
        tab, images = self._tabs[IMAGE_TAB], dict[str, str]()
        for line, sampler in tab.samplers():
            with at_line(self._shader.name, line):
                if len(images) >= MOST_IMAGES:
                    raise Mistake(f"a shader may read {MOST_IMAGES} images at most")
                is_frame = sampler.name == "iChannel0" and self._shader.kind is Kind.SCREEN
                key = _FIRST if is_frame else _IMAGE_KEYS.get(sampler.name)
                if not key or key in images:
                    key = self._rows.key_for(sampler.name.replace("iChannel", "channel_"))
            given = tab.inputs.get(sampler)
            images[key] = (given and texts.as_label(given.label)) or key.replace("_", " ").title()
        return images

    def _of_one_function(self, found: Sequence[Channel]) -> Effect:
        tab, images = self._tabs[IMAGE_TAB], self._image_labels()
        is_filter = _FIRST in images or _SECOND in images
        kind = self._shader.kind or (Kind.SCREEN if is_filter else Kind.MATERIAL)
        is_transition = self._format is Format.TRANSITION or _SECOND in images
        is_transition |= tab.reaches("fx_mixed")
        parts = ["two_images"] if is_transition else []
        if _FIRST in images and kind is Kind.MATERIAL:
            parts.append("image")
        keyed = {
            key: each._replace(image_key=key) for each, key in zip(found, images, strict=False)
        }
        own = self._image_rows(images, keyed)
        table = self._foreign_table(kind, own, parts)
        clips = kind is Kind.MATERIAL or _FIRST not in images
        table["sections"]["Shader"]["use_clip"] = {"default": clips}
        if kind is Kind.SCREEN and is_filter:  # A filter's route is never the user's to choose.
            hidden = {"shown_if": ["loop"]}
            automatic = {**hidden, "default": "auto"}
            table["sections"]["Shader"] |= {"render_as": automatic, "frame_size": hidden}
        pixel = _part("pixel")._replace(gpu_text=_part("pixel_on_a_gpu").text)
        before = [_part("resolution"), pixel]
        for key in images:
            part = _part("channel" if key in own else "image").for_texture(key)
            is_nearest = key in keyed and keyed[key].filter is Filter.NEAREST
            before.append(
                part._replace(text=part.text.replace("IS_NEAREST", str(is_nearest).lower()))
            )
        before.append(_inputs(list(images), tab.reaches("fx_seconds"), is_filter))
        if is_transition:
            before.append(_part("progress"))
        frames = _part("frames").text.replace("ENTRY", tab.inventory.name(tab.roots["shade"]))
        effect = self._from_table(table, kind, showing(self._name, kind, "fx_custom"))
        return replace(
            self._with_shader(effect, before, [Source(_EFFECT, frames)]),
            reads_frame=kind is Kind.SCREEN and is_filter,
            channels=self._for_the_panel(list(keyed.values())),
        )

    def _image_rows(self, images: dict[str, str], keyed: dict[str, Channel]) -> dict[str, Value]:
        rows: dict[str, Value] = {}
        for key, label in images.items():
            if key not in (_FIRST, _SECOND):
                is_clamped = key in keyed and keyed[key].wrap is Wrap.CLAMP
                rows[key] = {"label": label, "tooltip": "An image that the shader reads"}
                rows[key] |= {"type": "image", "generator": "clouds"}
                rows[f"{key}_repeat"] = {
                    "label": "Repeat",
                    "tooltip": f"Tile {label} past its edges",
                    "type": "bool",
                    "default": self._format is Format.SHADERTOY and not is_clamped,
                }
        return rows

    def _hook(self, hook: str, routine: Routine, inventory: Inventory) -> tuple[str, str]:
        """The function under the name and with the arguments that the add-on looks for: as the
        compiler reads it, and for a GPU, which may reserve the names of those arguments."""
        given = routine.parameters
        is_plain = all(each.type.base == "float" and each.type.width for each in given)
        if not (
            is_plain and routine.result.width and all(p.storage is Storage.LOCAL for p in given)
        ):
            cause = f"'{routine.name}' must take and give floats or vectors"
            raise CompileError(routine.file, routine.line, cause)
        is_of_uv = [each.type.name for each in given] == ["vec2"]
        begin = f"{BEGIN}({'uv' if is_of_uv else 'vec2(0.0)'}, vec2(1.0 / 720.0)); {START}();"

        def text(names: list[str]) -> str:
            listed = ", ".join(f"{p.type.name} {n}" for p, n in zip(given, names, strict=True))
            body = f"{begin} return {inventory.name(routine)}({', '.join(names)});"
            return f"{routine.result.name} {self._name}_{hook}({listed}) {{ {body} }}\n"

        if is_of_uv:
            return text(["uv"]), text(["uv"])
        names = [each.name or f"unused{index}" for index, each in enumerate(given)]
        return text(names), text([f"given{index}" for index in range(len(given))])


def _inputs(keys: Sequence[str], has_time: bool, is_filter: bool) -> Source:
    """Gives the GLSL through which one function reads the images with these keys."""
    text = _part("inputs").text
    for word, function, rest in (("READ", "read", "vec4(0.0)"), ("SIZE", "size", "vec2(1.0)")):
        cases = (f"index == {n} ? fx_{function}_{key}(uv) : " for n, key in enumerate(keys))
        text = text.replace(word, "".join(cases) + rest)
    text = text.replace("MOVES", str(has_time).lower()).replace("FILTERS", str(is_filter).lower())
    return Source(_EFFECT, text)
