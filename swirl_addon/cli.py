"""The `swirl` command."""

import argparse
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NoReturn

from .errors import SwirlError, unknown
from .flipbook.settings import LISTS, ROWS, Settings
from .model import presets
from .model.effect import Effect
from .model.parameters import Param, ParamType, Value, parse
from .render import driver

BAD_INPUT = 2
INTERRUPTED = 130
UNREAD = 141
_BAR_WIDTH = 30


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SwirlError(message)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="swirl", description="Portals, swirls and black holes as flipbooks.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("presets", help="list the presets").set_defaults(run=_list_presets)
    check = commands.add_parser("check", help="say what is wrong with files, presets or shaders")
    check.add_argument("files", nargs="+", metavar="FILE", type=Path)
    check.set_defaults(run=_check)
    cache = commands.add_parser("cache", help="draw the frames that a .blend file's shaders lack")
    cache.add_argument("file", metavar="FILE.blend", type=Path)
    cache.add_argument("--frame-start", type=int, metavar="N", help="(default: the scene's)")
    cache.add_argument("--frame-end", type=int, metavar="N", help="(default: the scene's)")
    cache.set_defaults(run=_cache)
    # Without abbreviations, a new option cannot break a script.
    bake = commands.add_parser("bake", help="bake a flipbook", allow_abbrev=False)
    bake.set_defaults(run=_bake)
    export = commands.add_parser(
        "export", help="write a game object with live shaders", allow_abbrev=False
    )
    export.set_defaults(run=_export)
    for command in (bake, export):
        _add_options(command)
    bake.add_argument(
        "--variants", metavar="FILE", help="a CSV or JSON table with a bake in each row"
    )
    text = "a layer of the collection that is to play a sheet; give it again for each"
    export.add_argument("--sheet", action="append", metavar="LAYER", help=text)
    pack = commands.add_parser("pack", help="put up to four gray sheets into one texture")
    pack.add_argument("files", nargs="+", metavar="NAME.json")
    pack.add_argument("--out", required=True, metavar="DIR", help="the folder to write to")
    pack.add_argument("--name", default="sheets", help="the stem of the file")
    pack.set_defaults(run=_pack)
    for command in (bake, export, pack):
        text = "replace files that were edited, or that no bake of this name wrote"
        command.add_argument("--overwrite", action="store_true", help=text)
    return parser


def _add_options(bake: argparse.ArgumentParser) -> None:
    add = bake.add_argument
    add(
        "source",
        help="a preset id, a shader, a .blend file, a movie, a file of a numbered sequence, "
        "or the .json of a preset or sheet",
    )
    add("--out", required=True, metavar="DIR", help="the folder to write to")
    add("--object", metavar="NAME", help="the object to bake, in a .blend file")
    add("--collection", metavar="NAME", help="the collection, in a .blend file")
    add(
        "--palette",
        metavar="FILE",
        help="pixel art in a palette file's colors, or in these hex ones",
    )
    add("--name", help="the stem of every file written")
    add("--size", metavar="W[xH]", help="the size of a cell (default: 256)")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change a parameter")
    add("--image", metavar="PATH", help="the image to distort, or the effect's noise")
    playback = bake.add_mutually_exclusive_group().add_argument
    playback("--loop", action="store_const", const=True, help="make an exact loop")
    playback("--once", action="store_const", const=False, dest="loop", help="include both ends")
    for row in (ROWS | LISTS).values():
        add(f"--{row.key.replace('_', '-')}", **_argument(row))


def _argument(row: Param) -> dict[str, Value]:
    default, ids = getattr(Settings, row.key), [choice.id for choice in row.choices]
    text = row.tooltip[0].lower() + row.tooltip[1:]
    if default:
        text += f" (default: {default})"
    if row.type is ParamType.BOOL:
        return {"help": text, "action": argparse.BooleanOptionalAction}
    if row.key in LISTS:
        return {"help": text, "action": "append", "metavar": ",".join(ids)}
    return {"help": text, "metavar": "|".join(ids) or "N"}


class _ProgressBar:
    """On a terminal only, so that logs stay clean."""

    def __init__(self) -> None:
        self._shown = ""

    def __call__(self, fraction: float) -> None:
        line = f"Baking [{'#' * round(fraction * _BAR_WIDTH):{_BAR_WIDTH}}] {fraction:4.0%}"
        if line != self._shown and sys.stderr.isatty():
            self._shown = line
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._shown:
            print(f"\r{' ' * len(self._shown)}\r", end="", file=sys.stderr, flush=True)


