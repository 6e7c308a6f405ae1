"""Measurements of the mix alone, each of which some kind of damage moves.

Like those of `measurements.py`, they ignore polarity and the order of the channels.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from songscore_models.graphs.framing import BINS, CHUNK_SAMPLES, RATE, bin_frequencies
from songscore_models.graphs.measurements import (
    BAND_MEANS,
    BANDS,
    WIDE_BAND_MEANS,
    WIDE_BANDS,
    band_means,
    log_power,
)

MAINS_HZ = torch.tensor([50.0, 100, 150, 200, 250, 350, 60, 120, 180, 240, 300, 420])
# Every frequency in `MAINS_HZ` goes round a whole number of times in this many samples.
MAINS_HOP = RATE // 10
REGIONS, QUEFRENCIES, QUEFRENCY_GROUPS = 8, 256, 8
WIDTH = 4 * BANDS + 7 * WIDE_BANDS + QUEFRENCY_GROUPS + 3 * REGIONS + 3 * len(MAINS_HZ) + 10

REGION_MEANS = band_means(REGIONS)
# From a value for each band back to one for each bin.
BETWEEN_BANDS = F.normalize((BAND_MEANS / BAND_MEANS.amax(dim=0)).T + 1e-9, p=1, dim=0)


def _waves(samples: int, cycles_per_sample: Tensor) -> Tensor:
    """`[samples, 2 * frequencies]`: cosines and then sines, under a Hann window."""
    phase = 2 * torch.pi * torch.arange(samples).double()[:, None] * cycles_per_sample.double()
    window = torch.hann_window(samples + 2, periodic=False)[1:-1, None] * 2 / samples
    return torch.cat([phase.cos(), phase.sin()], dim=1).float() * window


MAINS_WAVES = _waves(2 * MAINS_HOP, MAINS_HZ / RATE)
# Each mains frequency itself, and then its neighbours from 0.8 to 2.8 Hz away.
NEAR_MAINS_HZ = 0.4 * torch.tensor([0, *range(2, 8), *range(-7, -1)])
NEAR_MAINS_WAVES = _waves(CHUNK_SAMPLES // MAINS_HOP - 1, NEAR_MAINS_HZ * MAINS_HOP / RATE)
RIPPLE_BINS = int((bin_frequencies() < 5000).sum())
RIPPLE_WAVES = _waves(RIPPLE_BINS, (torch.arange(QUEFRENCIES) + 8) / (BINS - 1) / 1.2)[
    :, :QUEFRENCIES
]


def of_tokens(mid: Tensor, side: Tensor, waveform: Tensor) -> Tensor:
    """From one chunk's `[tokens, frames, BINS]` of power and `[tokens, 2, samples]`."""
    power = mid + side
    bands = power @ BAND_MEANS
    cells = log_power(power[:, ::2])
    envelope = cells @ BAND_MEANS
    side_cells = log_power(side[:, ::4] + 1e-3 * mid[:, ::4])
    # Notes move a band's power far more than they move these, so these show an EQ more clearly.
    tone = [
        envelope.mean(dim=1),
        side_cells.mean(dim=1) @ BAND_MEANS,
        envelope.amax(dim=1),
        log_power((bands[:, 2:] - bands[:, :-2]).relu().mean(dim=1)),
    ]
    balance = log_power(bands.mean(dim=1))
    return torch.cat(
        [
            *(level - balance for level in tone),
            *_fine_structure(cells - envelope @ BETWEEN_BANDS),
            *_movement(log_power(power @ WIDE_BAND_MEANS)),
            *_dynamics(waveform),
            _mains(waveform[:, 0].flatten()).expand(len(mid), -1),
        ],
        dim=1,
    )


def _fine_structure(detail: Tensor) -> list[Tensor]:
    """Whistles and combs stand still in the spectrum, and partials under wow or a phaser do not."""
    standing = detail.mean(dim=1).clamp(-8, 8)
    combs = (standing[:, :RIPPLE_BINS] @ RIPPLE_WAVES).abs().unflatten(1, (QUEFRENCY_GROUPS, -1))
    spread = detail.square() @ REGION_MEANS + 0.1

    def likeness(lag: int) -> Tensor:
        shared = (detail[:, lag:] * detail[:, :-lag]) @ REGION_MEANS
        return 2 * shared / (spread[:, lag:] + spread[:, :-lag])

    soon = likeness(2)
    return [
        ((3 * standing).exp() @ WIDE_BAND_MEANS).log(),
        (standing.square() @ WIDE_BAND_MEANS + 1e-3).log(),
        (combs.amax(dim=2) + 1e-3).log(),
        soon.mean(dim=1),
        soon.amax(dim=1),
        likeness(8).mean(dim=1),
    ]


def _movement(level: Tensor) -> list[Tensor]:
    """How fast each band rises and falls, and how far it does so with the rest."""
    changes = [level[:, lag:] - level[:, :-lag] for lag in (2, 8)]
    speeds = [
        ((sign * change).relu().square().mean(dim=1) + 1e-3).log()
        for change in changes
        for sign in (1, -1)
    ]
    own, common = changes[0], changes[0].mean(dim=2, keepdim=True)
    together = 2 * (own * common).mean(dim=1) / ((own * own + common * common).mean(dim=1) + 1e-3)
    return [*speeds, together]


def _dynamics(waveform: Tensor) -> list[Tensor]:
    """How uneven the power and the peaks are, over spans from 2 ms to 250 ms."""
    size = waveform.abs().sum(dim=1).unflatten(1, (-1, 64))
    unevenness = []
    for pooling, values in (
        (F.avg_pool1d, size.square().mean(dim=2)),
        (F.max_pool1d, size.amax(dim=2)),
    ):
        for span in (1, 5, 25, 62, 125):
            pooled = pooling(values[:, None], span)[:, 0] + 1e-7
            unevenness.append(pooled.mean(dim=1).log() - pooled.log().mean(dim=1))
    return [(torch.stack(unevenness, dim=1).relu() + 1e-4).log()]


def _mains(mid: Tensor) -> Tensor:
    """How far each mains frequency stands out, at a resolution that tells it from any note."""
    hops = mid.unflatten(0, (-1, MAINS_HOP))
    cosine, sine = (
        (torch.cat([hops[:-1], hops[1:]], dim=1) @ MAINS_WAVES).T @ NEAR_MAINS_WAVES
    ).chunk(2)
    (cc, cs), (sc, ss) = cosine.chunk(2, dim=1), sine.chunk(2, dim=1)
    power = ((cc - ss).square() + (cs + sc).square()).clamp(min=1e-9)
    level, near = power[:, 0].log(), power[:, 1:]
    return torch.cat([level, level - near.log().mean(dim=1), level - near.amax(dim=1).log()])[None]
