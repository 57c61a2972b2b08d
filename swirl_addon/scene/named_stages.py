"""Stages of the compositor that belong to a scene, and not to one effect."""

import hashlib
from collections.abc import Callable, Mapping

from bpy.types import NodeTree

from .animation.drivers import drivers_of
from .component import Stage
from .compositor import stage
from .compositor.chain import UNDRIVEN_KEY, Wires
from .nodes import generated
from .nodes.builder import NodeBuilder, declare_sockets
from .state.owner import DIGEST_KEY


def named_stage(
    name: str,
    rank: int,
    built_from: object,
    inputs: Mapping[str, str],
    body: Callable[[NodeBuilder, Wires], Wires],
) -> Stage:
    """Declares a stage that a scene has at most once. `inputs` are its further inputs, as for
    `declare_sockets`. `body` gives its outputs from its inputs, by name."""
    digest = f"{name}: {hashlib.sha1(repr(built_from).encode()).hexdigest()}"

    def fill_stage(group: NodeTree) -> None:
        declare_sockets(group, {}, {"Image": "Color", "Depth": "Float", **inputs})
        nodes = NodeBuilder(group)
        given: Wires = {s.name: s for s in nodes.add("NodeGroupInput").outputs[:-1]}
        results = {"Image": given["Image"]} | body(nodes, given)
        kinds = {key: "Float" if key in ("Matte", "Depth") else "Color" for key in results}
        declare_sockets(group, kinds, {})
        nodes.add("NodeGroupOutput", results)
        group[stage.STAGE_KEY], group[UNDRIVEN_KEY] = True, not drivers_of(group)

    return Stage(
        digest,
        lambda group: bool(group[DIGEST_KEY].startswith(f"{name}: ")),
        lambda: generated.new_group(name, "CompositorNodeTree", digest, fill_stage),
        rank,
    )
