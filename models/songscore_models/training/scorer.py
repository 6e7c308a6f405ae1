"""Trains the scorer: toward the teacher on clean audio, and to rank damaged copies below it."""

import logging

import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from scipy.stats import spearmanr
from torch import Tensor

from songscore_models import export
from songscore_models.data.damage import OF_SINGING
from songscore_models.folders import WEIGHTS, WORK
from songscore_models.graphs.scale import squeeze
from songscore_models.graphs.scorer import FEATURES, Inputs, Outputs, Scorer
from songscore_models.training import examples, features, ridge
from songscore_models.training.features import Table, batches, select, sources
from songscore_models.training.thresholds import rarely_reached
from songscore_models.vocabulary import (
    AUDIO_QUALITY,
    BOOSTS,
    DIMENSIONS,
    OF_THE_BALANCE,
    OVERALL,
    SINGING,
)

log = logging.getLogger(__name__)

EPOCHS, FAMILIES_PER_BATCH = 10, 32
PEAK_LEARNING_RATE, WEIGHT_DECAY = 1.5e-3, 0.1
LOSS_WEIGHTS = {"scores": 10, "drops": 1.5, "bins": 0.02, "voice": 0.3, "balance": 0.3}
# For each group of damage: the dimensions that it lowers before any penalty, by how much at a
# severity of a half, and how much that counts against a rating.
DROPS = (
    (examples.KINDS[: -len(OF_SINGING)], [OVERALL, AUDIO_QUALITY], 0.015, 0.1),
    (BOOSTS, [OVERALL, AUDIO_QUALITY], 0.008, 2.0),
    (OF_THE_BALANCE, [OVERALL, AUDIO_QUALITY], 0.015, 0.5),
    (OF_SINGING, [SINGING], 0.06, 3.0),
)
# A clean window's penalty is added to its target, up to this much, so that its score is right.
LARGEST_ALLOWANCE = 0.05
FALSE_ALARMS = 0.006


def table() -> Table:
    pack = WORK / "pack-in-training"
    export.write_trained_pack(pack, scorer=None)
    return features.table(pack, examples.from_rating)


def train() -> None:
    torch.manual_seed(0)
    state = fit(Scorer(), table()).state_dict()
    own = {name: weights for name, weights in state.items() if not name.startswith("inspector.")}
    save_file(own, WEIGHTS / "scorer.safetensors")


def fit(model: Scorer, table: Table) -> Scorer:
    export.trained(model.inspector)
    training = select(table, table["is_training"])
    _standardise(model, training)
    training |= _aims(model, training)
    model.ridge.copy_(ridge.fitted(training))
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    for epoch in range(EPOCHS):
        epoch_rows = list(batches(training, FAMILIES_PER_BATCH))
        for number, rows in enumerate(epoch_rows):
            progress = (epoch + number / len(epoch_rows)) / EPOCHS
            optimizer.param_groups[0]["lr"] = PEAK_LEARNING_RATE * min(progress * 20, 1 - progress)
            losses = _losses(model, select(training, rows))
            optimizer.zero_grad()
            torch.autograd.backward([LOSS_WEIGHTS[name] * loss for name, loss in losses.items()])
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
        log.info("epoch %d of %d", epoch + 1, EPOCHS)
    model.eval().requires_grad_(False)
    mixes = select(table, table["is_rated_music"] & table["is_produced"])
    model.balance_thresholds.copy_(
        rarely_reached(_outputs(model, mixes).balance, mixes, FALSE_ALARMS)
    )
    _log_agreement(model, select(table, ~table["is_training"] & table["is_rated_music"]))
    return model


def _inputs(model: Scorer, batch: Table) -> Inputs:
    return model.inputs(batch["features"].float(), batch["level"], batch["share"])


def _outputs(model: Scorer, batch: Table) -> Outputs:
    return model.outputs(_inputs(model, batch))


def _standardise(model: Scorer, table: Table) -> None:
    tokens = table["features"][::4][table["share"][::4] > 0][..., :FEATURES].flatten(0, 1).float()
    model.feature_mean.copy_(tokens.mean(dim=0))
    model.feature_scale.copy_(1 / (tokens.std(dim=0) + 0.01))


def _aims(model: Scorer, table: Table) -> Table:
    """What both regressors learn from, with a column for each dimension."""
    pooled, penalties = [], []
    for rows in torch.arange(len(table["damage"])).split(256):
        inputs = _inputs(model, select(table, rows))
        pooled.append(inputs.pooled)
        penalties.append(model.penalty(inputs))
    target = squeeze(table["scores"] + torch.cat(penalties).clamp(max=LARGEST_ALLOWANCE))

    # Bare voices and test signals need only be about right.
    importance = torch.where(table["is_rated_music"], 1, 0.3)[:, None].repeat(1, len(DIMENSIONS))
    importance[:, SINGING] = 1
    drop, firmness = torch.zeros_like(target), torch.zeros_like(target)
    for kinds, dimensions, size, weight in DROPS:
        rows = _has(table, kinds).nonzero()
        drop[rows, dimensions] = size * (0.5 + table["severity"][rows])
        firmness[rows, dimensions] = weight
    aims = {"target": target, "importance": importance, "drop": drop, "firmness": firmness}
    return aims | {"pooled": torch.cat(pooled)}


def _has(table: Table, kinds: tuple[str, ...]) -> Tensor:
    return torch.isin(table["damage"], torch.tensor([examples.KINDS.index(k) for k in kinds]))


def _mean(losses: Tensor) -> Tensor:
    return losses.sum() / max(len(losses), 1)


def _losses(model: Scorer, batch: Table) -> dict[str, Tensor]:
    network, prediction, voice, balance = _outputs(model, batch)
    rated, scores, source = ~batch["scores"].isnan(), batch["scores"], sources(batch)
    errors = F.smooth_l1_loss(network[rated], batch["target"][rated], reduction="none", beta=0.05)
    shortfall, ranked = (batch["drop"] - (network[source] - network)).relu(), batch["firmness"] > 0

    known = ~batch["voice"].isnan()
    chunks = F.binary_cross_entropy_with_logits(
        voice[known], batch["voice"][known], reduction="none"
    )
    # Of a sung window we know only that about half of it, at least, has a voice.
    windows = F.softplus(-voice[batch["sung"]].topk(2).values).flatten()
    moved = torch.stack([_has(batch, (kind,)) for kind in OF_THE_BALANCE], dim=1).float()

    return {
        "scores": _mean(errors * batch["importance"][rated]),
        "drops": ((shortfall * ranked).sum(dim=0) / ranked.sum(dim=0).clamp(min=1)).sum(),
        "bins": _mean(model.higia.rule.cross_entropy(prediction.logits[rated], scores[rated]))
        * model.with_higia,
        "voice": _mean(torch.cat([chunks, windows])),
        "balance": F.binary_cross_entropy_with_logits(balance, moved, pos_weight=torch.tensor(2)),
    }


def _log_agreement(model: Scorer, music: Table) -> None:
    value = _outputs(model, music).prediction.value
    for d, dimension in enumerate(DIMENSIONS):
        if not dimension.needs_voice:
            srcc = spearmanr(value[:, d], music["scores"][:, d]).statistic
            log.info("validation SRCC of %s: %.3f", dimension.name, srcc)
