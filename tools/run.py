"""Runs Swirl FX from a checkout, installing what it needs on first use.

run.py bake portal --out out    the `swirl` command: `bake`, `check` or `presets`
run.py test [pytest options]    the tests
run.py lint                     ruff and mypy
run.py benchmark NAME           tools/benchmarks/NAME.py
run.py media NAME               tools/media/NAME.py, which makes pictures for the manual
run.py python SCRIPT            a script, with bpy and the add-on importable

`--blender 4.5`, 5.2 or 5.3, before the command, picks the version of bpy; `none` tests without it.
"""

import argparse
import os
import subprocess
import sys

from environment import PYTHON_FOR, ROOT, python_with

BLENDER_FREE_TESTS = ("tests/model", "tests/compiler", "tests/test_layers.py")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--blender", choices=PYTHON_FOR)
    tasks = ("test", "lint", "benchmark", "media", "python")
    parser.add_argument("command", choices=("bake", "check", "presets", *tasks))
    parser.add_argument("rest", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    # The stubs of bpy need the newer Python.
    python, rest = (
        python_with("5.2" if arguments.command == "lint" else arguments.blender),
        arguments.rest,
    )
    if arguments.blender == "none":
        rest = [*rest, *BLENDER_FREE_TESTS]
    in_checkout = {
        "test": [["-m", "pytest", *rest]],
        "lint": [
            ["-m", "ruff", "check"],
            ["-m", "ruff", "format", "--check"],
            ["tools/stubs.py"],
            ["-m", "mypy"],
        ],
        "benchmark": [["-m", "benchmarks", *rest]],
        "media": [["-m", "media", *rest]],
    }.get(arguments.command)
    anywhere = (
        rest if arguments.command == "python" else ["-m", "swirl_addon", arguments.command, *rest]
    )
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, (ROOT, ROOT / "tools", ROOT / "tests")))
    }
    for step in in_checkout or [anywhere]:
        folder = ROOT if in_checkout else None
        if status := subprocess.call([python, *step], env=environment, cwd=folder):
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
