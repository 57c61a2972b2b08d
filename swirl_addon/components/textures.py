"""The images that an effect reads: the user's own, or generated ones in their place."""

from collections.abc import Iterable, Iterator, Mapping

from bpy.types import ID, Scene

from ..model.textures import TextureKind
from ..scene.component import Look, LookComponent, Order, Problem
from ..scene.state import color, image_files, images
from ..scene.state.images import Shown
from ..scene.state.owner import PREFIX, store


def _measure(look: Look, textures: Mapping[str, Shown]) -> None:
    """Stores what the shaders must know of each image: a noise's mean, or a texel's size."""
    for key, shown in textures.items():
        texture = look.effect.texture(key)
        if key == look.effect.frame_key or image_files.problem_with(shown.image):
            continue
        if texture.kind is TextureKind.NOISE:
            pixels = texture.pixels({}, image_files.pixels_of(*shown, shown.reading.start))
            store(look.owner, f"{PREFIX}{key}_mean", float(pixels.mean()))
        elif texture.kind is TextureKind.IMAGE:
            look.owner[f"{PREFIX}{key}_texel"] = [1 / max(side, 1) for side in shown.size]


class Textures(LookComponent):
    name = "textures"
    order = Order.TEXTURES
    keys = (images.SHOWN_KEY, *images.PLAYBACK_KEYS)

    def signature(self, look: Look) -> object:
        owner, values = look.owner, look.values
        recipes = [t.recipe(values) for t in look.effect.textures if t.is_shown(values)]
        chosen = []
        for key, image in images.chosen(owner, look.effect).items():
            playback = [owner.get(row.key) for row in images.playback_params(key).values()]
            chosen.append((key, image, image_files.frames_of(image), playback))
        return look.effect.digest, recipes, chosen, look.images, color.primaries().round(3).tolist()

    def sources(self, look: Look) -> Iterable[ID]:
        return images.chosen(look.owner, look.effect).values()

    def build(self, look: Look) -> None:
        textures = images.in_use(look.owner, look.effect, look.values)
        changed = {key: each for key, each in textures.items() if look.images.get(key) != each}
        if textures != look.images:
            images.show(look.owner, textures)
        _measure(look, changed)

    def problems(self, look: Look, scene: Scene) -> Iterator[Problem]:
        for image in images.chosen(look.owner, look.effect).values():
            if problem := image_files.problem_with(image):
                yield Problem(f"{look.owner.name!r}: {problem}")
