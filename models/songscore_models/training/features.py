"""Runs examples through the engine, and keeps what the scorer would be given."""

import hashlib
import logging
import multiprocessing
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import load_file, save_file
from torch import Tensor

from songscore_models import engine
from songscore_models.data import teacher
from songscore_models.data.corpus import Clip, Role, Split, is_produced
from songscore_models.data.teacher import Rating
from songscore_models.folders import WORK
from songscore_models.training.examples import KINDS, Example

log = logging.getLogger(__name__)

# A tensor for each property, with a row for each example. `_make_shard` names the properties.
Table = dict[str, Tensor]
# The labelled clip itself, first, and then variations on it.
Recipe = Callable[[Clip, Rating, Generator], Iterator[Example]]

CLIPS_PER_SHARD = 30
UNDAMAGED = -1


def table(pack: Path, recipe: Recipe) -> Table:
    """The examples as heard through `pack`. Shards that an earlier run made are used again."""
    pack_id = hashlib.sha256((pack / "pack.toml").read_bytes()).hexdigest()[:8]
    folder = WORK / f"features-{pack_id}"
    folder.mkdir(exist_ok=True)
    rated, jobs = list(teacher.ratings().items()), []
    for first in range(0, len(rated), CLIPS_PER_SHARD):
        clips = rated[first : first + CLIPS_PER_SHARD]
        file = folder / f"{first}-{first + len(clips)}.safetensors"
        jobs.append((pack, recipe, clips, first, file))
    if missing := [job for job in jobs if not job[-1].exists()]:
        with multiprocessing.get_context("spawn").Pool() as pool:
            pool.starmap(_make_shard, missing, chunksize=1)
    shards = [shard for job in jobs if (shard := load_file(job[-1]))]
    return {name: torch.cat([shard[name] for shard in shards]) for name in shards[0]}


def select(table: Table, rows: Tensor) -> Table:
    return {name: column[rows] for name, column in table.items()}


def sources(table: Table) -> Tensor:
    """For each row, that of the undamaged example that it was made from."""
    return torch.arange(len(table["damage"])) - table["rows_after_source"]


def batches(table: Table, families: int) -> Iterator[Tensor]:
    """One epoch. A source and its damaged copies, a family, stay together in order."""
    family = sources(table)
    heads = family.unique()
    for some in heads[torch.randperm(len(heads))].split(families):
        yield torch.isin(family, some).nonzero()[:, 0]


def _make_shard(
    pack: Path, recipe: Recipe, clips: list[tuple[Clip, Rating]], first: int, file: Path
) -> None:
    rng = np.random.default_rng(first)
    examples = [
        (clip.recording, number == 0, example)
        for clip, rating in clips
        # Evaluation makes its own examples of these.
        if clip.recording.split is not Split.TEST
        for number, example in enumerate(recipe(clip, rating, rng))
    ]
    inputs = engine.features(pack, [example.audio for *_, example in examples]) if examples else []

    rows: list[Table] = []
    source = None
    for (recording, is_rated_clip, example), heard in zip(examples, inputs, strict=True):
        if example.damage is None:
            source = len(rows) if heard else None
        if not heard or source is None:
            continue
        known = {
            "scores": example.scores,
            "voice": example.voice,
            "sung": example.sung,
            "damage": KINDS.index(example.damage) if example.damage else UNDAMAGED,
            "severity": float(example.severity),
            "rows_after_source": len(rows) - source,
            "is_rated_music": is_rated_clip and recording.role is not Role.VOICE,
            "is_song": recording.role is Role.SONG,
            "is_produced": is_produced(recording),
            "is_training": recording.split is Split.TRAIN,
            "artist": zlib.crc32(recording.artist.encode()),
            "recording": zlib.crc32(recording.path.encode()),
        }
        row = {name: torch.tensor([value]) for name, value in known.items()}
        rows.append(row | heard | {"features": heard["features"].half()})

    shard = {name: torch.cat([row[name] for row in rows]) for name in rows[0]} if rows else {}
    save_file(shard, file.with_suffix(".partial"))
    file.with_suffix(".partial").rename(file)
    log.info("features of clips %s", file.stem)
