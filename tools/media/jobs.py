"""The manual's screenshots, taken while the tests' jobs are done. Needs .ci/install-apps."""

from pathlib import Path

from support.artist import SCREEN, Artist
from support.jobs import JOBS
from support.window import Window, build_zip

from .stage import MEDIA


def make(folder: Path) -> None:
    window = Window(folder, build_zip(folder), SCREEN)
    try:
        for job in JOBS:
            (work := folder / job.__name__).mkdir()
            job(artist := Artist(window, work, MEDIA / "jobs"))
            print(f"{job.__name__}: {artist.clicks} clicks", flush=True)
    finally:
        window.close()
