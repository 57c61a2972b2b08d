"""A graph of floats as a driver's expression, of the kind that Blender evaluates without Python."""

from ..graph import Node
from .dialects import number

_FORMS = {
    **{"add": "({}+{})", "subtract": "({}-{})", "multiply": "({}*{})", "divide": "({}/{})"},
    **{"less": "({}<{})", "equal": "({}=={})", "select": "({1} if {0} else {2})"},
    "mix": "lerp({},{},{})",
}


def expression(node: Node) -> str:
    """Inputs are the driver's variables."""
    if node.op in ("constant", "input"):
        return str(node.data) if node.op == "input" else number(node.data[0]).removesuffix(".0")
    args = list(map(expression, node.args))
    return _FORMS[node.op].format(*args) if node.op in _FORMS else f"{node.op}({','.join(args)})"
