"""What musicnn cannot hear: the top octave, the stereo image, noise floors and transients.

None of these changes with polarity or with the order of the channels. Each function takes a batch
of tokens, and gives a row of measurements for each.
"""

import torch
from torch import Tensor

from songscore_models.graphs.framing import HOP, RATE, bin_frequencies

# What white noise at -69 dBFS leaves in a bin. Dither and a codec's gaps are below it.
FLOOR = 1e-4
TOKEN_FRAMES = 80
BANDS, WIDE_BANDS, MODULATION_BANDS = 48, 16, 6
HUM_BINS = slice(2, 26)
SPECTRAL_WIDTH = 4 * BANDS + 3 * WIDE_BANDS + 24 + 4 * MODULATION_BANDS + 4
WAVEFORM_WIDTH = 12


def _triangles(points: Tensor, low: float, high: float, count: int) -> Tensor:
    """`[points, count]`: overlapping bands from `low` to `high`, each of which takes a mean."""
    edges = torch.linspace(low, high, count + 2)
    weights = (1 - (points[:, None] - edges[1:-1]).abs() / (edges[1] - edges[0])).clamp(min=0)
    return weights / weights.sum(dim=0)


def band_means(count: int) -> Tensor:
    # They stop at 15 kHz, under the edge of any resampler's filter.
    warped = torch.log(torch.cat([torch.tensor([15.0, 15_000.0]), bin_frequencies()]) + 130)
    return _triangles(warped[2:], warped[0].item(), warped[1].item(), count)


def _modulation_basis() -> tuple[Tensor, Tensor]:
    cycles = torch.arange(1, TOKEN_FRAMES // 2)
    phase = 2 * torch.pi * torch.arange(TOKEN_FRAMES)[:, None] * cycles / TOKEN_FRAMES
    basis = torch.cat([phase.cos(), phase.sin()], dim=1) / TOKEN_FRAMES
    rates = torch.log(torch.cat([cycles, cycles]) * RATE / HOP / TOKEN_FRAMES + 1)
    return basis, _triangles(rates, 0.3, 3.7, MODULATION_BANDS)


def _semitone_grid() -> Tensor:
    """`[bins, 3]`: the cosine and sine of each bin's place between two semitones, and a count."""
    hertz = bin_frequencies().clamp(min=1)
    phase = 2 * torch.pi * 12 * torch.log2(hertz / 440)
    resolved = (hertz > 550) & (hertz < 2500)
    return (
        torch.stack([phase.cos(), phase.sin(), torch.ones_like(phase)], dim=1) * resolved[:, None]
    )


BAND_MEANS, WIDE_BAND_MEANS = band_means(BANDS), band_means(WIDE_BANDS)
# Which of the spectral measurements are levels and not ratios, and where in the spectrum they are.
LEVELS = torch.cat([torch.arange(BANDS), 4 * BANDS + 3 * WIDE_BANDS + torch.arange(24)])
LEVELS_HZ = torch.cat([bin_frequencies() @ BAND_MEANS, bin_frequencies()[HUM_BINS]])
MODULATION_BASIS, MODULATION_MEANS = _modulation_basis()
SEMITONE_GRID = _semitone_grid()


def log_power(power: Tensor) -> Tensor:
    return torch.log(power + FLOOR)


def _lowest(power: Tensor, frames: int) -> Tensor:
    """`[tokens, frames, bands]` to each band's quietest run of `frames`."""
    return log_power(power.unflatten(1, (-1, frames)).mean(dim=2).amin(dim=1))


def spectral(power: Tensor, means: Tensor) -> Tensor:
    """`power` is `[tokens, TOKEN_FRAMES, BINS]`, and the spectrum's `means` `[tokens, 3, BINS]`."""
    bands = power @ BAND_MEANS
    level, balance = log_power(bands), log_power(bands.mean(dim=1))
    steadiness = level.mean(dim=1) - balance
    floor = _lowest(bands, 4) - balance
    flux = (level[:, 1:] - level[:, :-1]).abs().mean(dim=1)

    mid, side, in_phase = (means @ WIDE_BAND_MEANS).unbind(dim=1)
    width = log_power(side + 1e-3 * mid) - log_power(mid + 1e-3 * side)
    lean = 2 * in_phase.abs() / (mid + side + FLOOR)
    # The frames overlap so much that one in four is enough here.
    some = power[:, ::4]
    noisiness = (log_power(some) @ WIDE_BAND_MEANS - log_power(some @ WIDE_BAND_MEANS)).mean(dim=1)

    envelopes = level.unflatten(2, (4, -1)).mean(dim=3).mT
    modulation = log_power((envelopes @ MODULATION_BASIS).square() @ MODULATION_MEANS).flatten(1)

    grid = power @ SEMITONE_GRID
    tuning = grid[..., :2].sum(dim=1) / (grid[..., 2:].sum(dim=1) + 1)
    sharpness = (grid[..., :2].square().sum(dim=2) + 1e-8).sqrt().sum(dim=1, keepdim=True)
    sharpness = sharpness / (grid[..., 2:].sum(dim=1) + 1)
    pitch = [tuning, tuning.square().sum(dim=1, keepdim=True), sharpness]

    hum = _lowest(power[..., HUM_BINS], 8)
    return torch.cat(
        [balance, steadiness, floor, flux, width, lean, noisiness, hum, modulation, *pitch], dim=1
    )


def waveform(mid_side: Tensor) -> Tensor:
    """From `[tokens, 2, TOKEN_FRAMES * HOP]`: what clipping, limiting, clicks and dropouts move."""
    # The magnitude of whichever channel is further from zero.
    size = mid_side.abs().sum(dim=1) + 1e-4
    peak, power = size.amax(dim=1), size.square().mean(dim=1)
    relative = size / peak[:, None]
    frame_peaks = relative.unflatten(1, (-1, HOP)).amax(dim=2)
    blinks = size.square().unflatten(1, (-1, HOP // 5)).mean(dim=2).log()
    steps = (blinks[:, 1:] - blinks[:, :-1]).abs()
    bend = (mid_side[..., 2:] - 2 * mid_side[..., 1:-1] + mid_side[..., :-2]).square().sum(dim=1)
    bend = bend + 1e-7
    ratios = [
        peak.square() / power,
        size.square().square().mean(dim=1) / power.square(),
        (4 * relative - 3).relu().mean(dim=1) + 1e-5,
        (12 * relative - 11).relu().mean(dim=1) + 1e-5,
        frame_peaks.mean(dim=1),
        frame_peaks.square().square().square().mean(dim=1),
        power,
        bend.amax(dim=1) / bend.mean(dim=1),
        bend.square().mean(dim=1) / bend.mean(dim=1).square(),
    ]
    others = [blinks.amin(dim=1) - blinks.mean(dim=1), steps.amax(dim=1), steps.mean(dim=1)]
    return torch.cat([torch.stack(ratios, dim=1).log(), torch.stack(others, dim=1)], dim=1)
