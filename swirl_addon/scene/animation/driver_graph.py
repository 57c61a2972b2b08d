"""A computation too long for one driver, as a chain of them on a block's custom properties."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

import bpy
from bpy.types import ID

from ...compiler.graph import Builder, Function, Node, Term, walk
from ...compiler.targets.driver_expression import expression
from ..state.owner import path_of
from ..state.schema import Key
from .drivers import Variable, drive

# A driver's destination is what holds a property, the property's path, and its index.
Destination = tuple[bpy.types.bpy_struct, str, int]
_STEP_KEYS = Key("step_*", float)
# An operation takes up to three operands of this length, and an expression holds 255 characters.
_LONGEST = 70


class DriverGraph:
    def __init__(self, holder: ID) -> None:
        self.build, self._holder = Builder(), holder
        self._variables: dict[str, Variable] = {}

    def read(self, variable: Variable) -> Term:
        self._variables[name := f"v{len(self._variables)}"] = variable
        return self.build.term(name)

    def step(self) -> tuple[Destination, Term]:
        """Adds a new property, to drive and to read."""
        key = _STEP_KEYS.replace("*", str(len(self._variables)))
        self._holder[key] = 0.0
        return (self._holder, path_of(key), -1), self.read(Variable(self._holder, path_of(key)))

    def call(
        self, function: Function, given: Mapping[str, Sequence[Term | float]]
    ) -> dict[str, list[Term]]:
        """Calls a function on the components of each input, and gives those of each output."""
        build = self.build

        def vector(parts: Sequence[Term | float]) -> Node:
            return build.vector(
                [p.node if isinstance(p, Term) else build.constant(p) for p in parts]
            )

        bound = {node: vector(given[node.data.removeprefix("u_")]) for node in function.inputs}
        outputs = zip(function.outputs, build.inline(function, bound), strict=True)
        return {
            name: [Term(build, build.component(whole, n)) for n in range(whole.width)]
            for name, whole in outputs
        }

    def drive(self, results: Iterable[tuple[Destination, Term]]) -> None:
        """Writes a driver for each result. What is shared or long gets a step of its own."""
        wanted, build = list(results), self.build
        nodes = walk(term.node for _, term in wanted)
        uses = Counter(arg for node in nodes for arg in node.args)
        short: dict[Node, Node] = {}
        for node in nodes:
            made = build.node(node.op, 1, [short[arg] for arg in node.args], node.data)
            length = len(expression(made)) if node.args and uses[node] else 0
            if length > _LONGEST or (length > _LONGEST // 4 and uses[node] > 1):
                place, step = self.step()
                self._put(place, made)
                made = step.node
            short[node] = made
        for place, term in wanted:
            self._put(place, short[term.node])

    def _put(self, place: Destination, node: Node) -> None:
        drive(*place[:2], Term(self.build, node), place[2], **self._variables)


def components(
    target: bpy.types.bpy_struct, path: str, terms: Sequence[Term]
) -> list[tuple[Destination, Term]]:
    return [((target, path, n if len(terms) > 1 else -1), term) for n, term in enumerate(terms)]


def clear_steps(holder: ID) -> None:
    """Removes a graph's own properties and their drivers. The user's keys and drivers stay."""
    for key in list(holder.keys()):
        if fnmatchcase(key, _STEP_KEYS):
            holder.driver_remove(path_of(key))
            del holder[key]
