"""Trains the scorer: toward the teacher on clean audio, and to tell damaged copies from it."""

import logging
from collections.abc import Iterator

import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from scipy.stats import spearmanr
from torch import Tensor

from songscore_models.folders import WEIGHTS
from songscore_models.graphs.scale import squeeze
from songscore_models.graphs.scorer import FEATURES, Inputs, Scorer
from songscore_models.training.features import UNDAMAGED, UNNAMED_DAMAGE, Table
from songscore_models.vocabulary import ARRANGEMENT, AUDIO_QUALITY, DIMENSIONS, OVERALL, SINGING

log = logging.getLogger(__name__)

EPOCHS, FAMILIES_PER_BATCH = 10, 32
PEAK_LEARNING_RATE, WEIGHT_DECAY = 1.5e-3, 0.1
RIDGE_PENALTY = 2000
LOSS_WEIGHTS = {"scores": 10, "bins": 0.02, "faults": 0.3, "ranking": 0.05, "voice": 0.2}
# A named fault may be found in this share of the clean validation windows. So few windows could
# give a wild threshold, so it is kept within these logits.
FALSE_ALARMS, THRESHOLD_RANGE = 0.01, (-1.0, 1.5)


def train(table: Table) -> None:
    save_file(fit(table).state_dict(), WEIGHTS / "scorer.safetensors")


def fit(table: Table) -> Scorer:
    torch.manual_seed(0)
    model = Scorer()
    _standardise(model, table)
    _fit_ridge(model, table)
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    for epoch in range(EPOCHS):
        batches = list(_batches(table))
        for number, rows in enumerate(batches):
            progress = (epoch + number / len(batches)) / EPOCHS
            optimizer.param_groups[0]["lr"] = PEAK_LEARNING_RATE * min(progress * 20, 1 - progress)
            losses = _losses(model, _select(table, rows))
            optimizer.zero_grad()
            torch.autograd.backward([LOSS_WEIGHTS[name] * loss for name, loss in losses.items()])
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
        log.info("epoch %d of %d", epoch + 1, EPOCHS)
    _calibrate(model.eval(), _select(table, ~table["is_training"] & table["is_rated_music"]))
    return model


def _select(table: Table, rows: Tensor) -> Table:
    return {name: column[rows] for name, column in table.items()}


def _inputs(model: Scorer, batch: Table) -> Inputs:
    return model.inputs(batch["features"].float(), batch["level"], batch["share"])


def _standardise(model: Scorer, table: Table) -> None:
    rows = table["is_training"].nonzero()[::4, 0]
    chunks = table["features"][rows][table["share"][rows] > 0][..., :FEATURES]
    tokens = chunks.float().transpose(0, 1).flatten(1, 2)
    model.feature_mean.copy_(tokens.mean(dim=1, keepdim=True))
    model.feature_scale.copy_(1 / (tokens.std(dim=1, keepdim=True) + 0.01))


def _importance(table: Table) -> Tensor:
    """How much each rating counts. Bare voices and test signals need only be about right."""
    importance = torch.where(table["is_rated_music"], 1, 0.3)[:, None].repeat(1, len(DIMENSIONS))
    importance[:, SINGING] = 1
    return importance


def _fit_ridge(model: Scorer, table: Table) -> None:
    rows = (table["is_training"] & ~table["scores"].isnan().all(dim=1)).nonzero()[:, 0]
    pooled = torch.cat([_inputs(model, _select(table, some)).pooled for some in rows.split(256)])
    # The mix says more than either stem, and the intercept goes all but unpenalised.
    prior = F.pad(torch.tensor([1.4, 0.7, 0.7]).repeat_interleave(FEATURES), (0, 1), value=100)
    inputs = F.pad(pooled.flatten(1), (0, 1), value=1) * prior
    kernel, importance = inputs @ inputs.T, _importance(table)[rows]
    for dimension, target in enumerate(squeeze(table["scores"][rows]).T):
        known = ~target.isnan()
        system = kernel[known][:, known] + torch.diag(RIDGE_PENALTY / importance[known, dimension])
        model.ridge[:, dimension] = prior * (
            torch.linalg.solve(system, target[known]) @ inputs[known]
        )


def _batches(table: Table) -> Iterator[Tensor]:
    """One epoch. A source and its damaged copies, a family, stay together and in order."""
    is_source = table["rows_after_source"] == 0
    family = is_source.cumsum(0) - 1
    training = table["is_training"][is_source].nonzero()[:, 0]
    for families in training[torch.randperm(len(training))].split(FAMILIES_PER_BATCH):
        yield torch.isin(family, families).nonzero()[:, 0]


def _mean(losses: Tensor) -> Tensor:
    return losses.sum() / max(len(losses), 1)


def _losses(model: Scorer, batch: Table) -> dict[str, Tensor]:
    network, prediction, voice, faults = model.outputs(_inputs(model, batch))
    rated, scores = ~batch["scores"].isnan(), batch["scores"]
    errors = F.smooth_l1_loss(network[rated], squeeze(scores)[rated], reduction="none", beta=0.05)

    is_damaged = batch["damage"] != UNDAMAGED
    present = F.one_hot(batch["damage"].clamp(min=0), UNNAMED_DAMAGE + 1) * is_damaged[:, None]
    present[:, UNNAMED_DAMAGE] = is_damaged
    detection = F.binary_cross_entropy_with_logits(faults, present.float(), reduction="none")
    # A copy ranks below its source, and further for worse damage. As both are the same music,
    # this teaches the fault and not the song.
    rises = faults - faults[torch.arange(len(faults)) - batch["rows_after_source"]]
    shortfall = 3 + 7 * batch["severity"][:, None] - rises

    known = ~batch["voice"].isnan()
    chunks = F.binary_cross_entropy_with_logits(
        voice[known], batch["voice"][known], reduction="none"
    )
    # Of a sung window we know only that about half of it, at least, has a voice.
    windows = F.softplus(-voice[batch["sung"]].topk(2).values).flatten()

    return {
        "scores": _mean(errors * _importance(batch)[rated]),
        "bins": _mean(model.higia.rule.cross_entropy(prediction.logits[rated], scores[rated])),
        "faults": detection.sum(dim=1).mean(),
        "ranking": _mean(shortfall[present.bool()].relu()),
        "voice": _mean(torch.cat([chunks, windows])),
    }


@torch.no_grad()
def _calibrate(model: Scorer, music: Table) -> None:
    inputs = _inputs(model, music)
    named = model.outputs(inputs).faults[:, :-1]
    model.fault_thresholds[:-1] = named.quantile(1 - FALSE_ALARMS, dim=0).clamp(*THRESHOLD_RANGE)
    value = model.outputs(inputs).prediction.value
    for d in (OVERALL, ARRANGEMENT, AUDIO_QUALITY):
        srcc = spearmanr(value[:, d], music["scores"][:, d]).statistic
        log.info("validation SRCC of %s: %.3f", DIMENSIONS[d].name, srcc)
