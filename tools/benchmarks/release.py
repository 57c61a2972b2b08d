"""Runs a script with the add-on of another commit."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from environment import ROOT


@contextmanager
def unpacked(commit: str) -> Iterator[Path]:
    """Gives a folder that holds the add-on as it was in that commit."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit, "swirl_addon"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


def printed_by(checkout: Path, script: str, *arguments: str) -> Any:
    """The JSON on a script's last line, run with that checkout's add-on."""
    command = [sys.executable, "-E", "-c", script, *arguments]
    return json.loads(subprocess.check_output(command, cwd=checkout).splitlines()[-1])
