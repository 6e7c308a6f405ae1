"""Fits the scorer's ridge regression: to the ratings, and to how damage should move them."""

import torch
import torch.nn.functional as F
from torch import Tensor

from songscore_models.graphs.encoder import STEM_WIDTH, SYMPTOM_WIDTH, VOICE_WIDTH
from songscore_models.training.features import Table, sources
from songscore_models.vocabulary import SINGING

PENALTY = 2500
WIDTHS = torch.tensor([STEM_WIDTH, STEM_WIDTH, STEM_WIDTH, SYMPTOM_WIDTH, VOICE_WIDTH + 1, 1])
# How freely each part is used: the mix, the vocal, the backing, the symptoms, the pitch, and the
# intercept, which goes all but unpenalised.
OF_MUSIC, OF_SINGING = [1.4, 0.7, 0.7, 1.4, 1.5, 100], [0.5, 1.4, 0.3, 0.5, 15, 100]


def fitted(table: Table) -> Tensor:
    """`[POOLED + 1, dimensions]`, from `pooled`, `target`, `importance`, `drop` and `firmness`."""
    pooled = F.pad(table["pooled"], (0, 1), value=1)
    moves, columns = pooled - pooled[sources(table)], []
    for dimension, target in enumerate(table["target"].T):
        prior = torch.tensor(OF_SINGING if dimension == SINGING else OF_MUSIC)
        prior = prior.repeat_interleave(WIDTHS)
        importance, firmness = table["importance"][:, dimension], table["firmness"][:, dimension]
        rated, ranked = ~target.isnan(), firmness > 0
        weight = torch.cat([importance[rated], firmness[ranked]]).sqrt()
        rows = torch.cat([pooled[rated], moves[ranked]]) * weight[:, None] * prior
        wanted = torch.cat([target[rated], -table["drop"][ranked, dimension]]) * weight
        system = (rows.T @ rows).double() + PENALTY * torch.eye(len(prior))
        columns.append(prior * torch.linalg.solve(system, (wanted @ rows).double()).float())
    return torch.stack(columns, dim=1)
