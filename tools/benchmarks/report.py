"""Timing, and printing a figure against its target."""

import math
import os
import time
from collections.abc import Callable
from functools import partial

missed: list[str] = []


def fastest(
    *jobs: Callable[[], object], rounds: int = 5, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Each job's best time in seconds, after a warm-up. Jobs take turns, to share any noise."""
    best = [math.inf] * len(jobs)
    for round_ in range(rounds + 1):
        for index, job in enumerate(jobs):
            started = clock()
            job()
            if round_:
                best[index] = min(best[index], clock() - started)
    return best


def fastest_by_both(*jobs: Callable[[], object], rounds: int) -> tuple[list[float], list[float]]:
    """Gives each job's best time on the clock, and its best processor time with its children's."""
    used: list[list[float]] = [[] for _ in jobs]

    def counted(job: Callable[[], object], times: list[float]) -> None:
        started = _processor_time()
        job()
        times.append(_processor_time() - started)

    timed = (partial(counted, job, times) for job, times in zip(jobs, used, strict=True))
    return fastest(*timed, rounds=rounds), [min(times[1:]) for times in used]


def _processor_time() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def figure(
    label: str, value: float, unit: str, at_least: float = -math.inf, at_most: float = math.inf
) -> None:
    line = f"{label:58}{value:9.3g} {unit}"
    if math.isfinite(at_least) or math.isfinite(at_most):
        bound = f"at least {at_least:g}" if math.isfinite(at_least) else f"at most {at_most:g}"
        is_met = at_least <= value <= at_most
        line += f"  ({bound}: {'met' if is_met else 'MISSED'})"
        missed.extend([label] * (not is_met))
    print(line, flush=True)
