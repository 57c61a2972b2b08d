"""Imports baked folders into a real Godot project, and gives back what it draws.

project = Project(tmp_path / "game")
folder = project.add(bake_directory / "godot")
shot = Shot(f"{folder}/portal_flipbook_2d.tscn", parameters={"auto_play": False, "frame": 3.5})
(picture,) = project.draw([shot])
"""

import json
import re
import shutil
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from support.pixels import read_image, to_srgb
from swirl_addon.flipbook.encode import write_image

RENDERERS = ("forward_plus", "gl_compatibility")
_COMPLAINT = re.compile(r"^.*(?:ERROR|WARNING).*$", re.MULTILINE)
_ABOUT_THE_MACHINE = re.compile("cached shader|V-Sync|as `root`")
_CHECK = """extends SceneTree
func _initialize():
    var sources = JSON.parse_string(FileAccess.get_file_as_string("res://sources.json"))
    for name in sources:
        var shader := Shader.new()
        shader.code = sources[name]
        if shader.get_shader_uniform_list().is_empty():
            push_error(name + " did not compile")
    quit()
"""


@dataclass(frozen=True, eq=False)
class Shot:
    """A scene in the middle of a viewport. In 3D a camera 4 m away frames its quad."""

    scene: str
    size: tuple = (256, 256)
    background: object = 0.0  # a gray or an image of this size, in sRGB
    parameters: dict = field(default_factory=dict)  # of the shader
    frame: int = 0  # of an AnimatedSprite2D
    finish: bool = False  # ends that sprite's animation first
    animation: str = ""
    advance: tuple = ()  # steps of the AnimationPlayer, in seconds
    at: tuple = (0.5, 0.5)  # in screen UV, with v up
    turn: float = 0.0  # counterclockwise
    scale: float = 1.0
    opacity: float = 1.0  # 2D
    hdr_2d: bool = False
    meters: float = 0.0  # 3D: the view's height at the effect, in place of the quad's
    toward: float = 0.0  # 3D: meters nearer to the camera
    obstacle: bool = False  # 3D: a white wall in front of the left half


class Project:
    def __init__(self, root):
        self.root, self._imported = Path(root), False
        (self.root / "shots").mkdir(parents=True)
        (self.root / "shots" / ".gdignore").touch()
        (self.root / "project.godot").write_text("config_version=5\n")
        for script in Path(__file__).parent.glob("godot_*.gd"):
            shutil.copy(script, self.root)

    def add(self, folder, to="effects/baked"):
        """Drags the folder into the project, and gives its path there."""
        shutil.copytree(folder, self.root / to, dirs_exist_ok=True)
        self._imported = False
        return f"res://{to}"

    def draw(self, shots, renderer=RENDERERS[0]):
        """Each shot in sRGB, top row first. Any error or warning from Godot fails."""
        described = [vars(s) | {"background": self._background(s, i)} for i, s in enumerate(shots)]
        (self.root / "shots.json").write_text(json.dumps(described))
        self._show("godot_driver.gd", renderer)
        drawn = (read_image(self.root / f"shots/{index}.exr") for index in range(len(shots)))
        is_linear = (shot.hdr_2d and renderer != "gl_compatibility" for shot in shots)
        return [to_srgb(p) if linear else p for linear, p in zip(is_linear, drawn, strict=True)]

    def play(self, script, renderer=RENDERERS[0]):
        """Runs a script that extends godot_stage.gd, at 20 frames a second. Gives what it noted,
        and each of its films as an array of frames."""
        shutil.copy(script, self.root)
        shutil.rmtree(self.root / "shots")
        (self.root / "shots").mkdir()
        (self.root / "shots" / ".gdignore").touch()
        self._show(script.name, renderer, "--fixed-fps", "20")
        films = defaultdict(list)
        for file in sorted((self.root / "shots").glob("*.png")):
            films[file.stem[:-4]].append(read_image(file)[..., :3])
        notes = json.loads((self.root / "shots/notes.json").read_text())
        return notes | {name: np.array(frames) for name, frames in films.items()}

    def open_in_editor(self, scene):
        """Fails if its tool scripts complain."""
        self._import()
        self._run("godot", "--headless", "--editor", "--quit-after", "60", scene)

    def _import(self):
        if not self._imported:
            self._run("godot", "--headless", "--import")
            self._imported = True

    def _show(self, script, renderer, *more):
        self._import()
        options = "--audio-driver", "Dummy", "--rendering-method", renderer, "--resolution", "64x64"
        self._run("xvfb-run", "-a", "godot", *options, *more, "--script", script)

    def check_shaders(self, sources):
        """Fails unless Godot's compiler accepts each one. It draws nothing."""
        (self.root / "sources.json").write_text(json.dumps(sources))
        (self.root / "check.gd").write_text(_CHECK)
        self._run("godot", "--headless", "--script", "check.gd")

    def _background(self, shot, index):
        pixels = np.broadcast_to(shot.background, (shot.size[1], shot.size[0], 3))
        path = self.root / f"shots/{index}.png"
        write_image(path, np.round(pixels * 255).astype(np.uint8))
        return str(path)

    def _run(self, *command):
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, timeout=600)
        printed = done.stdout + done.stderr
        found = [
            line for line in _COMPLAINT.findall(printed) if not _ABOUT_THE_MACHINE.search(line)
        ]
        assert done.returncode == 0 and not found, printed[-6000:]
