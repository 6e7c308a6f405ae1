"""A small network that guesses the teacher's ratings from a chunk's fine detail in time.

Attacks, decays and reverb are blurred by the shared spectrum's 64 ms window, so this makes its own
of 16 ms. It hears what the teacher does: mono, up to 8 kHz. Each band is heard against its own
average, so a tonal balance cannot give the artist away, and a bad EQ cannot raise a guess.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torchaudio.functional import melscale_fbanks

from songscore_models.graphs.framing import CHUNK_SAMPLES, RATE
from songscore_models.vocabulary import DIMENSIONS

WINDOW, HOP, BINS, BANDS = 512, 256, 128, 48
FRAMES = CHUNK_SAMPLES // HOP - 1

_PHASES = 2 * torch.pi * torch.arange(WINDOW)[:, None] * torch.arange(BINS) / WINDOW
FOURIER = torch.cat([_PHASES.cos(), _PHASES.sin()], dim=1) * torch.hann_window(WINDOW)[:, None]
MEL = melscale_fbanks(WINDOW // 2 + 1, 0, 8000, BANDS, RATE, "slaney", "slaney")[:BINS].repeat(2, 1)


def fine_mel(mid: Tensor) -> Tensor:
    """`[batch, samples]` to `[batch, frames, BANDS]` of power."""
    hops = mid[:, : mid.shape[1] // HOP * HOP].unflatten(1, (-1, HOP))
    mel: Tensor = (torch.cat([hops[:, :-1], hops[:, 1:]], dim=2) @ FOURIER).square() @ MEL
    return mel


def _unit(inputs: int, outputs: int, frames: int, band_stride: int) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, (frames, 3), (2, band_stride), (frames // 2, 1), bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Texture(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            _unit(1, 16, 5, 1), _unit(16, 48, 3, 2), _unit(48, 64, 3, 2), _unit(64, 96, 3, 2)
        )
        self.head = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(3 * 96, 96), nn.GELU(), nn.Linear(96, len(DIMENSIONS))
        )

    def forward(self, mel: Tensor) -> Tensor:
        """From `fine_mel`, to a squeezed score for each dimension."""
        # The exporter drops a constant this small from a sum, and a mix can cancel to nothing.
        floor = (1e-6 * mel.mean(dim=(1, 2), keepdim=True)).clamp(min=1e-9)
        level = torch.log10(mel + floor)
        heard = self.convolutions((level - level.mean(dim=1, keepdim=True))[:, None] / 0.6)
        squeezed: Tensor = 0.08 * self.head(F.avg_pool1d(heard.mean(dim=2), 2).flatten(1))
        return squeezed
