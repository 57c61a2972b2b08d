"""Numbers of the scene as sockets in one of the footage's stages."""

from collections.abc import Sequence

from bpy.types import NodeSocket

from ...compiler.graph import Term
from ...model.parameters import Param
from ...scene.animation.driver_graph import Destination, DriverGraph
from ...scene.animation.drivers import Variable
from ...scene.nodes.builder import NodeBuilder
from ...scene.state.contents import Placed
from ...scene.state.owner import path_of


class Driven:
    """Call `write` when all sockets have been asked for."""

    def __init__(self, nodes: NodeBuilder) -> None:
        self.nodes, self.graph = nodes, DriverGraph(nodes.tree)
        self._results: list[tuple[Destination, Term]] = []

    def socket(self, terms: Sequence[Term]) -> NodeSocket:
        kind = "ShaderNodeCombineXYZ" if len(terms) > 1 else "ShaderNodeMath"
        node = self.nodes.add(kind, [0.0, 0.0])
        for socket, term in zip(node.inputs, terms, strict=False):
            self._results.append(((socket, "default_value", -1), term))
        return node.outputs[0]

    def control(self, param: Param) -> NodeSocket:
        return self.socket([self.graph.read(Variable(None, path_of(param.key), param.default))])

    def is_shown(self, placed: Placed) -> Term:
        shown = self.graph.build.number(1)
        for obj in (*placed.instancers, placed.obj):
            shown -= shown * self.graph.read(Variable(obj, "hide_render", 0.0))
        return shown

    def write(self) -> None:
        self.graph.drive(self._results)
