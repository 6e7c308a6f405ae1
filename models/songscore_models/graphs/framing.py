"""How the engine cuts up audio for the built-in graphs. `pack.toml` repeats these numbers."""

import torch
from torch import Tensor

RATE = 32_000
FFT_SIZE = 2048
BINS = FFT_SIZE // 2 + 1
# 64 frames a second divide a chunk evenly, and are within 3% of musicnn's frame rate.
HOP = 500
CHUNK_FRAMES = 160
CONTEXT_FRAMES = 16
FRAMES = CHUNK_FRAMES + 2 * CONTEXT_FRAMES
CHUNK_SAMPLES = CHUNK_FRAMES * HOP
SAMPLES_WITH_CONTEXT = (FRAMES - 1) * HOP + FFT_SIZE
CHUNKS_PER_WINDOW = 4
WINDOW_S = CHUNKS_PER_WINDOW * CHUNK_SAMPLES / RATE
# The engine brings every chunk to this loudness.
CHUNK_LUFS = -18.0


def bin_frequencies() -> Tensor:
    return torch.linspace(0, RATE / 2, BINS)


def mid_side_stft(stereo: Tensor) -> Tensor:
    """`[2, samples]` to complex `[2, frames, BINS]`, without padding."""
    left, right = stereo
    frames = (torch.stack([left + right, left - right]) / 2).unfold(-1, FFT_SIZE, HOP)
    spectrum: Tensor = torch.fft.rfft(frames * torch.hann_window(FFT_SIZE))
    return spectrum
