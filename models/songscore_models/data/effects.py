"""What a mixer might do to a track, at random: the variety that our few stems lack."""

import numpy as np
import pedalboard
from numpy.random import Generator

from songscore_models.data.audio import Audio, gain, rms
from songscore_models.graphs.framing import RATE


def apply(audio: Audio, *plugins: pedalboard.Plugin) -> Audio:
    processed: Audio = pedalboard.Pedalboard(list(plugins))(audio, RATE)
    return processed


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def with_width(audio: Audio, width: float) -> Audio:
    mid = audio.mean(axis=0)
    widened: Audio = mid + (audio - mid) * np.float32(width)
    return widened


def panned(audio: Audio, position: float) -> Audio:
    """`position` runs from -1, left, to 1, right."""
    return audio * np.array([[1 - position], [1 + position]], dtype=np.float32)


def produce_voice(voice: Audio, rng: Generator) -> Audio:
    """A dry voice as it might sit on a record: compressed, doubled, in a room."""
    voice = voice * (0.1 / rms(voice))
    if rng.random() < 0.6:
        voice = apply(voice, pedalboard.Compressor(rng.uniform(-36, -20), rng.uniform(2, 8), 2, 80))
    if rng.random() < 0.1:
        voice = apply(voice, pedalboard.Distortion(rng.uniform(10, 28)))
    if rng.random() < 0.2:
        double = pedalboard.Chorus(rng.uniform(0.3, 1.5), 0.2, rng.uniform(12, 35), mix=1)
        voice = voice + panned(apply(voice, double), rng.uniform(-1, 1)) * gain(rng.uniform(-10, 0))
    if rng.random() < 0.2:
        echo = apply(voice, pedalboard.Delay(rng.uniform(0.07, 0.45), rng.uniform(0, 0.4), 1))
        voice = voice + panned(echo, rng.uniform(-1, 1)) * gain(rng.uniform(-20, -8))
    if rng.random() < 0.7:
        room = pedalboard.Reverb(rng.uniform(0.2, 0.9), rng.random(), log_uniform(rng, 0.02, 0.25))
        voice = apply(voice, room)
    return panned(voice, rng.normal(0, 0.08))


def in_stereo(backing: Audio, rng: Generator) -> Audio:
    """Gives most mono backing a side signal, so that width does not tell where it came from."""
    if rms(backing[0] - backing[1]) >= 0.01 * rms(backing) or rng.random() >= 0.8:
        return backing
    mid = backing[:1]
    side = apply(np.roll(mid, rng.integers(100, 900)), pedalboard.HighpassFilter(250))
    side = side * gain(rng.uniform(-14, -2))
    return np.concatenate([mid + side, mid - side])
