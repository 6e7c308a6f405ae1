"""Changes that nobody can hear."""

from pathlib import Path

import numpy as np
import soxr
from numpy.typing import NDArray

from songscore_models import engine
from songscore_models.data.audio import Audio
from songscore_models.engine import Report
from songscore_models.evaluation.figures import Figures, clean_reports, values, windows
from songscore_models.graphs.framing import RATE
from songscore_models.vocabulary import DIMENSIONS


def _by_dimension(reports: list[Report]) -> NDArray[np.float64]:
    return np.array([values(reports, dimension.name) for dimension in DIMENSIONS])


def largest_moves(pack: Path) -> Figures:
    def scores(pieces: list[Audio], rate: int = RATE) -> NDArray[np.float64]:
        return _by_dimension(engine.score(pack, pieces, rate))

    songs = windows()
    changes = {
        "a gain of -30 dB with inverted polarity": scores([song * -0.0316 for song in songs]),
        "swapped channels": scores([song[::-1] for song in songs]),
        **{
            f"resampling to {rate / 1000:g} kHz": scores(
                [soxr.resample(song.T, RATE, rate).T for song in songs], rate
            )
            for rate in (44_100, 96_000)
        },
    }
    unchanged = _by_dimension(clean_reports(pack))
    for name, changed in changes.items():
        yield f"Largest move under {name}", f"{np.nanmax(np.abs(changed - unchanged)):.2f}"
