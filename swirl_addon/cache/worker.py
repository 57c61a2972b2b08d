"""Starts the child process, and hands it pictures to draw. Any thread may do so.

Answers come back as files, since a pipe cannot be polled on Windows and an extension may start no
thread to read one.
"""

import atexit
import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from _thread import RLock
from collections.abc import Generator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np

from ..errors import CompileError, SwirlError
from ..model.textures import Pixels
from .picture import Picture

# These are the files of one request, and the one that says that the child has started.
_REQUEST, PROGRESS, CANCEL, REPLY, PIXELS = ".request", ".progress", ".cancel", ".reply", ".npy"
READY = "ready"
DRAW_SECONDS = 600.0  # This is how long one step of a frame may take.
_POLL_SECONDS = 0.005
_MOST_STARTS = 4  # for one request

# The child imports the add-on under the name that it has here, so that requests unpickle there.
_SCRIPT = """
import importlib.util, json, os, sys, types
name, start, folder, has_gpu = json.loads(os.environ["SWIRL_CHILD"])
parts = name.split(".")
for count in range(1, len(parts)):
    sys.modules.setdefault(".".join(parts[:count]), types.ModuleType(".".join(parts[:count])))
spec = importlib.util.spec_from_file_location(name, start)
sys.modules[name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[name])
importlib.import_module(name + ".cache.child").serve(folder, has_gpu)
"""

# This is the seconds that a success took, or else the arguments of the error.
Reply = float | tuple[str] | tuple[str, int, str]


class Request(NamedTuple):
    picture: Picture
    file: Path | None = None  # With no file, the pixels come back.
    seconds: float = DRAW_SECONDS
    is_trial: bool = False  # It only has to finish.
    can_wait: bool = False  # Any request that cannot wait cancels it.


class _Child:
    def __init__(self, has_gpu: bool) -> None:
        self.has_gpu = has_gpu
        home = folder()
        (home / READY).unlink(missing_ok=True)
        command = [sys.executable, "-c", f"import bpy\n{_SCRIPT}"]
        if blender := bpy.app.binary_path:
            command = [blender, "--background", "--factory-startup", "--python-expr", _SCRIPT]
        package = __package__.rpartition(".")[0]
        start = Path(__file__).parents[1] / "__init__.py"
        environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(home))
        environment["SWIRL_CHILD"] = json.dumps([package, str(start), str(home), has_gpu])
        try:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=None if os.environ.get("SWIRL_VERBOSE") else subprocess.DEVNULL,
                env=environment,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise SwirlError(f"No process could be started to draw shaders: {error}") from None

    @property
    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def send(self, file: Path) -> None:
        """If it has just ended, the ticket notices that and asks another."""
        assert self.process.stdin is not None
        with suppress(OSError, ValueError):
            self.process.stdin.write(f"{json.dumps(str(file))}\n".encode())
            self.process.stdin.flush()

    def end(self) -> None:
        self.process.kill()
        with suppress(OSError):
            self.process.communicate()


_lock = RLock()
_numbers = count()
_child: _Child | None = None
_folder: Path | None = None
_patient: list["Ticket"] = []


def folder() -> Path:
    """Gives the temporary folder that is shared with the child."""
    global _folder
    with _lock:
        if _folder is None or not _folder.is_dir():
            _folder = Path(tempfile.mkdtemp(prefix="swirl_"))
        return _folder


def shared(pixels: Pixels) -> Path:
    """Gives a file that the child can load these pixels from."""
    file = folder() / f"image_{zlib.crc32(np.ascontiguousarray(pixels).data)}_{len(pixels)}.npy"
    if not file.exists():
        np.save(file, pixels)
    return file


def start() -> _Child:
    """Starts the child unless it is running. It takes a second or two to be ready."""
    global _child
    with _lock:
        if _child is None:
            atexit.register(stop)
            _child = _Child(has_gpu=True)
        elif _child.has_ended:
            _child.end()
            # With no driver, starting the gpu module kills the process.
            _child = _Child(_child.has_gpu and (_folder is None or (_folder / READY).exists()))
        return _child


