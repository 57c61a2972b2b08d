"""Merges a bake's import settings into those that an engine and its user have rewritten."""

import re
from collections import Counter

# A line of Godot's .import or of Unity's .meta.
_SETTING = re.compile(r"^([ -]*([\w/]+)(?:=|: ))(.*)$", re.MULTILINE)


def _values(text: str) -> list[tuple[tuple[str, int], str]]:
    """A key may come again for each platform, so it is counted."""
    seen, found = Counter[str](), []
    for _, key, value in _SETTING.findall(text):
        seen[key] += 1
        found.append(((key, seen[key]), value))
    return found


def merged(base: str, theirs: str, ours: str) -> str | None:
    """`theirs`, with each value that they left as in `base` and that `ours` changes. None if
    theirs lacks such a value, or is no settings at all."""
    before, now, found = dict(_values(base)), dict(_values(ours)), _values(theirs)
    changes = {key: value for key, value in now.items() if before.get(key, value) != value}
    if not found or changes.keys() - dict(found).keys():
        return None
    values = (
        changes.get(key, value) if value == before.get(key) else value for key, value in found
    )
    return _SETTING.sub(lambda line: line[1] + next(values), theirs)
