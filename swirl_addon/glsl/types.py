"""GLSL's types. There is one object for each, so they compare by identity."""

from dataclasses import dataclass, field
from functools import cached_property


class Mistake(Exception):
    """Raised without a place; whoever knows the file and line adds them."""


@dataclass(frozen=True, eq=False)
class Type:
    name: str
    base: str = ""  # of a scalar, vector or matrix: float, int, uint or bool
    width: int = 0  # of a scalar or vector
    element: "Type | None" = None  # an array's, or a matrix's column
    length: int = 0  # how many of those
    fields: tuple[tuple[str, "Type"], ...] = ()
    _arrays: dict[int, "Type"] = field(default_factory=dict, repr=False)

    @property
    def is_matrix(self) -> bool:
        return bool(self.base and self.element)

    @property
    def is_array(self) -> bool:
        return bool(self.element and not self.base)

    @property
    def is_whole(self) -> bool:
        return self.base in ("int", "uint")

    @property
    def rows(self) -> int:
        return self.element.width if self.element else self.width

    @cached_property
    def members(self) -> tuple["Type", ...]:
        """Of a matrix, an array or a struct."""
        return (self.element,) * self.length if self.element else tuple(t for _, t in self.fields)

    @cached_property
    def size(self) -> int:
        """In scalars."""
        if self.element:
            return self.element.size * self.length
        return self.width or sum(member.size for member in self.members)

    def array(self, length: int) -> "Type":
        """A length of 0 is still to be taken from an initial value."""
        if length not in self._arrays:
            self._arrays[length] = Type(f"{self.name}[{length or ''}]", element=self, length=length)
        return self._arrays[length]

    def of(self, base: str) -> "Type":
        """A scalar or vector as wide, of another base."""
        return vector(base, self.width) if self.width else self


_VECTORS = {
    (base, width): Type(base if width == 1 else f"{prefix}vec{width}", base, width)
    for base, prefix in {"float": "", "int": "i", "uint": "u", "bool": "b"}.items()
    for width in range(1, 5)
}
_MATRICES = {
    (columns, rows): Type(
        f"mat{columns}" + f"x{rows}" * (rows != columns),
        "float",
        0,
        _VECTORS["float", rows],
        columns,
    )
    for columns in range(2, 5)
    for rows in range(2, 5)
}


def vector(base: str, width: int) -> Type:
    return _VECTORS[base, width]


def matrix(columns: int, rows: int) -> Type:
    return _MATRICES[columns, rows]


VOID = Type("void")
FLOAT, INT, UINT, BOOL = (vector(base, 1) for base in ("float", "int", "uint", "bool"))
NAMED = {each.name: each for each in (VOID, *_VECTORS.values(), *_MATRICES.values())}
NAMED |= {f"mat{side}x{side}": matrix(side, side) for side in range(2, 5)}
