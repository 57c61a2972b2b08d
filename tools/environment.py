"""Makes the virtual environments that the other tools run in, under `.venvs`."""

import os
import platform
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON_FOR = {"4.5": "3.11", "5.2": "3.13", "5.3": "3.13", "none": "3.11"}
# Libraries that the bpy wheel loads, and the Debian or Ubuntu package of each.
LINUX_LIBRARIES = {
    "libX11.so.6": "libx11-6",
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libXi.so.6": "libxi6",
    "libXxf86vm.so.1": "libxxf86vm1",
    "libXfixes.so.3": "libxfixes3",
    "libXrender.so.1": "libxrender1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libSM.so.6": "libsm6",
    "libvulkan.so.1": "libvulkan1",
}
GPU_PACKAGES = ("libgl1-mesa-dri", "libegl-mesa0", "mesa-vulkan-drivers")


def _succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def _find_python(version: str) -> str | None:
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    candidates = [sys.executable, shutil.which(f"python{version}")]
    candidates += map(str, sorted(pyenv.glob(f"versions/{version}.*/bin/python"), reverse=True))
    check = f"import sys; sys.exit(not sys.version.startswith('{version}.'))"
    return next((path for path in candidates if path and _succeeds(path, "-c", check)), None)


def default_blender() -> str:
    """The long-term release that fits this Python, or else one that fits another on the machine."""
    running = f"{sys.version_info.major}.{sys.version_info.minor}"
    for blender in sorted(("5.2", "4.5"), key=lambda version: PYTHON_FOR[version] != running):
        if _find_python(PYTHON_FOR[blender]):
            return blender
    sys.exit("Blender's Python module needs Python 3.11 or 3.13: install one of them.")


def _check_system(python: str) -> None:
    load = "import ctypes, sys; ctypes.CDLL(sys.argv[1])"
    libraries = LINUX_LIBRARIES.items() if platform.system() == "Linux" else ()
    missing = [
        package for name, package in libraries if not _succeeds(sys.executable, "-c", load, name)
    ]
    missing += [] if _succeeds(python, "-c", "import ensurepip") else ["python3-venv"]
    if missing:
        packages = " ".join([*missing, *GPU_PACKAGES])
        sys.exit(f"System packages are missing. On Debian or Ubuntu: apt install {packages}")


def python_with(blender: str | None = None) -> Path:
    """The interpreter of an environment with that bpy, and the tools to test and lint."""
    blender = blender or default_blender()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = ["numpy", "OpenImageIO"] if blender == "none" else [f"bpy=={blender}.*"]
    wanted += [*(d for d in project["dependencies"] if d[:3] != "bpy")]
    wanted += [item for extra in project["optional-dependencies"].values() for item in extra]
    home = Path(os.environ.get("SWIRL_VENVS", ROOT / ".venvs")) / f"bpy-{blender}"
    python, stamp = (
        home / ("Scripts/python.exe" if os.name == "nt" else "bin/python"),
        home / "ready",
    )
    if stamp.exists() and stamp.read_text() == repr(wanted):
        return python
    base = _find_python(PYTHON_FOR[blender])
    if base is None:
        sys.exit(f"bpy {blender} needs Python {PYTHON_FOR[blender]}, which is not installed.")
    _check_system(base)
    print(f"Installing bpy {blender} into {home} (about 1 GB, once)", file=sys.stderr)
    subprocess.check_call([base, "-m", "venv", home])
    install = [python, "-m", "pip", "install", "--quiet", *wanted]
    done = subprocess.run(install, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"pip could not install bpy {blender}:\n{done.stderr}")
    stamp.write_text(repr(wanted))
    return python
