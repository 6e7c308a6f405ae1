"""The built-in scorer: the paper's model, kept small, with heads for the voice and for faults.

A score is a guess at the teacher's rating, less a penalty for damage, which the teacher hardly
hears. With labels for only a hundred artists no one regressor guesses well, so three vote: the
paper's network, a ridge regression on the pooled features, and the encoder's texture network.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from songscore_models.graphs.encoder import LAYER_WIDTHS, TOKENS_PER_CHUNK, WIDTHS
from songscore_models.graphs.scale import unsqueeze
from songscore_models.paper.higia import Higia, Prediction
from songscore_models.paper.trunk import STEMS, Trunk, mean_over_time
from songscore_models.vocabulary import AUDIO_QUALITY, DIMENSIONS, FAULTS, OVERALL

BINS = (3, 5, 9)
WIDTH, BRANCH_WIDTH, DROPOUT = 32, 128, 0.4
FEATURES, MEASUREMENTS = sum(LAYER_WIDTHS), LAYER_WIDTHS[-1]
# A chunk fades out of the score between these levels under its window, so that the end of a
# fade is not heard as hiss.
FULLY_HEARD_LU, UNHEARD_LU = -12.0, -24.0
# About the scorer's error on unseen artists.
SPREAD = 0.07
VOTES = {"network": 0.36, "ridge": 0.32, "texture": 0.32}

# The penalty starts where a fault's logit nears its threshold, and grows to this at most. One
# that was learned freely took so much from unfamiliar clean music that SRCC fell by 0.1.
PENALTY_PER_LOGIT, LARGEST_PENALTY = 0.025, 0.25
# How much of the penalty each dimension takes.
PENALISED = torch.tensor(
    [{OVERALL: 0.4, AUDIO_QUALITY: 1.0}.get(d, 0) for d in range(len(DIMENSIONS))]
)


class Inputs(NamedTuple):
    # Standardised: `[batch, stems, time, FEATURES]`, and its mean over time.
    tokens: Tensor
    pooled: Tensor
    # `[batch, time]`
    weight: Tensor
    level: Tensor
    # The texture network's squeezed scores.
    texture: Tensor


class Outputs(NamedTuple):
    # The network's own squeezed scores.
    network: Tensor
    prediction: Prediction
    # Logits: for each chunk, and for each named fault and then for damage of any kind.
    voice: Tensor
    faults: Tensor


class Scorer(nn.Module):
    feature_mean: Tensor
    feature_scale: Tensor
    # Its last row is the intercept.
    ridge: Tensor
    # As logits. The last is high, because clean music of a new kind can pass for damaged.
    fault_thresholds: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("feature_mean", torch.zeros(len(STEMS), 1, FEATURES))
        self.register_buffer("feature_scale", torch.ones(len(STEMS), 1, FEATURES))
        self.register_buffer("ridge", torch.zeros(len(STEMS) * FEATURES + 1, len(DIMENSIONS)))
        self.register_buffer("fault_thresholds", torch.tensor([0.0] * len(FAULTS) + [5.5]))

        self.projections = nn.ModuleList(nn.Linear(width, WIDTH) for width in LAYER_WIDTHS)
        self.level = nn.Linear(1, WIDTH)
        self.trunk = Trunk(len(LAYER_WIDTHS), WIDTH, dropout=0)
        self.stereo_branch = nn.Sequential(
            nn.Linear((len(STEMS) + 1) * MEASUREMENTS, 2 * BRANCH_WIDTH),
            nn.GELU(),
            nn.Dropout(DROPOUT),
            nn.Linear(2 * BRANCH_WIDTH, BRANCH_WIDTH),
            nn.GELU(),
        )
        song_width = len(STEMS) * WIDTH + BRANCH_WIDTH
        self.higia = Higia(song_width, len(DIMENSIONS), BINS)
        self.voice = nn.Linear(len(STEMS) * WIDTH, 1)
        self.faults = nn.Linear(song_width + MEASUREMENTS, len(FAULTS) + 1)

    def forward(self, features: Tensor, level: Tensor, share: Tensor) -> tuple[Tensor, ...]:
        """The graph's `low`, `high`, `alpha`, `voice` and `faults`."""
        _, prediction, voice, faults = self.outputs(self.inputs(features, level, share))
        return (*prediction[:3], voice.sigmoid(), faults[:, :-1].sigmoid())

    def inputs(self, features: Tensor, level: Tensor, share: Tensor) -> Inputs:
        heard = ((level - UNHEARD_LU) / (FULLY_HEARD_LU - UNHEARD_LU)).clamp(0, 1)
        weight, level = (
            by_chunk[..., None].expand(-1, -1, TOKENS_PER_CHUNK).flatten(1)
            for by_chunk in (share * heard, level)
        )
        tokens, texture = features.transpose(1, 2).flatten(2, 3).split(WIDTHS, dim=3)
        tokens = ((tokens - self.feature_mean) * self.feature_scale).clamp(-6, 6)
        pooled = mean_over_time(tokens, weight[:, None])
        return Inputs(tokens, pooled, weight, level, mean_over_time(texture[:, 0], weight))

    def outputs(self, inputs: Inputs) -> Outputs:
        tokens, pooled, weight, level, texture = inputs
        # The same features are dropped from every token, or pooling would undo it.
        kept = F.dropout(torch.ones_like(pooled), DROPOUT, self.training)
        parts = (tokens * kept[:, :, None]).split(LAYER_WIDTHS, dim=3)
        layers = torch.stack([p(x) for p, x in zip(self.projections, parts, strict=True)], dim=2)
        frames = self.trunk(layers + self.level(level[:, None, None, :, None] / 10), weight)

        measured = pooled[..., -MEASUREMENTS:]
        variation = mean_over_time(
            (tokens[:, 0, :, -MEASUREMENTS:] - measured[:, :1]).abs(), weight
        )
        stereo = self.stereo_branch(torch.cat([measured.flatten(1), variation], dim=1))
        song = torch.cat([mean_over_time(frames, weight), stereo], dim=1)
        faults = self.faults(torch.cat([song, measured[:, 0]], dim=1))

        guesses = {
            "network": 0.2 * self.higia.regressor(song),
            "ridge": pooled.flatten(1) @ self.ridge[:-1] + self.ridge[-1],
            "texture": texture,
        }
        rating = unsqueeze(torch.stack([VOTES[name] * guesses[name] for name in VOTES]).sum(dim=0))
        prediction = self.higia.around(song, rating - self._penalty(faults), SPREAD)
        voice = self.voice(frames).unflatten(1, (-1, TOKENS_PER_CHUNK)).mean(dim=(2, 3))
        return Outputs(guesses["network"], prediction, voice, faults)

    def _penalty(self, faults: Tensor) -> Tensor:
        # A softplus of the largest excess, all made smooth.
        excess = (
            (faults - self.fault_thresholds).clamp(max=30).mul(2).exp().sum(dim=1, keepdim=True)
        )
        penalty = PENALTY_PER_LOGIT * torch.log(1 + excess) / 2
        return LARGEST_PENALTY * torch.tanh(penalty / LARGEST_PENALTY) * PENALISED
