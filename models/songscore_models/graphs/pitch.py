"""Measurements of the separated voice's pitch: how clear, how steady and how well tuned it is."""

import torch
from torch import Tensor

from songscore_models.graphs.framing import FFT_SIZE, RATE, bin_frequencies

STEPS_PER_SEMITONE, HARMONICS, HEARD_BINS = 6, 12, 256
# From E2 to C6, around A4.
SEMITONES = torch.arange(-29 * STEPS_PER_SEMITONE, 15 * STEPS_PER_SEMITONE) / STEPS_PER_SEMITONE
LAGS = (1, 2, 4, 6, 11, 22)
# The first two are a point inside the unit circle, whose angle is the usual place between notes.
WIDTH = 2 + 2 * len(LAGS) + 5


def _combs() -> Tensor:
    """`[bins, pitches]`: each has a tooth on every harmonic, and sums to zero."""
    hertz = bin_frequencies()[:HEARD_BINS, None]
    fundamental = 440 * 2 ** (SEMITONES / 12)
    harmonic = (hertz / fundamental).round().clamp(min=1)
    teeth = (-0.5 * ((hertz - harmonic * fundamental) / (RATE / FFT_SIZE)) ** 2).exp()
    reach = (hertz > fundamental / 4) * (harmonic <= HARMONICS) / harmonic.sqrt()
    combs = reach * (teeth - (teeth * reach).sum(dim=0) / reach.sum(dim=0))
    normalised: Tensor = combs / combs.norm(dim=0)
    return normalised


COMBS = _combs()
BETWEEN_NOTES = torch.stack(
    [(2 * torch.pi * SEMITONES).cos(), (2 * torch.pi * SEMITONES).sin()], dim=1
)
NEARBY = (-0.5 * ((SEMITONES[:, None] - SEMITONES) / 0.7) ** 2).exp()


def of_tokens(power: Tensor) -> Tensor:
    """From `[tokens, frames, BINS]`."""
    magnitude = (power[..., :HEARD_BINS] + 1e-6).sqrt()
    compressed, energy = magnitude.sqrt(), magnitude.sum(dim=2, keepdim=True)
    salience = compressed @ COMBS / energy.sqrt()
    pitch, clarity = (200 * salience).softmax(dim=2), salience.amax(dim=2, keepdim=True).relu()
    # Frames count by how surely they are sung.
    weight = clarity * energy / (energy + 150)

    def mean(values: Tensor, weights: Tensor = weight) -> Tensor:
        return (values * weights).sum(dim=1) / (weights.sum(dim=1) + 0.1)

    place, nearby = pitch @ BETWEEN_NOTES, pitch @ NEARBY
    steadiness = [
        mean(
            (now[:, lag:] * then[:, :-lag]).sum(dim=2, keepdim=True),
            weight[:, lag:] + weight[:, :-lag],
        )
        for lag in LAGS
        for now, then in ((place, place), (pitch, nearby))
    ]
    octaves, tuning = pitch @ (SEMITONES[:, None] / 12), mean(place)
    spread = mean((octaves - mean(octaves)[:, None]).abs())
    others = [tuning.square().sum(dim=1, keepdim=True), mean(clarity), weight.mean(dim=1)]
    return torch.cat([tuning, *steadiness, *others, mean(octaves), spread], dim=1)
