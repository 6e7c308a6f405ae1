"""Where a fault's strength starts to count as a finding."""

import torch
from torch import Tensor

from songscore_models.training.features import Table

# So few songs could give a wild threshold, so none is under this logit.
LOWEST = -1.5


def rarely_reached(strengths: Tensor, table: Table, share: float) -> Tensor:
    """For each column, what only `share` of the released mixes reach in half of their windows."""
    clean = table["is_rated_music"] & table["is_produced"]
    songs = [clean & (table["recording"] == song) for song in table["recording"][clean].unique()]
    medians = torch.stack([strengths[song].quantile(0.5, dim=0) for song in songs])
    return medians.quantile(1 - share, dim=0).clamp(min=LOWEST)
