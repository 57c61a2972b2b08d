"""A program's sources as one typed unit, with what its table and its host declare."""

from dataclasses import replace

from ...glsl.host import declare_host
from ...glsl.parser import Unit
from ...glsl.preprocessor import tokens_of
from ...model.textures import TextureKind
from ...shaders import Source
from ..program import Program


def functions_in(source: Source) -> list[tuple[str, int]]:
    _, texts, lines = tokens_of(source)
    found, level, is_value = [], 0, False
    for index, text in enumerate(texts):
        if not level:
            is_value = text == "=" or (is_value and text != ";")
            if text == "(" and not is_value:
                found.append((texts[index - 1], lines[index - 1]))
        level += (text in "({") - (text in ")}")
    return found


def without_unread_constants(program: Program) -> Program:
    if program.is_custom:
        return program
    read = {name for _, name in program.aliases}
    for source in program.sources:
        read.update(tokens_of(source).texts)
    return replace(program, constants=tuple(each for each in program.constants if each[0] in read))


def unit_of(program: Program, lazily: bool = True) -> Unit:
    unit = Unit(aliases=dict(program.aliases))
    textures = {key: kind is TextureKind.NOISE for key, kind in program.textures}
    declare_host(unit, dict(program.uniforms), dict(program.constants), textures)
    for source in dict.fromkeys(program.sources):
        unit.read(tokens_of(source), lazily)
    return unit
