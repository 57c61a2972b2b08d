"""What a bake gives back."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ..model.parameters import Value

SIDECAR_FORMAT = 1
_LEAST_SPIN = 0.005  # Less would be shown as 0.00.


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
        figures = []
        if report["loop_seam"] is not None:
            figures.append(f"seam {report['loop_seam']:.2f} of a step")
        figures.append(f"{report['clipped_highlights']:.1%} clipped")
        if report["spin_per_frame"] >= _LEAST_SPIN:
            figures.append(f"spin {report['spin_per_frame']:.2f} of an arm a frame")
        return f"{self.sheet.name} in {seconds:.1f} s: {', '.join(figures)}"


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
