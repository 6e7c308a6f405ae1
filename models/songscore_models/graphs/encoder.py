"""The built-in encoder: musicnn's layers, measurements in stereo and the texture network."""

import pyloudnorm
import scipy.signal
import torch
from torch import Tensor, nn

from songscore_models.graphs import measurements, musicnn, pitch, symptoms, texture
from songscore_models.graphs.framing import CHUNK_FRAMES, CONTEXT_FRAMES, HOP, RATE, bin_frequencies
from songscore_models.graphs.measurements import TOKEN_FRAMES
from songscore_models.paper.trunk import STEMS
from songscore_models.vocabulary import DIMENSIONS

TOKENS_PER_CHUNK = CHUNK_FRAMES // TOKEN_FRAMES
# For each stem a token has each musicnn layer's peaks and means, then the spectral measurements.
LAYER_WIDTHS = (*(2 * width for width in musicnn.LAYER_WIDTHS), measurements.SPECTRAL_WIDTH)
# After the stems come the mix's symptoms, the voice's pitch and level, and the texture's guesses.
STEM_WIDTH, SYMPTOM_WIDTH = sum(LAYER_WIDTHS), measurements.WAVEFORM_WIDTH + symptoms.WIDTH
VOICE_WIDTH = pitch.WIDTH + 3
WIDTHS = (len(STEMS) * STEM_WIDTH, SYMPTOM_WIDTH, VOICE_WIDTH, len(DIMENSIONS))
# musicnn's front end hears one frame in this many.
MIX_STRIDE, STEM_STRIDE = 4, 8
# The texture network is the best of the regressors, and the mean of two is better than one.
TEXTURES = 2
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
        self.textures = nn.ModuleList(texture.Texture() for _ in range(TEXTURES))

    def forward(self, spectrum: Tensor, mask: Tensor, waveform: Tensor) -> tuple[Tensor, Tensor]:
        """One chunk's `features` and `tags`. `docs/packs.md` has the shapes."""
        stems = torch.cat([spectrum, _masked(spectrum, mask), _masked(spectrum, 1 - mask)])

        mel = musicnn.mel_of(stems)
        mix_layers = self.musicnn(mel[:1], MIX_STRIDE, CONTEXT_FRAMES)
        layers = torch.cat([mix_layers, self.musicnn(mel[1:], STEM_STRIDE, CONTEXT_FRAMES)])
        pooled = musicnn.pooled(layers.unflatten(2, (TOKENS_PER_CHUNK, -1))).mT

        by_token, span = _by_token(stems), _span(waveform)
        of_stems = torch.cat([pooled, _spectral(by_token)], dim=2).transpose(0, 1).flatten(1)
        loudness = (by_token[:, :2].mean(dim=3) * K_WEIGHTING).sum(dim=(1, 3)).T + 1e-4
        shares = torch.cat([loudness[:, 1:], loudness[:, 1:].sum(dim=1, keepdim=True)], dim=1)
        fine_mel = texture.fine_mel(span[:, 0])
        guesses = [network(fine_mel) for network in self.textures]
        features = [
            of_stems,
            _symptoms(by_token[0], span),
            pitch.of_tokens(by_token[1, 0] + by_token[1, 1]),
            (shares / loudness[:, :1] + 1e-3).log(),
            (torch.stack(guesses).sum(dim=0) / TEXTURES).expand(TOKENS_PER_CHUNK, -1),
        ]
        return torch.cat(features, dim=1)[None], self.musicnn.tags(mix_layers)


def of_the_mix(spectrum: Tensor, waveform: Tensor) -> Tensor:
    """The mix's spectral measurements and its symptoms, which need no separator."""
    by_token = _by_token(spectrum)
    return torch.cat([_spectral(by_token)[0], _symptoms(by_token[0], _span(waveform))], dim=1)


def _by_token(stems: Tensor) -> Tensor:
    """`[stems, 3, tokens, TOKEN_FRAMES, BINS]`, without the context."""
    return torch.unflatten(stems[:, :, SPAN], 2, (TOKENS_PER_CHUNK, -1))


def _span(waveform: Tensor) -> Tensor:
    margin = (waveform.shape[2] - CHUNK_FRAMES * HOP) // 2
    return waveform[..., margin:-margin]


def _spectral(by_token: Tensor) -> Tensor:
    power, means = (by_token[:, 0] + by_token[:, 1]).flatten(0, 1), by_token.mean(dim=3)
    measured = measurements.spectral(power, means.transpose(1, 2).flatten(0, 1))
    return measured.view(len(by_token), TOKENS_PER_CHUNK, -1)


def _symptoms(mix: Tensor, span: Tensor) -> Tensor:
    waveform = span[0].unflatten(1, (TOKENS_PER_CHUNK, -1)).transpose(0, 1)
    return torch.cat(
        [measurements.waveform(waveform), symptoms.of_tokens(mix[0], mix[1], waveform)], dim=1
    )


def _masked(spectrum: Tensor, mask: Tensor) -> Tensor:
    return spectrum * torch.cat([mask * mask, mask[:, :1] * mask[:, 1:]], dim=1)
