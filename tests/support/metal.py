"""Notes what the gpu module is given, and holds it to the rules of Blender's Metal back end.

Metal cannot be run here. The rules are read from source/blender/gpu in Blender 4.5 and 5.x, and
from the Metal Shading Language, which is C++14. The text becomes the body of a struct there.
"""

import re
from collections import defaultdict
from contextlib import contextmanager
from unittest.mock import patch

from swirl_addon.glsl import rules, tree
from swirl_addon.glsl.parser import Unit, _Parser
from swirl_addon.glsl.preprocessor import Preprocessor
from swirl_addon.glsl.types import BOOL, FLOAT, NAMED
from swirl_addon.shaders import Source

_BUILT_IN = """#define discard
struct sampler2D { int slot; };
vec4 texture(sampler2D map, vec2 at);
vec4 texture(sampler2D map, vec2 at, float bias);
vec4 textureLod(sampler2D map, vec2 at, float level);
vec4 texelFetch(sampler2D map, ivec2 at, int level);
ivec2 textureSize(sampler2D map, int level);
vec4 gl_FragCoord, gl_Position;
float gl_FragDepth;
"""
# The words of C++, of Metal and of Blender's headers that GLSL leaves free.
_RESERVED = re.compile(
    r"alignas|alignof|and|and_eq|auto|bitand|bitor|catch|char|class|compl|const_cast|constexpr"
    r"|decltype|delete|double|dynamic_cast|enum|explicit|export|extern|friend|goto|inline|long"
    r"|mutable|namespace|new|noexcept|not|not_eq|nullptr|operator|or|or_eq|private|protected|public"
    r"|register|reinterpret_cast|short|signed|sizeof|static|static_assert|static_cast|template|this"
    r"|thread_local|throw|try|typedef|typeid|typename|union|unsigned|using|virtual|volatile|xor"
    r"|xor_eq|constant|device|fragment|kernel|thread|threadgroup|vertex|half|uchar|ushort|ulong"
    r"|(bool|u?char|u?short|u?int|u?long|half|float)[234](x[234])?|shared|st|barrier"
    r"|depth2D\w*|M_\w+|MAXFLOAT|INFINITY|NAN|THD|TG|OUT|ARRAY_[TV]|mtl_\w+|_[A-Z_]\w*"
)
_MISSING = re.compile(r"roundEven|matrixCompMult|outerProduct|(un)?pack\w+2x16")
_CALLED_BY_MACROS = {"texture": "bias", "textureLod": "level"}
_FOR_VECTORS = ("length", "distance", "dot", "normalize", "reflect", "refract", "faceforward")


class _NotedInfo:
    """Passes each call on to a real GPUShaderCreateInfo, which cannot be read or subclassed."""

    def __init__(self, real):
        self.real, self.calls = real, defaultdict(list)

    def __getattr__(self, name):
        def call(*args):
            self.calls[name].append(args)
            return getattr(self.real, name)(*(getattr(arg, "real", arg) for arg in args))

        return call

    def stages(self):
        """The declarations that Blender makes of it, and the text of each stage."""
        calls = self.calls
        typed = [args[-2:] for name in ("vertex_in", "fragment_out") for args in calls[name]]
        typed += calls["push_constant"]
        for (interface,) in calls["vertex_out"]:
            for listed in interface.calls.values():
                typed += listed
        head = [text for (text,) in calls["typedef_source"]]
        head += [f"{kind.lower()} {name};" for kind, name in typed]
        head += [f"{kind} {name};" for _, kind, name in calls["uniform_buf"]]
        head += [f"sampler2D {name};" for _, _, name in calls["sampler"]]
        texts = calls["vertex_source"] + calls["fragment_source"]
        return [("\n".join(head), text) for (text,) in texts]


