"""Changes that must not count as damage."""

import numpy as np
import pedalboard
from numpy.random import Generator

from songscore_models.data.audio import Audio, gain, rms
from songscore_models.data.damage.tools import (
    times,
)
from songscore_models.data.effects import apply, log_uniform, with_width
from songscore_models.graphs.framing import RATE


def to_taste(audio: Audio, rng: Generator) -> Audio:
    """The same mix as another engineer, edit or delivery format might have it."""
    bands = [pedalboard.PeakFilter(log_uniform(rng, 60, 12_000), rng.uniform(-3, 3)) for _ in "ab"]
    audio = with_width(apply(audio, *bands), rng.choice([0, 0.6, 1, 1, 1.3]))
    seconds, edit = times(audio), rng.choice(["none", "short", "fade", "pause", "limit"])
    if edit == "short":
        audio = audio[:, : int(rng.uniform(3.1, 9) * RATE)]
    elif edit == "fade":
        ramp = ((seconds[-1] - seconds) / rng.uniform(2, 10)).clip(max=1) ** rng.uniform(1, 4)
        audio = audio * ramp[:: rng.choice([1, 1, -1])].astype(np.float32)
    elif edit == "pause":
        # A song's last note, and the near-silence after it.
        decay = np.exp(-(seconds - rng.uniform(5, 9)).clip(min=0) / log_uniform(rng, 0.02, 0.5))
        audio = (audio * decay + rng.normal(0, gain(-90), audio.shape)).astype(np.float32)
    elif edit == "limit":
        audio = apply(audio, pedalboard.Compressor(20 * np.log10(rms(audio)), 2, 20, 150))
    return audio