def _list_presets(_: argparse.Namespace) -> None:
    from . import api

    found = api.presets()
    width = max(len(preset.id) for preset in found)
    for preset in found:
        print(f"{preset.id:{width}}  {preset.description or preset.label}")


def _overrides(effect: Effect, assignments: Sequence[str]) -> dict[str, Value]:
    values = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise SwirlError(f"--set takes KEY=VALUE, not {assignment!r}")
        values[key.strip()] = parse(effect.param(key.strip()), text)
    return values


def _problems_in(file: Path) -> list[str]:
    if file.suffix.lower() != ".blend":
        return _problems_of_preset(file)
    import bpy

    from . import api

    _open(file)
    found = []
    for scene in bpy.data.scenes:
        place = f"{file}: {scene.name}" if len(bpy.data.scenes) > 1 else file
        # A farm renders the scene that the file opens with, and `swirl cache` draws for that one.
        problems = api.check_scene(scene, for_farm=scene == bpy.context.scene)
        found += [f"{place}: {problem.message}" for problem in problems]
    return found


def _problems_of_preset(file: Path) -> list[str]:
    from .compiler.capacity import needs_layers, node_refusal
    from .model.custom import channels, is_shader_file, texts
    from .model.preset_format import of_shader

    preset = of_shader(texts.read(file)) if is_shader_file(file) else presets.load(file)
    effect = preset.effect
    found = [f"{file}: {cause}" for _, cause in channels.lacking(effect, [effect.frame_key])]
    options = effect.chosen(preset.values)
    if effect.is_filter and (cause := node_refusal(effect, options, in_passes=False)):
        from .cache import trial

        if not needs_layers(effect, options) or trial.begin(effect).result() is None:
            found.append(f"{cause}; it bakes, but renders leave it out")
    return found


def _check(arguments: argparse.Namespace) -> int:
    found = []
    for file in arguments.files:
        try:
            found += _problems_in(file)
        except SwirlError as error:
            found.append(str(error))
    for problem in found:
        print(" ".join(problem.splitlines()))
    return BAD_INPUT if found else 0


def _cache(arguments: argparse.Namespace) -> None:
    from . import api
    from .scene import sync
    from .scene.frame_cache import storage

    _open(arguments.file)
    saved = set(storage.cached_owners())
    sync.update_all()
    for owner, image in storage.cached_owners():
        if (owner, image) not in saved:
            cure = "open the file with the add-on on, and save it"
            raise SwirlError(f"{owner.name!r} was saved with no frame cache of its own: {cure}")
    frames = {"frame_start": arguments.frame_start, "frame_end": arguments.frame_end}
    with closing(_ProgressBar()) as bar:
        drawn = api.cache_frames(progress=bar, **frames)
    print(f"Frames drawn: {drawn}", file=sys.stderr)
    for folder in sorted({storage.folder_of(image) for _, image in storage.cached_owners()}):
        print(folder)


def _open(file: Path) -> None:
    import bpy

    if not file.is_file():
        raise SwirlError(f"The file {file} does not exist")
    try:
        bpy.ops.wm.open_mainfile(filepath=str(file.absolute()), load_ui=False, use_scripts=False)
    except RuntimeError:
        raise SwirlError(f"{file} is not a .blend file that this Blender can open") from None


def _source_in(
    file: Path, name: str | None, collection: str | None, options: dict[str, Value]
) -> tuple[Value, dict[str, Value]]:
    """Gives what to bake, and the options together with those that its panel holds."""
    import bpy

    from .flipbook.sources.saved import options_for
    from .scene.state import bake_settings
    from .scene.state.owner import owner_of

    _open(file)
    if not hasattr(bpy.types.Object, bake_settings.SAVED):  # the command runs without the add-on
        bake_settings.attach()
    if collection is not None:
        if collection not in bpy.data.collections:
            raise unknown("collection", collection, bpy.data.collections.keys())
        return bpy.data.collections[collection], options
    carriers = {obj.name: obj for obj in bpy.data.objects if owner_of(obj)}
    if name is None and not carriers:
        raise SwirlError(f"{file} has no Swirl FX effect: give --object or --collection")
    if name is None and len(carriers) > 1:
        raise SwirlError(f"{file} has several effects: give --object one of {', '.join(carriers)}")
    if name is not None and name not in bpy.data.objects:
        raise unknown("effect object", name, carriers or bpy.data.objects.keys())
    obj = bpy.data.objects[name or next(iter(carriers))]
    if obj.users_scene and bpy.context.scene not in obj.users_scene:
        assert bpy.context.window is not None  # An open file has one, even in the background.
        bpy.context.window.scene = obj.users_scene[0]
    holder = owner_of(obj) or obj
    return bake_settings.subject_of(holder, obj, [obj]), options_for(holder, options)