def stop() -> None:
    global _child, _folder
    atexit.unregister(stop)
    with _lock:
        if _child:
            _child.end()
        if _folder:
            shutil.rmtree(_folder, ignore_errors=True)
        _child = _folder = None
        _patient.clear()


class Ticket:
    """A request that the child has been given. It does them in turn."""

    def __init__(self, request: Request) -> None:
        self.request, self._starts = request, 0
        self._pixels: Pixels | None = None
        self.error: SwirlError | None = None
        self.seconds_taken = 0.0
        self._is_done = self.is_canceled = False
        with _lock:
            for other in () if request.can_wait else _patient:
                other.cancel()
            _patient[:] = [other for other in _patient if not other.is_done()]
            self._send()
            if request.can_wait:
                _patient.append(self)

    def _send(self) -> None:
        with _lock:
            self._child, self._starts = start(), self._starts + 1
            self._file = folder() / f"{next(_numbers)}{_REQUEST}"
            try:
                self._file.write_bytes(pickle.dumps(self.request))
            except OSError as error:
                raise SwirlError(f"Cannot write to {self._file.parent}: {error.strerror}") from None
            self._child.send(self._file)

    @property
    def fraction(self) -> float:
        with suppress(OSError):
            return self._file.with_suffix(PROGRESS).stat().st_size / 100
        return 0.0

    def is_done(self) -> bool:
        with _lock:
            if self._is_done:
                return True
            has_ended, reply = self._child.has_ended, self._file.with_suffix(REPLY)
            if reply.exists():
                self._finish(pickle.loads(reply.read_bytes()))
            elif has_ended and self._file.with_suffix(PROGRESS).exists():
                name, seconds = self.request.picture.effect.label, self.request.seconds
                cause = f"it crashed on it, or took over {seconds:g} seconds"
                self._finish((f"The graphics driver did not finish {name}: {cause}",))
            elif has_ended and self._starts >= _MOST_STARTS:
                self._finish(("The process that draws shaders ends as soon as it is started",))
            elif has_ended:
                self._remove_files()
                self._send()
            return self._is_done

    def _finish(self, reply: Reply) -> None:
        match reply:
            case file, line, cause:
                self.error = CompileError(file, line, cause)
            case (message,):
                self.error = SwirlError(message)
            case float(seconds):
                self.seconds_taken = seconds
                if self._file.with_suffix(PIXELS).exists():
                    self._pixels = np.load(self._file.with_suffix(PIXELS))
        self._remove_files()
        self._is_done = True

    def _remove_files(self) -> None:
        for suffix in (_REQUEST, PROGRESS, REPLY, PIXELS):
            with suppress(OSError):
                self._file.with_suffix(suffix).unlink()

    def cancel(self) -> None:
        """The child stops after the step that it is on, and keeps the buffers that it has."""
        with _lock:
            if not self._is_done:
                self._is_done = self.is_canceled = True
                self.error = SwirlError("Drawing was canceled")
                with suppress(OSError):
                    self._file.with_suffix(CANCEL).touch()
                if self._file.with_suffix(REPLY).exists():
                    self._remove_files()

    def interrupt(self) -> None:
        """Cancels it at once, by ending the child if that is in the middle of it. Other requests go
        to a new child."""
        with _lock:
            is_under_way = not self.is_done() and self._file.with_suffix(PROGRESS).exists()
            self.cancel()
            if is_under_way:
                self._child.end()

    def wait(self, seconds: float = float("inf")) -> bool:
        """Gives whether it got done within that time."""
        deadline = time.monotonic() + seconds
        while not self.is_done() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        return self._is_done

    def steps(self) -> Generator[float, None, None]:
        """Yields the fraction done until it is, and raises its error. Closed early, it cancels."""
        try:
            while not self.wait(0.02):
                yield self.fraction
        finally:
            self.cancel()
        if self.error:
            raise self.error

    def result(self) -> Pixels | None:
        """Waits for it, and raises its error. A frame that goes into a file gives no pixels, and
        nor does a filter that layers cannot hold."""
        for _ in self.steps():
            pass
        return self._pixels


def pixels_of(picture: Picture) -> Pixels:
    """Gives it linear and premultiplied, with the bottom row first."""
    pixels = Ticket(Request(picture)).result()
    assert pixels is not None
    return pixels
