"""Times contenders against each other in one process."""

import statistics
import time
from typing import Any, Callable

Contenders = dict[str, Callable[[], Any]]

# A sample this long hides the clock, and the waking of threads that the last contender left idle.
SAMPLE_SECONDS = 0.01


def seconds_of(call: Callable[[], Any], repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def race(contenders: Contenders, rounds: int) -> dict[str, float]:
    """The median seconds of each. They take turns, so that a noisy moment hits them all."""
    repeats = {}
    for name, call in contenders.items():
        call()
        repeats[name] = max(1, round(SAMPLE_SECONDS / seconds_of(call, 1)))
    samples = [{name: seconds_of(call, repeats[name]) for name, call in contenders.items()}
               for _ in range(rounds)]
    return {name: statistics.median(sample[name] for sample in samples) for name in contenders}
