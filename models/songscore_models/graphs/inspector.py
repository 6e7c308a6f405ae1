"""A small network that hears damage in the mix's measurements.

It needs neither the separator nor musicnn, so it can learn from many more damaged copies than the
rest of the scorer does.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from songscore_models.data.damage import NAMED, UNNAMED
from songscore_models.graphs import measurements, symptoms
from songscore_models.graphs.encoder import SYMPTOM_WIDTH
from songscore_models.paper.trunk import mean_over_time
from songscore_models.vocabulary import BOOSTS

MEASURED = measurements.SPECTRAL_WIDTH + SYMPTOM_WIDTH
KINDS = (*NAMED, *UNNAMED)
# The penalty for mild damage of which there is no doubt.
CERTAIN = 1.5
# What a fault costs as it nears its threshold, so that the score and the finding agree.
NAMED_FAULT = 0.45

# The measurements that are levels, which an EQ adds its curve to, and their frequencies.
LEVELS = torch.cat(
    [
        measurements.LEVELS,
        MEASURED - 3 * len(symptoms.MAINS_HZ) + torch.arange(len(symptoms.MAINS_HZ)),
    ]
)
LEVELS_HZ = torch.cat([measurements.LEVELS_HZ, symptoms.MAINS_HZ])
IS_LEVEL = F.one_hot(LEVELS, MEASURED).sum(dim=0).float()


def summary(measured: Tensor, weight: Tensor) -> Tensor:
    """`[batch, time, MEASURED]` to each measurement's mean, and then its mean deviation."""
    measured = measured - IS_LEVEL * measured[..., : measurements.BANDS].mean(dim=2, keepdim=True)
    mean = mean_over_time(measured, weight)
    return torch.cat([mean, mean_over_time((measured - mean[:, None]).abs(), weight)], dim=1)


class Inspector(nn.Module):
    mean: Tensor
    scale: Tensor
    # For each of `BOOSTS`, the weights that best measure it. The last row is the intercept.
    boost_gauges: Tensor
    # From which strength each of `NAMED` is present.
    thresholds: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(2 * MEASURED))
        self.register_buffer("scale", torch.ones(2 * MEASURED))
        self.register_buffer("boost_gauges", torch.zeros(MEASURED + 1, len(BOOSTS)))
        self.register_buffer("thresholds", torch.zeros(len(NAMED)))
        self.network = nn.Sequential(
            nn.Linear(2 * MEASURED, 256),
            nn.GELU(),
            nn.Dropout(0.1),
            nn.Linear(256, 128),
            nn.GELU(),
            nn.Linear(128, len(KINDS) + 2),
        )
        # Where each piece of evidence starts to cost, and the logit of how steeply.
        self.knees = nn.Parameter(torch.zeros(len(KINDS) + 1 + len(BOOSTS)))
        self.slopes = nn.Parameter(torch.full_like(self.knees, -2))

    def standardised(self, summaries: Tensor) -> Tensor:
        """Damage can move a measurement by hundreds of deviations, so the far ones are squeezed."""
        deviations = (summaries - self.mean) * self.scale
        return deviations / (1 + deviations.square() / 25).sqrt().sqrt()

    def forward(self, summaries: Tensor) -> Tensor:
        """The evidence: a logit for each of `KINDS`, one for any damage, each boost's gauge on
        about the same scale, and last the severity that the damage would have."""
        heard = self.standardised(summaries)
        logits, severity = self.network(heard).split(len(KINDS) + 1, dim=1)
        gauges = heard[:, :MEASURED] @ self.boost_gauges[:-1] + self.boost_gauges[-1]
        return torch.cat([logits, gauges, severity], dim=1)

    def penalty(self, evidence: Tensor) -> Tensor:
        """What `audio_quality` loses, in standard deviations of clean songs."""
        costs = F.softplus(2 * (evidence[:, :-1] - self.knees)) * self.slopes.sigmoid() / 2
        sure = costs[:, len(BOOSTS) : -len(BOOSTS)].sum(dim=1)
        # Once damage is certain its logits mean little, and the severity decides the cost.
        severity = 1 + F.softplus(8 * evidence[:, -1] - 2) / 2.5
        found = torch.sigmoid(2.5 * (named(evidence) - self.thresholds) + 3.5).amax(dim=1)
        graded = costs.sum(dim=1) - sure + CERTAIN * torch.tanh(sure / CERTAIN)
        return graded * severity + NAMED_FAULT * found


def named(evidence: Tensor) -> Tensor:
    """The strength of each of `NAMED`. For a boost, two opinions are better than either."""
    gauges = evidence[:, len(KINDS) + 1 : -1]
    boosts = (evidence[:, : len(BOOSTS)] + gauges) / 2
    return torch.cat([boosts, evidence[:, len(BOOSTS) : len(NAMED)]], dim=1)