def _asked(arguments: argparse.Namespace) -> tuple[Value, dict[str, Value]]:
    """The source, and the options for it."""
    given = vars(arguments)
    options: dict[str, Value] = {}
    for key, row in ROWS.items():
        if given[key] == "auto" and getattr(Settings, key) is None:
            options[key] = None  # which leaves it to the effect, whatever a .blend file has saved
        elif given[key] is not None:
            options[key] = parse(row, str(given[key]))
    for key in ("name", "size", "loop", "palette", *LISTS):
        if given[key] is not None:
            options[key] = given[key]
    Settings().updated(options)  # refuses bad options before Blender takes its time to load

    from .flipbook.sources import source_for
    from .flipbook.sources.sidecar import SidecarSource

    source = arguments.source
    if Path(source).suffix.lower() == ".blend":
        # One way to play it takes the place of another that was saved.
        if options.get("loop") is not None or options.get("clips"):
            options = {"loop": None, "clips": False} | options
        source, options = _source_in(Path(source), arguments.object, arguments.collection, options)
    elif arguments.object or arguments.collection:
        raise SwirlError(
            "--object goes with a .blend file, not with a preset; so does --collection"
        )
    elif SidecarSource.file_in(source) and isinstance(again := source_for(source), SidecarSource):
        source = again.file
        if again.blend_file:
            _open(again.blend_file)
    values = _overrides(source_for(source).effect, arguments.set) if arguments.set else {}
    return source, options | {
        "values": values,
        "image": arguments.image,
        "overwrite": arguments.overwrite,
    }


def _export(arguments: argparse.Namespace) -> None:
    source, options = _asked(arguments)

    from . import api

    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        files = api.export_live(source, arguments.out, sheets=arguments.sheet, **options)
    for warning in caught:
        print(f"swirl: warning: {warning.message}", file=sys.stderr)
    print(*files, sep="\n")


def _pack(arguments: argparse.Namespace) -> None:
    from . import api

    print(
        api.pack_gradients(
            arguments.files, arguments.out, arguments.name, overwrite=arguments.overwrite
        )
    )


def _bake(arguments: argparse.Namespace) -> None:
    source, options = _asked(arguments)

    from .api import baking

    with closing(_ProgressBar()) as bar:
        if arguments.variants:
            results = baking.bake_variants(
                source, arguments.variants, arguments.out, progress=bar, **options
            )
        else:
            results = [baking.bake_flipbook(source, arguments.out, progress=bar, **options)]
    for result in results:
        if sys.stderr.isatty():
            print(f"Baked {result.summary}", file=sys.stderr)
        for warning in result.warnings:
            print(f"swirl: warning: {warning}", file=sys.stderr)
        print(*result.files, sep="\n")


def main(argv: Sequence[str]) -> int:
    try:
        arguments = _parser().parse_args(argv)
        return int(arguments.run(arguments) or 0)
    except SwirlError as error:
        print(f"swirl: error: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("swirl: stopped", file=sys.stderr)
        return INTERRUPTED
    except SystemExit as stop:  # --help, which must not end Blender before it cleans up
        return int(stop.code or 0)


def console() -> NoReturn:
    """The installed command. Blender's own chatter is hidden unless SWIRL_VERBOSE is set."""
    if not os.environ.get("SWIRL_VERBOSE"):
        sys.stdout, sys.stderr = (
            os.fdopen(os.dup(number), "w", 1, errors="backslashreplace") for number in (1, 2)
        )
        for number in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), number)
    # As for Ctrl-C, so that a bake that is told to end clears its unfinished files away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.argv[1:2] == ["bake"] and "cpu" not in sys.argv:
        driver.probe("")  # it takes as long as importing bpy, so it runs meanwhile
    try:
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # A reader such as `head` has had enough.
        status = UNREAD
    # The bpy module can hang or crash while it shuts down.
    os._exit(status)
