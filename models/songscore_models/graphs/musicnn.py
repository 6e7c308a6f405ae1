"""musicnn (Pons and Serra, 2019), and its input as published and from the engine's spectrum."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torchaudio.functional import melscale_fbanks, resample
from torchaudio.transforms import MelSpectrogram

from songscore_models.graphs.framing import BINS, RATE

MEL_BANDS = 96
TAGS = 50
LAYER_WIDTHS = (408, 153, 64, 64, 64)
EPSILON = 1e-3


def published_mel(stereo: Tensor) -> Tensor:
    """`[2, samples]` at our rate to `[frames, MEL_BANDS]`, as the musicnn package makes it."""
    transform = MelSpectrogram(
        16_000, 512, hop_length=256, n_mels=MEL_BANDS, norm="slaney", mel_scale="slaney"
    )
    mel: Tensor = transform(resample(stereo.mean(dim=0), RATE, 16_000)).T
    return mel


def _mel_filters() -> Tensor:
    """Filters that bring our power spectrum close to `published_mel`. They end at 8 kHz."""
    filters: Tensor = melscale_fbanks(BINS, 0, 8000, MEL_BANDS, RATE, "slaney", "slaney")
    # Half the window length blurs a partial by one more of our bins.
    bins = torch.arange(BINS)
    blur = (-0.5 * (bins[:, None] - bins) ** 2).softmax(dim=1)
    # Twice the rate, four times the samples in a window and twice the bins in a band.
    return (blur @ filters / 16)[: BINS // 2]


MEL_FILTERS = _mel_filters()


def mel_of(spectrum: Tensor) -> Tensor:
    """The engine's `[batch, 3, frames, BINS]` to `[batch, frames, MEL_BANDS]`."""
    # musicnn knows only mono. A little of the side keeps a mix that cancels in mono audible.
    bins = len(MEL_FILTERS)
    return (spectrum[:, 0, :, :bins] + 0.05 * spectrum[:, 1, :, :bins]) @ MEL_FILTERS


class FrontEnd(nn.Module):
    """One filter shape, pooled over frequency."""

    def __init__(self, filters: int, frames: int, bands: int) -> None:
        super().__init__()
        self.reach = ((frames - 1) // 2, frames // 2)
        self.conv = nn.Conv2d(1, filters, (frames, bands))
        self.norm = nn.BatchNorm1d(filters, EPSILON)

    def forward(self, mel: Tensor, stride: int, context: int) -> Tensor:
        mel = F.pad(mel, (0, 0, *(frames - context for frames in self.reach)))
        # musicnn pools after its norm. Pooling first is cheaper, and the same if a filter whose
        # norm has a negative scale keeps its minimum.
        sign = self.norm.weight.sign()
        heard = F.conv2d(mel, self.conv.weight * sign[:, None, None, None], stride=(stride, 1))
        peaks = F.max_pool2d(heard, (1, heard.shape[3]))[..., 0]
        bias = self.conv.get_parameter("bias")
        normalised: Tensor = self.norm((peaks * sign[:, None] + bias[:, None]).relu())
        return normalised


class Musicnn(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.input_norm = nn.BatchNorm2d(1, EPSILON)
        self.timbral = nn.ModuleList(FrontEnd(204, 7, bands) for bands in (38, 67))
        self.temporal = nn.ModuleList(FrontEnd(51, frames, 1) for frames in (128, 64, 32))
        self.middle = nn.ModuleList(
            nn.Sequential(
                nn.Conv1d(width, 64, 7, padding=3), nn.ReLU(), nn.BatchNorm1d(64, EPSILON)
            )
            for width in (561, 64, 64)
        )
        self.back = nn.Sequential(
            nn.BatchNorm1d(2 * sum(LAYER_WIDTHS), EPSILON),
            nn.Linear(2 * sum(LAYER_WIDTHS), 200),
            nn.ReLU(),
            nn.BatchNorm1d(200, EPSILON),
            nn.Linear(200, TAGS),
        )

    def forward(self, mel: Tensor, stride: int = 1, context: int = 0) -> Tensor:
        """`[batch, frames, MEL_BANDS]` of power to the layers side by side, `[batch, 753, frames]`.

        The front end is nearly all of the cost. It is run on every `stride`th frame only, and
        not on the `context` frames at each end, which are left out of the result.
        """
        mel = self.input_norm(torch.log10(10_000 * mel + 1)[:, None])
        blocks = (*self.timbral, *self.temporal)
        front = torch.cat([block(mel, stride, context) for block in blocks], dim=1)
        front = F.interpolate(front, scale_factor=stride)
        # ONNX Runtime's WebGPU provider (0.4.0) gets a convolution over these 561 channels
        # wrong, and one over a multiple of four right.
        kernel, bias = (self.middle[0].get_parameter(name) for name in ("0.weight", "0.bias"))
        front_564, kernel_564 = (F.pad(tensor, (0, 0, 0, 3)) for tensor in (front, kernel))
        first = self.middle[0].get_submodule("2")(
            F.conv1d(front_564, kernel_564, bias, padding=3).relu()
        )
        second = self.middle[1](first) + first
        third = self.middle[2](second) + second
        return torch.cat([front, first, second, third], dim=1)

    def tags(self, layers: Tensor) -> Tensor:
        logits: Tensor = self.back(pooled(layers))
        return logits.sigmoid()


def pooled(layers: Tensor) -> Tensor:
    """Each channel's peak and mean over the last axis, side by side in the second."""
    return torch.stack([layers.amax(dim=-1), layers.mean(dim=-1)], dim=2).flatten(1, 2)
