"""Node groups that every stage has alike. Sharing them keeps a stage quick to build."""

from collections.abc import Callable, Mapping, Sequence

from bpy.types import NodeSocket, NodeTree

from ..nodes.builder import NodeBuilder, Wire, declare_sockets
from ..nodes.generated import shared_group


class SharedNodes:
    """`body` adds the nodes, from a builder and the inputs, and gives the outputs. Sockets are
    declared as for `declare_sockets`. Raise `version` when the body changes."""

    def __init__(
        self,
        name: str,
        body: Callable[..., Sequence[Wire]],
        inputs: Mapping[str, str],
        outputs: Mapping[str, str],
        version: int = 1,
    ) -> None:
        self._name, self._body, self._digest = name, body, f"{name} {version}"
        self._inputs, self._outputs = inputs, outputs

    def _fill(self, group: NodeTree) -> None:
        declare_sockets(group, self._outputs, self._inputs)
        nodes = NodeBuilder(group)
        *given, _ = nodes.add("NodeGroupInput").outputs
        nodes.add("NodeGroupOutput", self._body(nodes, *given))

    def __call__(self, nodes: NodeBuilder, *inputs: Wire | None) -> list[NodeSocket]:
        group = shared_group(self._name, "CompositorNodeTree", self._digest, self._fill)
        return list(nodes.add("CompositorNodeGroup", inputs, node_tree=group).outputs)