@contextmanager
def noting_shaders():
    """Gives a list that gains each shader's description as the gpu module compiles it."""
    import gpu  # here, since the rules also serve tests that have no Blender

    from swirl_addon.render import gpu_backend

    noted, create = [], gpu.shader.create_from_info
    info_type, interface_type = gpu.types.GPUShaderCreateInfo, gpu.types.GPUStageInterfaceInfo

    def create_noted(info):
        noted.append(info)
        return create(info.real)

    with (
        patch.object(gpu.shader, "create_from_info", create_noted),
        patch.object(gpu_backend, "GPUShaderCreateInfo", lambda: _NotedInfo(info_type())),
        patch.object(gpu.types, "GPUStageInterfaceInfo", lambda n: _NotedInfo(interface_type(n))),
    ):
        yield noted


def refusals(text, declarations=""):
    """What Metal would refuse in the text, or would take to mean something else."""
    unit, preprocess = Unit(), Preprocessor()
    unit.read(preprocess(Source("", _BUILT_IN)))
    unit.read(preprocess(Source("declarations", declarations)))
    tokens = preprocess(source := Source("shader", text))
    found = {*_in_text(source.code), *_in_words(" ".join(tokens.texts))}
    with _noting_what_the_tree_hides(found):
        unit.read(tokens)
    for file, _, item in unit.items:
        if isinstance(item, tree.Routine):
            found.update(f"{cause} in {item.name}" for cause in _in_function(item))
        elif isinstance(item, tree.Variable) and file:
            found.update(f"{cause} in {item.name}" for cause in _in_global(item))
    return sorted(found)


def _in_text(code):
    """Blender finds `out` and its like with a pattern that also matches the end of a name."""
    for match in re.finditer(r"\b(\w*(?:out|in|shared))\s+\w+\s+\w+", code):
        if match[1] not in ("in", "out", "inout"):
            yield f"name that ends like a qualifier: {match[1]}"


def _in_words(words):
    for word in set(re.findall(r"\b[A-Za-z_]\w*\b(?! \()", words)):
        if _RESERVED.fullmatch(word):
            yield f"reserved word {word}"
    for word in re.findall(r"\b(?:void|bool|u?int|float|[biu]?vec\d|mat\d) (\w+) \(", words):
        if _RESERVED.fullmatch(word) or word in rules.builtins():
            yield f"reserved word {word}"
    for cause, pattern in {
        "prototype": r"(?:^|[;}]) ?(?!return|else|do)\w+ \w+ \([^()]*\) ;",
        "array length that is no literal": r"\b(?!return|else)\w+ \w+ \[ (?!\d+ \])",
        "array length on the type": r"\w+ \[ \d* ?\] \w",
        "case that is no literal": r"\bcase (?!(- )?\d+ :)",
        "int literal that C++ reads as a long": r"\b2147483648\b",
        "precision qualifier": r"\b(?:highp|mediump|lowp|precision|precise|invariant)\b",
    }.items():
        if match := re.search(pattern, words):
            yield f"{cause}: {match[0]}"


@contextmanager
def _noting_what_the_tree_hides(found):
    """The parser spells out or folds away some things, so they are noted while it works."""
    converted, member, length_of = rules.converted, rules.member, rules.length_of
    initial = _Parser._initial

    def noted_conversion(value, wanted):
        if value.type is not wanted and wanted.width > 1:
            found.add(f"implicit conversion to {wanted.name}")
        return converted(value, wanted)

    def noted_member(whole, name):
        if whole.type.width == 1 or (whole.type.width and set(name) & set("stpq")):
            found.add(f"swizzle .{name} of {whole.type.name}")
        return member(whole, name)

    def noted_length(whole):
        found.add("length() method")
        return length_of(whole)

    def noted_initial(parser, kind):
        # In C++ a name is declared before its initial value is read.
        start, texts = parser._at, parser._texts
        name, value = texts[start - 2], initial(parser, kind)
        used = (texts[at] for at in range(start, parser._at) if texts[at - 1] != ".")
        if not kind.is_array and name in used:
            found.add(f"{name} hides what its own initial value uses")
        return value

    with (
        patch.multiple(
            rules, converted=noted_conversion, member=noted_member, length_of=noted_length
        ),
        patch.object(_Parser, "_initial", noted_initial),
    ):
        yield


