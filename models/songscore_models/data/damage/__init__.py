"""Ways to spoil a mix or a performance.

Damage takes a severity from 0, noticeable, to 1, ruinous. At 0.3 it is plainly audible.
"""

import numpy as np
from numpy.random import Generator

from songscore_models.data.audio import Audio, rms
from songscore_models.data.damage import named, singing, unnamed

NAMED = tuple(named.KINDS)
# Never trained on, so that evaluation can tell how unknown kinds of damage fare.
HELD_OUT = ("gated", "frequency_shifted", "smeared", "crossover_distorted", "garbled")
UNNAMED = tuple(kind for kind in unnamed.KINDS if kind not in HELD_OUT)
OF_SINGING = tuple(singing.KINDS)


def damaged(audio: Audio, kind: str, severity: float, rng: Generator) -> Audio:
    """The level is arbitrary, as the engine normalises it."""
    spoil = (named.KINDS | unnamed.KINDS | singing.KINDS)[kind]
    return spoil(audio * (0.1 / rms(audio)), severity, rng).astype(np.float32)
