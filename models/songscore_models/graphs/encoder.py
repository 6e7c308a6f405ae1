"""The built-in encoder: musicnn's layers, stereo measurements and the texture network."""

import pyloudnorm
import scipy.signal
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from songscore_models.graphs import measurements, musicnn, texture
from songscore_models.graphs.framing import CHUNK_FRAMES, CONTEXT_FRAMES, HOP, RATE, bin_frequencies
from songscore_models.graphs.measurements import TOKEN_FRAMES
from songscore_models.vocabulary import DIMENSIONS

TOKENS_PER_CHUNK = CHUNK_FRAMES // TOKEN_FRAMES
# A token has each musicnn layer's peaks and means, then the measurements.
LAYER_WIDTHS = (
    *(2 * width for width in musicnn.LAYER_WIDTHS),
    measurements.SPECTRAL_WIDTH + measurements.WAVEFORM_WIDTH,
)
# After the layers come the texture network's guesses.
WIDTHS = (sum(LAYER_WIDTHS), len(DIMENSIONS))
# musicnn's front end hears one frame in this many.
MIX_STRIDE, STEM_STRIDE = 4, 8
SPAN = slice(CONTEXT_FRAMES, CONTEXT_FRAMES + CHUNK_FRAMES)


def _k_weighting() -> Tensor:
    """ITU-R BS.1770's filter, as a gain in power for each bin."""
    filters = (
        pyloudnorm.IIRfilter(4.0, 0.5**0.5, 1500.0, RATE, "high_shelf"),
        pyloudnorm.IIRfilter(0.0, 0.5, 38.0, RATE, "high_pass"),
    )
    shelf, high_pass = (
        scipy.signal.freqz(stage.b, stage.a, bin_frequencies().numpy(), fs=RATE)[1]
        for stage in filters
    )
    return torch.from_numpy(abs(shelf * high_pass) ** 2).float()


K_WEIGHTING = _k_weighting()


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.musicnn = musicnn.Musicnn()
        self.texture = texture.Texture()

    def forward(
        self, spectrum: Tensor, mask: Tensor, waveform: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """One chunk's `features`, `stem_shares` and `tags`. `docs/packs.md` has the shapes."""
        stems = torch.cat([spectrum, _masked(spectrum, mask), _masked(spectrum, 1 - mask)])

        mel = musicnn.mel_of(stems)
        mix_layers = self.musicnn(mel[:1], MIX_STRIDE, CONTEXT_FRAMES)
        layers = torch.cat([mix_layers, self.musicnn(mel[1:], STEM_STRIDE, CONTEXT_FRAMES)])
        pooled = musicnn.pooled(layers.unflatten(2, (TOKENS_PER_CHUNK, -1))).mT

        by_token = stems[:, :, SPAN].unflatten(2, (TOKENS_PER_CHUNK, -1))
        power, means = (by_token[:, 0] + by_token[:, 1]).flatten(0, 1), by_token.mean(dim=3)
        spectral = measurements.spectral(power, means.transpose(1, 2).flatten(0, 1))
        margin = (waveform.shape[2] - CHUNK_FRAMES * HOP) // 2
        span = waveform[..., margin:-margin]
        temporal = measurements.waveform(
            span[0].unflatten(1, (TOKENS_PER_CHUNK, -1)).transpose(0, 1)
        )
        guesses = self.texture(texture.fine_mel(span[:, 0])).expand(TOKENS_PER_CHUNK, -1)
        # Only the mix has a waveform.
        of_the_mix = F.pad(torch.cat([temporal, guesses], dim=1)[None], (0, 0, 0, 0, 0, 2))

        loudness = (means[:, :2] * K_WEIGHTING).sum(dim=(1, 2, 3))
        return (
            torch.cat([pooled, spectral.unflatten(0, (3, -1)), of_the_mix], dim=2)[None],
            (loudness[1:] / (loudness[:1] + 1e-9))[None],
            self.musicnn.tags(mix_layers),
        )


def _masked(spectrum: Tensor, mask: Tensor) -> Tensor:
    return spectrum * torch.cat([mask * mask, mask[:, :1] * mask[:, 1:]], dim=1)
