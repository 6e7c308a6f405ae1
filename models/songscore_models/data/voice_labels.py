"""Finds which released songs have a voice, with musicnn's MagnaTagATune tags.

Emotify comes from the same record label as MagnaTagATune, so these tags suit it well.
"""

import csv
from functools import cache

import torch

from songscore_models.data.audio import at_loudness
from songscore_models.data.corpus import Clip, Recording, Role, recordings, with_role
from songscore_models.data.musicnn_weights import published
from songscore_models.folders import LABELS
from songscore_models.graphs.framing import CHUNK_FRAMES, CHUNK_LUFS, WINDOW_S, mid_side_stft
from songscore_models.graphs.musicnn import MEL_FILTERS

LABEL_FILE = LABELS / "voice.csv"
VOICE_TAGS = ("vocal", "vocals", "singing", "voice", "male", "female", "choir", "opera")
# Between these two, a window is left unlabelled.
SURELY_NONE, SURELY_SUNG = 0.06, 0.2


def label() -> None:
    """Writes the strongest voice tag of each song's windows."""
    if LABEL_FILE.exists():
        return
    model, tags = published("MTT")
    voice_tags = [tags.index(tag) for tag in VOICE_TAGS]
    rows: list[list[object]] = [["source", "path", "start_s", "voice"]]
    for song in with_role(Role.SONG):
        for start_s in range(0, int(song.duration_s - WINDOW_S / 2), int(WINDOW_S)):
            audio = torch.from_numpy(at_loudness(Clip(song, start_s).read(), CHUNK_LUFS))
            mel = mid_side_stft(audio)[0, :, : len(MEL_FILTERS)].abs().square() @ MEL_FILTERS
            patches = mel.unfold(0, CHUNK_FRAMES, CHUNK_FRAMES - 4).mT
            voice = model.tags(model(patches, stride=4))[:, voice_tags].amax(dim=1).mean()
            rows.append([song.source, song.path, start_s, f"{voice:.3f}"])
    with LABEL_FILE.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


@cache
def _strengths() -> dict[Recording, dict[int, float]]:
    strengths: dict[Recording, dict[int, float]] = {}
    with LABEL_FILE.open(encoding="utf-8") as rows:
        for row in csv.DictReader(rows):
            if song := recordings().get((row["source"], row["path"])):
                strengths.setdefault(song, {})[int(row["start_s"])] = float(row["voice"])
    return strengths


def is_instrumental(recording: Recording) -> bool:
    if recording.role is Role.SONG:
        return max(_strengths()[recording].values()) < SURELY_NONE
    return recording.role is not Role.VOICE


def is_sung(clip: Clip) -> bool:
    """Whether a clip of a song surely has a voice."""
    nearest_window = int(round(clip.start_s / WINDOW_S) * WINDOW_S)
    return _strengths()[clip.recording].get(nearest_window, 0) > SURELY_SUNG
