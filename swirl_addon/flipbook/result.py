"""What a bake gives back."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ..model.parameters import Value

SIDECAR_FORMAT = 1


@dataclass(frozen=True)
class BakeResult:
    sheet: Path
    files: list[Path]  # the sidecar is last
    sidecar: dict[str, Value]
    warnings: list[str]
    kept: list[Path]  # in the engines' folders: what the user has edited, and so was not replaced

    @property
    def report(self) -> dict[str, Value]:
        return dict(self.sidecar["meta"]["swirl"]["report"])

    @property
    def summary(self) -> str:
        seconds, report = self.sidecar["meta"]["swirl"]["bake_seconds"], self.report
        seam = "" if report["loop_seam"] is None else f"seam {report['loop_seam']:.2f} of a step, "
        return (
            f"{self.sheet.name} in {seconds:.1f} s: {seam}{report['clipped_highlights']:.1%} "
            f"clipped, spin {report['spin_per_frame']:.2f} of an arm a frame"
        )


# A bake under way. It yields the fraction done, and closing it leaves the folder as it was.
Steps = Generator[float, None, BakeResult]


def run_to_end(steps: Steps, progress: Callable[[float], object] | None = None) -> BakeResult:
    with closing(steps):
        while True:
            try:
                fraction = next(steps)
            except StopIteration as done:
                result: BakeResult = done.value
                return result
            if progress:
                progress(fraction)
