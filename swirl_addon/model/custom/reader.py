"""Reads one tab of a shader, together with what the host of its format gives it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum, auto
from pathlib import Path
from typing import cast

from ... import shaders
from ...errors import CompileError
from ...glsl import tree
from ...glsl.gpu_printer import GpuPrinter
from ...glsl.host import declare_host
from ...glsl.inventory import Inventory
from ...glsl.parser import Unit
from ...glsl.preprocessor import Preprocessor, Tokens, tokens_of
from ...glsl.printer import Printer
from ...glsl.tree import Routine, Storage, Variable
from ...glsl.types import INT, Mistake, Type
from ...shaders import Source
from ..effect import CustomShader, Effect, option_constants
from ..registry import Table
from ..textures import TextureKind
from . import defaults, inputs, isf
from .inputs import Input, Rows

BEFORE, AFTER = "custom/formats.glsl", "custom/formats.glsl (entry)"
_MATHEMATICAL = re.compile(r"(M_)?(TWO|HALF|INV)?_?PI_?2?|TAU|PHI", re.IGNORECASE)
_HOOKS = re.compile(r"\b(?:fx_default)?_([a-z]\w*)")
# Editors and tutorials give a shader these. Each is a pattern for a name in lower case with no
# underscores, and the uniform of custom/formats.glsl that it stands for, by its type.
_GIVEN_UNIFORMS = {
    r"[ui]?(resolution|res|(screen|viewport|canvas)(size|resolution))": {
        "vec2": "fx_pixels",
        "vec3": "iResolution",
    },
    r"[ui]?(global|elapsed)?time": {"float": "fx_seconds"},
    r"[ui]?(timedelta|deltatime)|udelta": {"float": "iTimeDelta"},
    r"[ui]frame|frame(count|index)": {"int": "fx_frames", "float": "fx_frames_so_far"},
    r"[ui]mouse": {"vec2": "fx_mouse_pixel", "vec4": "iMouse"},
    r"mouse": {"vec2": "fx_mouse", "vec4": "iMouse"},
}
_GIVEN_VARYINGS = {
    r"v?(fragcoord|pixel)": {"vec2": "fx_pixel"},
    r".*(uv|tex|coord).*|v?st": {"vec2": "fx_place"},
    r"surfaceposition": {"vec2": "fx_from_center"},
    r".*colou?r": {"vec4": "fx_white"},
}


class Format(StrEnum):
    SHADERTOY = auto()  # This covers a plain main() too.
    ISF = auto()
    TRANSITION = auto()
    OWN = auto()


@contextmanager
def at_line(file: str, line: int) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise CompileError(file, line, str(mistake)[:300]) from None


def _part(name: str, file: str) -> Source:
    return shaders.load(f"custom/formats#{name}")._replace(name=file)


class Tab:
    """`texts` are read one after the other, and `base` has the add-on's names that they may use.
    `head` is the shader's table and its line. `prefix` starts the functions of our own form."""

    def __init__(
        self,
        shader: CustomShader,
        texts: Sequence[str],
        form: Format,
        base: Effect,
        head: tuple[Table | None, int] = (None, 1),
        prefix: str = "",
    ) -> None:
        self._shader, self._format, self._prefix = shader, form, prefix
        self._sources = [Source(shader.name, text) for text in texts]
        self._head, self._head_line = head
        self._unit, self._lines = Unit(), shader.text.split("\n")
        self.inputs: dict[Variable, Input] = {}
        self.offered: dict[str, int] = {}  # what could be a slider, and its line
        self._declare(base)
        self._read()
        self.roots = self._hooks() if form is Format.OWN else self._entry()
        self.inventory = Inventory(self._unit, list(self.roots.values()), shader.name)

    def reaches(self, name: str) -> bool:
        """Tells whether the shader reads this uniform of the add-on's."""
        reached = self.inventory.reached
        return any(each.name == name and each.file != self._shader.name for each in reached)

    def printed(self) -> list[Source]:
        """The shader between the parts of its format. A GPU gets all three as the shader's text."""
        printed, own = Printer(self.inventory).texts(AFTER), self._shader.name
        gpu_texts = {BEFORE: "", own: GpuPrinter(self.inventory).text(AFTER), AFTER: ""}
        return [Source(file, printed.get(file, ""), text) for file, text in gpu_texts.items()]

    def _declare(self, base: Effect) -> None:
        """What the add-on's own GLSL has, as names that are defined elsewhere."""
        unit = self._unit
        constants = dict.fromkeys(option_constants(base.options, base.chosen(base.defaults)))
        noises = {texture.key: texture.kind is TextureKind.NOISE for texture in base.textures}
        declare_host(unit, base.uniforms, constants, noises)
        for source in base.sources[:-1]:
            unit.read(tokens_of(source), lazily=True)
        for _, _, item in unit.items:
            if isinstance(item, Routine):
                item.parse = None
            elif isinstance(item, Variable):
                item.storage = Storage.UNIFORM
        unit.hosts |= {BEFORE, *(source.name for source in base.sources)} - {self._shader.name}
        unit.items.clear()

    def _uniform(self, given: Input, name: str, file: str, line: int) -> None:
        variable = self._unit.symbols[name] = Variable(
            name, given.type, Storage.UNIFORM, file, line
        )
        self._unit.items.append((file, line, variable))
        self.inputs[variable] = given

    def _annotated(self, given: Input, line: int, is_strict: bool = False) -> Input:
        with at_line(self._shader.name, line):
            text = self._lines[min(line, len(self._lines)) - 1]
            return inputs.annotated(given, text, is_strict, self._shader.is_from_0_2)

    def _tokens(self, replaced: dict[str, str]) -> tuple[list[Tokens], list[Tokens]]:
        """Gives the tokens of the format's prelude, and those of the user's texts."""
        self._preprocess = preprocess = Preprocessor(replaced)
        parts = () if self._format is Format.OWN else ("common", self._format)
        preludes = [preprocess(_part(name, BEFORE)) for name in parts]
        return preludes, [preprocess(source) for source in self._sources]

    def _read(self) -> None:
        unit, (preludes, own) = self._unit, self._tokens({})
        for tokens in preludes:
            unit.read(tokens)
        self._host_symbols = dict(unit.symbols)
        if self._format is not Format.OWN and not self._shader.is_from_0_2:
            # A pasted `uniform float u_opacity;` is the shader's own, and not the add-on's.
            for name in self._host_symbols:
                if name.startswith("u_"):
                    del unit.symbols[name]
        if self._format is Format.ISF:
            with at_line(self._shader.name, self._head_line):
                self._declare_isf()
        if replaced := self._macro_sliders():
            _, own = self._tokens(replaced)
        unit.sliders = self._shader.sliders
        for tokens in own:
            unit.read(tokens)
        unit.sliders = ()
        for file, line, item in unit.items:
            if file == self._shader.name and isinstance(item, Variable) and item not in self.inputs:
                self._note_global(item, line)

    def _entry(self) -> dict[str, Routine]:
        unit, part = self._unit, f"{self._format}_entry"
        if self._format is Format.SHADERTOY and unit.routines("main"):
            outputs = [each for each in unit.outputs if each.type.name == "vec4"]
            unit.symbols["fx_output"] = outputs[0] if outputs else unit.symbols["gl_FragColor"]
            part = "plain_entry"
        unit.read(self._preprocess(_part(part, AFTER)))
        return {"shade": unit.routines("fx_shade")[0]}

    def _hooks(self) -> dict[str, Routine]:
        """Finds the functions of our own form that the add-on calls."""
        unit = self._unit
        hooks = dict.fromkeys(_HOOKS.findall(shaders.load("lib/hooks").text))
        for file in sorted(Path(shaders.__file__).with_name("bodies").glob("*.glsl")):
            hooks |= dict.fromkeys(re.findall(r"\bEFFECT_([a-z]\w*)", file.read_text("utf-8")))
        hooks |= {k.removeprefix(f"{self._prefix}_"): None for k in unit.symbols if "_traced_" in k}
        found = ((hook, r) for hook in hooks for r in unit.routines(f"{self._prefix}_{hook}")[:1])
        return {hook: routine for hook, routine in found if routine.file == self._shader.name}

    def _declare_isf(self) -> None:
        table = self._head or {}
        listed = list(isf.inputs_in(table, cast(Type, self._unit.symbols["sampler2D"])))
        is_transition = any(given.name == "endImage" for given in listed) and not isf.passes(table)
        for given in listed:
            if is_transition and (given.name, given.type.name) == ("progress", "float"):
                self._unit.symbols["progress"] = self._unit.symbols["fx_mixed"]
            else:
                self._uniform(given, given.name, BEFORE, self._head_line)

    def _macro_sliders(self) -> dict[str, str]:
        replaced, preprocess = {}, self._preprocess
        for name, macro in preprocess.macros.items():
            is_free = name in preprocess.expanded and name not in preprocess.tested
            value = macro.parameters is None and is_free and inputs.literal("".join(macro.body))
            if value and macro.file == self._shader.name and not _MATHEMATICAL.fullmatch(name):
                self.offered[name] = macro.line
                if name in self._shader.sliders:
                    replaced[name] = f"fx_slider_{name}"
                    given = self._annotated(Input(name, *value), macro.line)
                    self._uniform(given, replaced[name], self._shader.name, macro.line)
        return replaced

    def _is_given(self, variable: Variable, known: dict[str, dict[str, str]]) -> bool:
        """Has a uniform or a varying with one of the usual names stand for what it means."""
        if self._format is not Format.SHADERTOY or self._shader.is_from_0_2:
            return False
        for pattern, by_type in known.items():
            is_named = re.fullmatch(pattern, variable.name.lower().replace("_", ""))
            if is_named and variable.type.name in by_type:
                given = cast(Variable, self._host_symbols[by_type[variable.type.name]])
                variable.value = tree.Use(given.type, (), given)
                return True
        return False

    def _note_global(self, variable: Variable, line: int) -> None:
        name, is_ticked = variable.name, variable.name in self._shader.sliders
        default = inputs.numbers_in(variable.value)
        if variable in self._unit.varyings:
            if not self._is_given(variable, _GIVEN_VARYINGS):
                cause = "comes from a vertex shader, which is not supported: only a UV is given"
                raise CompileError(variable.file, line, f"'{name}' {cause}")
            return
        if variable.storage is Storage.UNIFORM:
            if not is_ticked and self._is_given(variable, _GIVEN_UNIFORMS):
                return
            given = Input(name, variable.type, default or self._initial_numbers(variable, line))
            self.inputs[variable] = self._annotated(given, line, is_strict=not is_ticked)
        is_fixed = variable.storage is Storage.GLOBAL and not variable.is_assigned
        if default and (is_ticked or is_fixed) and not _MATHEMATICAL.fullmatch(name):
            self.offered[name] = line
        elif is_ticked:
            raise CompileError(variable.file, line, f"'{name}' is no plain number: untick it")

    def _initial_numbers(self, variable: Variable, line: int) -> list[float]:
        if variable.value is None or self._shader.is_from_0_2:
            return []
        if (numbers := defaults.worked_out(variable.value)) is None:
            cause = f"the default of '{variable.name}' cannot be read: give it as plain numbers"
            raise CompileError(variable.file, line, cause)
        return [float(number) for number in numbers]

    def _uniforms(self) -> Iterator[tuple[int, Variable]]:
        """Yields those that the shader reads, each with the line to blame."""
        for _, line, item in self._unit.items:
            is_uniform = isinstance(item, Variable) and item.storage is Storage.UNIFORM
            if is_uniform and item in self.inventory.reached:
                yield line if item.file == self._shader.name else self._head_line, item

    def samplers(self) -> list[tuple[int, Variable]]:
        """Gives each that the shader reads with its line, and numbers them in that order."""
        sampler = self._unit.symbols.get("sampler2D") if self._format is not Format.OWN else None
        found = [
            (line, variable) for line, variable in self._uniforms() if variable.type is sampler
        ]
        for index, (_, variable) in enumerate(found):
            variable.value = tree.Construct(variable.type, (tree.Literal(INT, (), index),))
        return found

    def add_sliders(self, rows: Rows) -> None:
        """Makes a row of each input that the shader reads."""
        routines = self.inventory.workload.routines
        bodies = (tree.everything_in(routine.body) for routine in routines)
        tests = (item.test for body in bodies for item in body if isinstance(item, tree.Loop))
        uses = (item for test in tests for item in tree.expressions_in(test))
        in_loops = {use.variable for use in uses if isinstance(use, tree.Use)}
        samplers = [variable for _, variable in self.samplers()]
        for line, variable in self._uniforms():
            if (given := self.inputs.get(variable)) and variable not in samplers:
                given.bounds_a_loop = variable in in_loops
                with at_line(self._shader.name, line):
                    self.inventory.given[variable] = rows.add(given)
