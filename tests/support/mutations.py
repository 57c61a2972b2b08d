"""Source that has been damaged at random."""

import re

from swirl_addon.compiler.capacity import node_refusal
from swirl_addon.errors import SwirlError
from swirl_addon.model.custom import effect_for, texts

_PIECES = (
    *'(){}[];,.?:=#"\\\n\0é',
    *("/*", "*/", "//", "1e99", "-1", "0", "4294967295u", "0x", "[]", "##", "++", "<<", "null"),
    *("void", "struct", "const", "uniform", "out", "mat3", "int", "bool", "sampler2D", "return"),
    *("\n#if ", "\n#define ", "\n#endif\n", "while(true)", "for(;;)", "discard;", "fx_start()"),
)


def mutated(source, chance):
    tokens = re.findall(r"\w+|\s+|.", source)
    for _ in range(chance.choice((1, 1, 1, 2, 5))):
        at, span = chance.randrange(len(tokens) + 1), chance.choice((0, 1, 1, 1, 2, 9))
        other = chance.randrange(len(tokens) + 1)
        new = [], [chance.choice(_PIECES)], tokens[other : other + 1], tokens[other : other + 6]
        tokens[at : at + span] = chance.choice(new)
    return "".join(tokens)


def outcome(source):
    """None if it becomes nodes, and otherwise why not. Anything else that is raised is a bug."""
    try:
        effect = effect_for(texts.shader_from("mine.glsl", source))
        return node_refusal(effect, effect.chosen(effect.defaults), False)
    except SwirlError as error:
        return str(error)
