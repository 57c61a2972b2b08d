"""Moves the marked parts of a flattened screen effect on to grids with fewer pixels than the frame.

What is smooth goes on a grid of half the frame's width and height. What is zero outside a rectangle
goes on the frame's own pixels within that. Two operations take the place of `elsewhere`:

    grid       args: the frame, and a size in pixels; gives the UVs of an image of that size
    from_grid  args: a place as for `sample`, and four components that were worked out on a grid
"""

from collections.abc import Sequence
from math import floor
from typing import NamedTuple

from .flattening import Flattening
from .graph import Node, Term

# These are further inputs of an effect with grids. The coarse grid keeps at least FEWEST_ROWS of
# the frame's rows, and all those of a smaller frame.
FRAME, FRAME_SIZE, FEWEST_ROWS = "frame", "frame_size", "fewest_rows"


class _Grid(NamedTuple):
    """Its pixel i lies on the frame's pixel `first + i * step`."""

    first: Term
    step: Term
    size: Term
    is_coarse: bool


class Grids:
    def __init__(self, flat: Flattening) -> None:
        self._flat, self._build = flat, flat.build
        self._frame_size = self._build.term(FRAME_SIZE, 2)
        self._uv = self._build.input("uv", 2)
        self._copies: dict[_Grid | None, dict[Node, Node]] = {}

    def placed(self, roots: Sequence[Node], grid: _Grid | None = None) -> list[Node]:
        """Gives the same values on a grid, or with None on the frame."""
        flat = self._flat
        if grid not in self._copies:
            self._copies[grid] = {self._uv: self._uv_on(grid)} if grid else {}
        copies = self._copies[grid]
        for node in flat.in_written_order(roots):
            if node in copies:
                continue
            if node.op == "elsewhere":
                copy = self._fetched(node, grid)
            elif node.op == "input" or not flat.varies(node):
                assert not (grid and flat.varies(node)), f"A marked function takes {node.data}"
                copy = node
            else:
                copy = flat.copy(node, [copies[arg] for arg in node.args])
            copies[node] = flat.noted(copy, flat.names.get(node))
        return [copies[root] for root in roots]

    def _fetched(self, node: Node, grid: _Grid | None) -> Node:
        values, *within = node.args
        if grid and (grid.is_coarse or within):
            return self._copies[grid][values]
        own = self._within(Term(self._build, within[0])) if within else self._coarse()
        [values] = self.placed([values], own)
        scale = self._frame_size / (own.step * own.size)
        shift = ((own.first + 0.5) / own.step * -1.0 + 0.5) / own.size
        u, v = self._mapped(self._copies[grid][self._uv], scale, shift)
        return self._build.node("from_grid", 4, [self._flat.place(u, v), values])

    def _coarse(self) -> _Grid:
        """Its outermost pixels lie on those of the frame, so that the edge is not guessed."""
        frame, build = self._frame_size, self._build
        shrink = (build.term(FEWEST_ROWS) / frame[1]).apply("clamp", 0.5, 1.0)
        size = floor(frame * shrink + 0.5)
        step = ((frame - 1.0) / (size - 1.0).apply("max", 1.0)).apply("max", 1.0)
        return _Grid(build.number(0.0, 0.0), step, size, is_coarse=True)

    def _within(self, box: Term) -> _Grid:
        """It has a margin of zeros, which a read from outside it repeats."""
        frame = self._frame_size
        low, high = (box[index].joined(box[index + 1]) * frame for index in (0, 2))
        first = floor(low - 1.0).apply("clamp", 0.0, frame - 1.0)
        end = floor(high + 2.0).apply("clamp", first + 1.0, frame)
        return _Grid(first, self._build.number(1.0, 1.0), end - first, is_coarse=False)

    def _uv_on(self, grid: _Grid) -> Node:
        build = self._build
        own = build.node("grid", 2, [build.input(FRAME, 4), grid.size.node])
        scale = grid.size * grid.step / self._frame_size
        shift = (grid.first + 0.5 - grid.step * 0.5) / self._frame_size
        return self._flat.noted(build.vector(self._mapped(own, scale, shift)))

    def _mapped(self, uv: Node, scale: Term, shift: Term) -> list[Node]:
        given = Term(self._build, uv)
        return [(given[axis] * scale[axis] + shift[axis]).node for axis in (0, 1)]
