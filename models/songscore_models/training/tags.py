"""Trains musicnn's output layers again.

Our longer window and skipped frames shift what musicnn's layers say, and its published output
layers then misread them. So those alone are trained, to give the published model's tags.
"""

import logging

import numpy as np
import torch
import torch.nn.functional as F

from songscore_models.data.audio import gain, loudness
from songscore_models.data.corpus import Role, Split, with_role
from songscore_models.data.shelf import Shelf
from songscore_models.graphs import framing, musicnn
from songscore_models.graphs.encoder import MIX_STRIDE

log = logging.getLogger(__name__)

PATCHES, VALIDATION_PATCHES = 2400, 200
STEPS, BATCH_SIZE = 1500, 128
SONG_SHARES = {"emotify": 120, "ultrastar": 12}


def retrain(model: musicnn.Musicnn) -> None:
    pooled, targets = _patches(model, Split.TRAIN, PATCHES)
    unseen, unseen_targets = _patches(model, Split.VALIDATION, VALIDATION_PATCHES)
    back = model.back.requires_grad_(True)

    def agreement() -> float:
        pairs = zip(back(unseen).detach().sigmoid(), unseen_targets, strict=True)
        return float(np.mean([np.corrcoef(ours, theirs)[0, 1] for ours, theirs in pairs]))

    before = agreement()
    torch.manual_seed(0)
    optimizer = torch.optim.Adam(back.parameters())
    for step in range(STEPS):
        optimizer.param_groups[0]["lr"] = 5e-4 * (1 - step / STEPS)
        rows = torch.randint(PATCHES, (BATCH_SIZE,))
        logits = back(pooled[rows])
        optimizer.zero_grad()
        torch.autograd.backward(F.binary_cross_entropy_with_logits(logits, targets[rows]))
        optimizer.step()
    log.info("correlation with musicnn's tags: %.2f, from %.2f", agreement(), before)


def _patches(model: musicnn.Musicnn, split: Split, count: int) -> list[torch.Tensor]:
    """What the output layers are given in the encoder, and what musicnn says of the same audio."""
    rng = np.random.default_rng(0)
    shelf = Shelf(with_role(Role.SONG, split) + with_role(Role.INSTRUMENTAL, split), SONG_SHARES)
    rows = []
    for _ in range(count):
        audio = shelf.draw(framing.SAMPLES_WITH_CONTEXT, 2, rng)
        stereo = torch.from_numpy(audio * gain(framing.CHUNK_LUFS - loudness(audio)))
        mel = musicnn.mel_of(framing.mid_side_stft(stereo).abs().square()[None])
        ours = musicnn.pooled(model(mel, MIX_STRIDE, framing.CONTEXT_FRAMES))
        rows.append((ours, model.tags(model(musicnn.published_mel(stereo)[None]))))
    return [torch.cat(column) for column in zip(*rows, strict=True)]