def _in_global(variable):
    yield from _in_statement(tree.Declare(0, variable))
    for item in tree.expressions_in(variable.value):
        # Blender's members come after the shader's own, so they are not yet set.
        if isinstance(item, tree.Use) and item.variable.file != variable.file:
            yield "global that starts from a uniform"


def _in_function(routine):
    if routine.result.is_array:
        yield "array as a result"
    if any(each.type.is_array for each in routine.parameters):
        yield "array as a parameter"
    yield from _in_statement(routine.body)
    items = list(tree.everything_in(routine.body))
    names = {item.variable.name for item in items if isinstance(item, tree.Declare)}
    names |= {each.name for each in routine.parameters}
    for item in items:
        called = item.routine.name if isinstance(item, tree.Call) else getattr(item, "name", None)
        if called in names or _CALLED_BY_MACROS.get(called) in names:
            yield f"variable that hides the function {called}"


def _in_statement(root):
    plain_arrays = set()  # where C++ takes one: indexed, or as the braces of a declaration
    for item in tree.everything_in(root):
        match item:
            case tree.Declare(variable=tree.Variable(value=tree.Construct() as value)):
                plain_arrays.add(value)
            case tree.Operation(sign="[]") if not isinstance(item.args[0], tree.Construct):
                plain_arrays.add(item.args[0])
            case tree.Switch() if any(tree.declared_in_cases(item)):
                yield "declaration that a case jumps over"
        if isinstance(item, tree.Expression):
            if item.type.is_array and item not in plain_arrays:
                yield "array as a value"
            yield from _in_expression(item)


def _in_expression(item):
    types = [arg.type for arg in item.args]
    if isinstance(item, tree.Construct):
        yield from _in_constructor(item.type, types)
    elif isinstance(item, tree.Operation):
        yield from _in_operation(item.sign, *types)
    elif isinstance(item, tree.Call | tree.Builtin):
        targets = tree.targets_of(item)
        holders = [tree.holder_of(target) for target in targets]
        if any(target.args and target.args[0].type.width for target in targets):
            yield "part of a vector passed by reference"
        if len(set(holders)) < len(holders) or any(
            h.storage is tree.Storage.GLOBAL for h in holders
        ):
            yield "reference that may have an alias"
    if isinstance(item, tree.Builtin) and _is_missing(item.name, types):
        yield f"no {item.name}({', '.join(kind.name for kind in types)})"


def _is_missing(name, types):
    return (
        _MISSING.fullmatch(name)
        or (name in _FOR_VECTORS and types[0] is FLOAT)
        or (name in ("radians", "degrees") and types[0] is not FLOAT)
        or (name == "sign" and types[0].is_whole)
        or (name == "mix" and types[2] is BOOL)
    )


def _in_constructor(kind, types):
    if kind.fields:
        yield "struct constructor"
    elif kind.is_matrix:
        is_of_floats = kind in (NAMED["mat2"], NAMED["mat3"], NAMED["mat4"]) and {*types} == {FLOAT}
        if not (is_of_floats or tuple(types) == kind.members):
            yield "matrix constructor"
    elif kind.width and [each.width for each in types] not in ([1], [kind.width]):
        if sum(each.width for each in types) != kind.width or any(t.is_matrix for t in types):
            yield "constructor that drops components or takes a matrix"
        elif any(each.base != kind.base for each in types):
            yield "constructor of mixed types"


def _in_operation(sign, a, b=None, _=None):
    if sign == "^^":
        yield "^^"
    if sign in ("==", "!=") and a.width != 1:
        yield f"{sign} on {a.name}"
    if sign in tree.STEPS and a.base == "float" and a is not FLOAT:
        yield f"{sign} on {a.name}"
    if sign[:2] in ("<<", ">>") and a.width > 1 and a.base != b.base:
        yield "shift of mixed types"
    takes_matrices = sign in ("=", "?", "[]", ",", "*") or (sign in ("+", "-") and a is b)
    if not takes_matrices and (a.is_matrix or (b and b.is_matrix)):
        yield f"{sign} with a matrix"
