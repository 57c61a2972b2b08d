"""The child process, which draws one picture for each line that its parent writes to it.

The line names a file that holds the request. The child ends itself when a draw takes too long, when
it has had nothing to do for a while, and when its parent has gone.
"""

import faulthandler
import json
import os
import pickle
import shutil
import sys
import time
import traceback
from pathlib import Path
from typing import NoReturn

import bpy
import numpy as np

from .. import compat
from ..errors import CompileError, SwirlError
from ..render import driver
from ..render.backend import Backend, NumpyBackend
from ..render.gpu_backend import GpuBackend
from . import files
from .drawing import Drawer
from .worker import CANCEL, PIXELS, PROGRESS, READY, REPLY, Reply, Request

_IDLE_SECONDS = 300


class _Canceled(Exception):
    pass


def _end_after(seconds: float) -> None:
    """This works even while a driver holds the thread."""
    faulthandler.dump_traceback_later(seconds, exit=True)


def _draw(request: Request, file: Path, drawer: Drawer, has_gpu: bool) -> None:
    with file.with_suffix(PROGRESS).open("ab", buffering=0) as progress:

        def report(fraction: float) -> None:
            """The file's length is the percentage, which the parent can read at any moment."""
            if file.with_suffix(CANCEL).exists():
                raise _Canceled
            progress.write(b"." * (int(100 * fraction) - progress.tell()))
            _end_after(request.seconds)

        report(0.0)
        if request.is_trial and not has_gpu:  # There is no driver that could hang.
            np.save(file.with_suffix(PIXELS), np.zeros((1, 1, 4), np.float32))
            return
        picture = request.picture
        pixels = (drawer.layers if picture.in_layers else drawer.pixels)(picture, report)
    if request.file:
        files.write(request.file, pixels, picture.key, picture.size[1])
    elif pixels is not None:
        np.save(file.with_suffix(PIXELS), pixels)


def _answer(file: Path, drawer: Drawer, has_gpu: bool) -> None:
    reply: Reply = 0.0
    started = time.monotonic()
    try:
        _draw(pickle.loads(file.read_bytes()), file, drawer, has_gpu)
        reply = time.monotonic() - started
    except _Canceled:
        pass
    except CompileError as error:
        reply = error.file, error.line, error.cause
    except SwirlError as error:
        reply = (str(error),)
    except Exception as error:
        traceback.print_exc()
        reply = (f"The shader could not be drawn: {error!r}",)
    if file.with_suffix(CANCEL).exists():
        for each in file.parent.glob(f"{file.stem}.*"):
            each.unlink(missing_ok=True)
        return
    file.write_bytes(pickle.dumps(reply))
    file.replace(file.with_suffix(REPLY))


def serve(folder: str, has_gpu: bool) -> NoReturn:
    try:
        _end_after(_IDLE_SECONDS)
        compat.expose_bundled_modules()
        backend: Backend = NumpyBackend()
        if has_gpu:
            bpy.context.preferences.system.anisotropic_filter = "FILTER_0"  # as in WebGL
            driver.start_gpu()
            backend = GpuBackend()
        Path(folder, READY).touch()
        drawer = Drawer(backend, may_make_images=True)
        for line in sys.stdin:
            _answer(Path(json.loads(line)), drawer, has_gpu)
            _end_after(_IDLE_SECONDS)
        shutil.rmtree(folder, ignore_errors=True)
    except Exception:
        traceback.print_exc()
    os._exit(0)  # Blender can hang or crash while it shuts down.
