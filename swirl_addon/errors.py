"""The error that users see."""

from collections.abc import Iterable


class SwirlError(Exception):
    """Bad input. The message is one line that names the cause."""


class EmptyBake(SwirlError):
    """No frame of a bake shows anything."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"Every frame of {name!r} would be empty, as {cause}")


class UnusedOption(SwirlError):
    """A bake option that would do nothing for what is baked."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(f"{cause}: leave {key} out")
        self.key = key


class CompileError(SwirlError):
    """The message starts with the file and line."""

    def __init__(self, file: str, line: int, cause: str) -> None:
        super().__init__(f"{file}:{line}: {cause}")
        self.file, self.line, self.cause = file, line, cause


def unknown(what: str, name: str, known: Iterable[str]) -> SwirlError:
    from difflib import get_close_matches

    names = list(map(str, known))
    close = get_close_matches(name, names, n=1)
    hint = f"did you mean {close[0]!r}?" if close else "choose from " + ", ".join(names)
    return SwirlError(f"Unknown {what} {name!r}: {hint}")
