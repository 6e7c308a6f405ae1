"""What the measurements share."""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from songscore_models import engine
from songscore_models.data.audio import Audio
from songscore_models.data.corpus import Clip, Recording, Role, Split, is_produced, with_role
from songscore_models.engine import Report

# Each has a name and a value, as the model card's tables do.
Figures = Iterator[tuple[str, str]]

CD_RATE = 44_100
WINDOWS = 24


def print_rows(figures: Figures) -> None:
    for name, figure in figures:
        print(f"| {name} | {figure} |", flush=True)


def values(reports: Iterable[Report], dimension: str = "audio_quality") -> NDArray[np.float64]:
    """NaN where there is no score."""
    scores = (report["scores"][dimension] for report in reports)
    return np.array([score["value"] if score else math.nan for score in scores])


def share(hits: ArrayLike) -> str:
    return f"{np.mean(np.asarray(hits)):.0%} of {np.size(hits)}"


def kinds_found(report: Report) -> list[str]:
    return [finding["kind"] for finding in report["findings"]]


def released_mixes() -> list[Recording]:
    """The test artists' pop, rock and electronic songs."""
    return list(filter(is_produced, with_role(Role.SONG, Split.TEST)))


@cache
def windows() -> list[Audio]:
    """A window from each of some released mixes, spread over the genres."""
    songs = released_mixes()
    picks = np.linspace(0, len(songs) - 1, WINDOWS).astype(int)
    return [Clip(songs[pick], 20).read() for pick in picks]


@cache
def clean_reports(pack: Path) -> list[Report]:
    return engine.score(pack, windows())


def clear_drop(pack: Path) -> float:
    """A quarter of the standard deviation of `audio_quality` over clean songs."""
    return float(values(clean_reports(pack)).std() / 4)
