"""Reads a shader of any format, and writes it out as an effect like those that are built in."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum, auto
from pathlib import PurePath
from typing import cast

from ... import shaders
from ...errors import CompileError
from ...glsl import tree
from ...glsl.gpu_printer import GpuPrinter
from ...glsl.host import BEGIN, declare_host
from ...glsl.inventory import Inventory
from ...glsl.parser import Unit
from ...glsl.preprocessor import Preprocessor, tokens_of
from ...glsl.printer import START, Printer
from ...glsl.tree import Routine, Storage, Variable
from ...glsl.types import INT, Mistake, Type
from ...shaders import Source
from ..effect import CustomShader, Effect, Kind, option_constants
from ..parameters import Value
from ..registry import Table, from_table
from ..textures import TextureKind
from . import inputs, isf, tables, texts
from .approximations import approximations_in
from .inputs import Input, Rows

_BEFORE, _AFTER = "custom/formats.glsl", "custom/formats.glsl (entry)"
_EFFECT = "custom/effect.glsl"
_FIRST, _SECOND = "picture", "second"  # keys of effects/shared.json
_IMAGE_KEYS = {"inputImage": _FIRST, "startImage": _FIRST, "endImage": _SECOND}
_MOST_IMAGES = 8
_MATHEMATICAL = re.compile(r"(M_)?(TWO|HALF|INV)?_?PI_?2?|TAU|PHI", re.IGNORECASE)
_REFUSED = {
    r"mainSound": "audio is not supported",
    r"mainCubemap|samplerCube|textureCube\w*": "cube maps are not supported",
    r"sampler3D": "volume textures are not supported",
}
_HOOKS = re.compile(r"\b(?:fx_default)?_([a-z]\w*)")


class Format(StrEnum):
    SHADERTOY = auto()
    ISF = auto()
    TRANSITION = auto()
    OWN = auto()


def _format_of(source: Source, table: Table | None) -> tuple[Format, str]:
    """And in our own form, the prefix of its functions."""
    code = source.code
    for pattern, cause in _REFUSED.items():
        if match := re.search(rf"\b(?:{pattern})\b", code):
            raise CompileError(source.name, code.count("\n", 0, match.start()) + 1, cause)
    is_transition = re.search(r"\bvec4\s+transition\s*\(", code)
    is_toy = re.search(r"\bvoid\s+mainImage\b" if is_transition else r"\bmainImage\b", code)
    if re.search(r"\bvoid\s+main\s*\(", code) and (table is not None or not is_toy):
        return Format.ISF, ""
    if is_toy or is_transition:
        return Format.SHADERTOY if is_toy else Format.TRANSITION, ""
    if prefixes := re.findall(r"\bvec4\s+(\w+)_color\s*\(\s*vec2\s+\w+\s*\)", code):
        return Format.OWN, min(prefixes, key=len)
    entries = "mainImage(), main(), transition() or NAME_color()"
    raise CompileError(source.name, 1, f"there is no {entries} to start from")


def _part(name: str, file: str) -> Source:
    return shaders.load(f"custom/formats#{name}")._replace(name=file)


def adapted(shader: CustomShader) -> Effect:
    try:
        return _Adapter(shader).effect()
    except RecursionError:
        raise CompileError(shader.name, 1, "it is nested too deeply") from None
    except CompileError as error:
        if re.match(r"there is no texture\w*\(sampler2D, vec3", error.cause):
            cause = "cube maps and volume textures are not supported"
            raise CompileError(error.file, error.line, cause) from None
        if error.file == _AFTER:
            cause = f"its main function does not fit its format: {error.cause}"
            raise CompileError(shader.name, 1, cause) from None
        raise


class _Adapter:
    def __init__(self, shader: CustomShader) -> None:
        self._shader, self._source = shader, Source(shader.name, shader.text)
        self._head, self._head_line = texts.table_in(shader)
        self._format, self._prefix = _format_of(self._source, self._head)
        digest = hashlib.sha1(repr(replace(shader, kind=None)).encode()).hexdigest()
        self._name = f"custom_{digest[:12]}"
        self._unit = Unit(sliders=shader.sliders)
        self._inputs: dict[Variable, Input] = {}
        self._offered: dict[str, int] = {}  # what could be a slider, and its line
        self._lines = shader.text.split("\n")

    @contextmanager
    def _at(self, line: int) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            raise CompileError(self._shader.name, line, str(mistake)[:300]) from None

    def effect(self) -> Effect:
        is_own = self._format is Format.OWN
        table: Table = {"uses": ["custom", "mouse", "two_images"], "maps": []}
        kind = Kind.MATERIAL
        if is_own:
            with self._at(self._head_line):
                table, kind = tables.checked(self._head or {}, self._shader.kind, self._name)
        base = self._from_table(table, kind, Source("", ""))
        self._declare(base)
        roots = self._read()
        inventory = Inventory(self._unit, list(roots.values()), self._shader.name)
        rows = Rows([*base.by_key, *(texture.key for texture in base.textures)], not is_own)
        images, before = self._bind(inventory, rows), list[Source]()
        is_filter = is_own or bool({_FIRST, _SECOND} & {*images})
        if is_own:
            sections = dict(table.get("sections", {}))
            sections[""] = {**sections.get("", {}), **rows.rows}
            table = {**table, "sections": sections}
            hooks = [self._hook(name, root, inventory) for name, root in roots.items()]
            last = Source(_EFFECT, "".join(h[0] for h in hooks), "".join(h[1] for h in hooks))
        else:
            kind = self._shader.kind or (Kind.SCREEN if is_filter else Kind.MATERIAL)
            table, before = self._foreign(kind, inventory, rows, images)
            text = shaders.load(f"custom/effect#{kind}").text.replace("SHADER", self._name)
            text = shaders.load("custom/effect#frames").text + text
            last = Source(_EFFECT, text.replace("ENTRY", inventory.name(roots["shade"])))
        middle = self._printed(inventory)
        effect = self._from_table(table, kind, last)
        return replace(
            effect,
            sources=(*effect.sources[:-1], *before, *middle, effect.sources[-1]),
            credit=texts.credit_in(self._shader, self._head),
            custom=replace(self._shader, kind=kind),
            reads_frame=kind is Kind.SCREEN and is_filter,
            offered=tuple(sorted(self._offered, key=self._offered.__getitem__)),
            approximations=approximations_in(inventory.workload.routines, self._shader.name),
        )

    def _printed(self, inventory: Inventory) -> list[Source]:
        """The shader between the parts of its format. A GPU gets all three as the shader's text."""
        printed, own = Printer(inventory).texts(_AFTER), self._shader.name
        gpu_texts = {_BEFORE: "", own: GpuPrinter(inventory).text(_AFTER), _AFTER: ""}
        return [Source(file, printed.get(file, ""), text) for file, text in gpu_texts.items()]

    def _from_table(self, table: Table, kind: Kind, source: Source) -> Effect:
        label = texts.as_label(PurePath(self._shader.name).stem.replace("_", " ")) or "Shader"
        label = label[0].upper() + label[1:]
        own = {**table.get("kinds", {}).get(kind, {}), "id": f"{self._name}_{kind}", "label": label}
        return from_table(self._name, {**table, "kinds": {kind: own}}, source)[0]

    def _declare(self, base: Effect) -> None:
        """What the add-on's own GLSL has, as names that are defined elsewhere."""
        unit = self._unit
        constants = dict.fromkeys(option_constants(base.options, base.chosen(base.defaults)))
        noises = {texture.key: texture.kind is TextureKind.NOISE for texture in base.textures}
        declare_host(unit, base.uniforms, constants, noises)
        unit.sliders = ()
        for source in base.sources[:-1]:
            unit.read(tokens_of(source), lazily=True)
        for _, _, item in unit.items:
            if isinstance(item, Routine):
                item.parse = None
            elif isinstance(item, Variable):
                item.storage = Storage.UNIFORM
        unit.hosts |= {_BEFORE, *(source.name for source in base.sources)} - {self._shader.name}
        unit.items.clear()

    def _uniform(self, given: Input, name: str, file: str, line: int) -> None:
        variable = self._unit.symbols[name] = Variable(
            name, given.type, Storage.UNIFORM, file, line
        )
        self._unit.items.append((file, line, variable))
        self._inputs[variable] = given

    def _annotated(self, given: Input, line: int) -> Input:
        return inputs.annotated(given, self._lines[min(line, len(self._lines)) - 1])

    def _preprocessor(self, replaced: dict[str, str]) -> tuple[Preprocessor, list[Source]]:
        parts = () if self._format is Format.OWN else ("common", self._format)
        return Preprocessor(replaced), [_part(name, _BEFORE) for name in parts]

    def _read(self) -> dict[str, Routine]:
        """Gives the functions that the add-on calls."""
        unit, name = self._unit, self._shader.name
        preprocess, preludes = self._preprocessor({})
        for prelude in preludes:
            unit.read(preprocess(prelude))
        if self._format is Format.ISF:
            with self._at(self._head_line):
                self._declare_isf()
        tokens = preprocess(self._source)
        if replaced := self._macro_sliders(preprocess):
            preprocess, preludes = self._preprocessor(replaced)
            *_, tokens = map(preprocess, (*preludes, self._source))
        unit.sliders = self._shader.sliders
        unit.read(tokens)
        unit.sliders = ()
        for file, line, item in unit.items:
            if file == name and isinstance(item, Variable) and item not in self._inputs:
                self._note_global(item, line)
        if self._format is not Format.OWN:
            unit.read(preprocess(_part(f"{self._format}_entry", _AFTER)))
            return {"shade": unit.routines("fx_shade")[0]}
        hooks = dict.fromkeys(_HOOKS.findall(shaders.load("lib/hooks").text))
        hooks |= {k.removeprefix(f"{self._prefix}_"): None for k in unit.symbols if "_traced_" in k}
        found = ((hook, r) for hook in hooks for r in unit.routines(f"{self._prefix}_{hook}")[:1])
        return {hook: routine for hook, routine in found if routine.file == name}

    def _declare_isf(self) -> None:
        listed = list(isf.inputs_in(self._head or {}, cast(Type, self._unit.symbols["sampler2D"])))
        is_transition = any(given.name == "endImage" for given in listed)
        for given in listed:
            if is_transition and (given.name, given.type.name) == ("progress", "float"):
                self._unit.symbols["progress"] = self._unit.symbols["fx_mixed"]
            else:
                self._uniform(given, given.name, _BEFORE, self._head_line)

    def _macro_sliders(self, preprocess: Preprocessor) -> dict[str, str]:
        replaced = {}
        for name, macro in preprocess.macros.items():
            is_free = name in preprocess.expanded and name not in preprocess.tested
            value = macro.parameters is None and is_free and inputs.literal("".join(macro.body))
            if value and macro.file == self._shader.name and not _MATHEMATICAL.fullmatch(name):
                self._offered[name] = macro.line
                if name in self._shader.sliders:
                    replaced[name] = f"fx_slider_{name}"
                    given = self._annotated(Input(name, *value), macro.line)
                    self._uniform(given, replaced[name], self._shader.name, macro.line)
        return replaced

    def _note_global(self, variable: Variable, line: int) -> None:
        default, is_ticked = (
            inputs.numbers_in(variable.value),
            variable.name in self._shader.sliders,
        )
        if variable.storage is Storage.UNIFORM:
            self._inputs[variable] = self._annotated(
                Input(variable.name, variable.type, default), line
            )
        is_fixed = variable.storage is Storage.GLOBAL and not variable.is_assigned
        if default and (is_ticked or is_fixed) and not _MATHEMATICAL.fullmatch(variable.name):
            self._offered[variable.name] = line
        elif is_ticked:
            raise CompileError(
                variable.file, line, f"'{variable.name}' is no plain number: untick it"
            )

    def _bind(self, inventory: Inventory, rows: Rows) -> dict[str, str]:
        """Gives the label of each image that it reads, by key."""
        bodies = (tree.everything_in(routine.body) for routine in inventory.workload.routines)
        tests = (item.test for body in bodies for item in body if isinstance(item, tree.Loop))
        uses = (item for test in tests for item in tree.expressions_in(test))
        in_loops = {use.variable for use in uses if isinstance(use, tree.Use)}
        sampler = self._unit.symbols.get("sampler2D") if self._format is not Format.OWN else None
        images: dict[str, str] = {}
        for _, line, variable in self._unit.items:
            if not isinstance(variable, Variable) or variable.storage is not Storage.UNIFORM:
                continue
            given = self._inputs.get(variable)
            with self._at(line if variable.file == self._shader.name else self._head_line):
                if variable.type is sampler and variable in inventory.reached:
                    key = self._image_key(variable.name, images, rows)
                    images[key] = (given and texts.as_label(given.label)) or key.replace(
                        "_", " "
                    ).title()
                    index = tree.Literal(INT, (), len(images) - 1)
                    variable.value = tree.Construct(variable.type, (index,))
                elif given and variable in inventory.reached:
                    given.bounds_a_loop = variable in in_loops
                    inventory.given[variable] = rows.add(given)
        return images

    def _image_key(self, name: str, images: dict[str, str], rows: Rows) -> str:
        if len(images) >= _MOST_IMAGES:
            raise Mistake(f"a shader may read {_MOST_IMAGES} images at most")
        is_frame = name == "iChannel0" and self._shader.kind is Kind.SCREEN
        key = _FIRST if is_frame else _IMAGE_KEYS.get(name)
        return (
            key if key and key not in images else rows.key_for(name.replace("iChannel", "channel_"))
        )

    def _foreign(
        self, kind: Kind, inventory: Inventory, rows: Rows, images: dict[str, str]
    ) -> tuple[Table, list[Source]]:
        """Its table, and the GLSL that gives it its images and its time."""
        reached, is_toy = (
            {each.name for each in inventory.reached},
            self._format is Format.SHADERTOY,
        )
        is_transition = self._format is Format.TRANSITION or bool({_SECOND} & {*images})
        is_transition |= "fx_mixed" in reached
        uses = ["custom", *["mouse"] * ("u_mouse" in reached), *["two_images"] * is_transition]
        uses += ["full_frame"] * (kind is Kind.SCREEN)
        own: dict[str, Value] = {}
        if _FIRST in images and kind is Kind.MATERIAL:
            uses.append("image")
        if _SECOND in images and not is_transition:
            uses.append("two_images")
        for key, label in images.items():
            if key not in (_FIRST, _SECOND):
                own[key] = {"label": label, "tooltip": "An image that the shader reads"}
                own[key] |= {"type": "image", "generator": "clouds"}
                own[f"{key}_repeat"] = {
                    "label": "Repeat",
                    "tooltip": f"Tile {label} past its edges",
                }
                own[f"{key}_repeat"] |= {"type": "bool", "default": is_toy}
        changes = {"alpha_from": {"default": "opaque" if is_toy else "shader"}}
        looks: dict[str, Value] = changes | {
            "use_clip": {"default": kind is Kind.MATERIAL or _FIRST not in images}
        }
        sections = {"": rows.rows, "Images": own, "Shader": looks}
        if kind is Kind.MATERIAL:
            sections["Blending"] = {"blend": {"default": "alpha"}}
        readers = (
            shaders.load(f"custom/effect#{'channel' if key in own else 'image'}").for_texture(key)
            for key in images
        )
        text = shaders.load("custom/effect#inputs").text
        for word, function, rest in (("READ", "read", "vec4(0.0)"), ("SIZE", "size", "vec2(1.0)")):
            cases = (f"index == {n} ? fx_{function}_{key}(uv) : " for n, key in enumerate(images))
            text = text.replace(word, "".join(cases) + rest)
        moves = "fx_seconds" in reached
        text = text.replace("MOVES", str(moves).lower())
        text = text.replace("FILTERS", str(bool({_FIRST, _SECOND} & {*images})).lower())
        before = [shaders.load("custom/effect#resolution"), *readers, Source(_EFFECT, text)]
        before += [shaders.load("custom/effect#progress")] * is_transition
        return {"uses": uses, "maps": [], "sections": sections}, before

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
