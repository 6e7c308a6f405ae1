"""The recordings in the downloaded sources, and their split by artist."""

import csv
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import soundfile
import soxr

from songscore_models.data.audio import Audio
from songscore_models.data.sources import DEBIAN_PACKAGES
from songscore_models.folders import DATA, SOURCES
from songscore_models.graphs.framing import RATE, WINDOW_S


class Role(Enum):
    SONG = "a released mix, which may have a voice"
    INSTRUMENTAL = "a released mix without a voice"
    VOICE = "singing alone"
    BACKING = "the other half of a voice recording"


class Split(Enum):
    TRAIN = "learned from"
    VALIDATION = "chooses between designs and checkpoints"
    TEST = "only ever measured"


# A game's soundtrack counts as one artist, which leaves too few to split by chance.
SOUNDTRACK_SPLITS = {
    "singularity-music": Split.VALIDATION,
    "planetblupi-music-ogg": Split.VALIDATION,
    "colobot-common-sounds": Split.TEST,
    "hyperrogue-music": Split.TEST,
}
# Sources with no singer's name to split by, and the scarce multitracks.
ALWAYS_TRAINED_ON = {"everything-is-free", "mt5", "singstyle", "gtsinger", "popbutfy", "opensinger"}
SHORTEST_INSTRUMENTAL_S = 30
NOT_MUSIC = r"/(sfx|soundfx|ambient|speech|titles|library|tracks|default|ardentryst/Sounds)/"


@dataclass(frozen=True)
class Recording:
    source: str
    path: str
    artist: str
    role: Role
    # MIR-1K keeps the backing on the left and the voice on the right.
    channel: int | None = None

    @property
    def file(self) -> Path:
        return SOURCES / re.sub("-(voice|backing)$", "", self.source) / self.path

    @cached_property
    def duration_s(self) -> float:
        return float(soundfile.info(self.file).duration)

    @property
    def split(self) -> Split:
        if self.source in DEBIAN_PACKAGES:
            return SOUNDTRACK_SPLITS.get(self.source, Split.TRAIN)
        if self.source in ALWAYS_TRAINED_ON:
            return Split.TRAIN
        lot = zlib.crc32(self.artist.encode()) % 100
        return Split.TEST if lot < 18 else Split.VALIDATION if lot < 30 else Split.TRAIN


@dataclass(frozen=True)
class Clip:
    """Part of a recording. A speed other than 1 moves pitch and tempo together, as tape does."""

    recording: Recording
    start_s: float
    speed: float = 1.0

    def read(self, seconds: float = WINDOW_S, rate: int = RATE) -> Audio:
        """Up to `seconds` of audio: less where the recording ends."""
        with soundfile.SoundFile(self.recording.file) as file:
            file_rate = file.samplerate
            file.seek(round(self.start_s * file_rate))
            frames = file.read(round(seconds * self.speed * file_rate), "float32", always_2d=True)
        channel = self.recording.channel
        frames = frames[:, [0, -1] if channel is None else [channel, channel]]
        resampled = soxr.resample(frames, file_rate * self.speed, rate)
        return np.ascontiguousarray(resampled.T[:, : round(seconds * rate)])


@cache
def recordings() -> dict[tuple[str, str], Recording]:
    """Every usable recording, by source and path."""
    found = (*_songs(), *_instrumentals(), *_stems())
    return {(recording.source, recording.path): recording for recording in found}


def with_role(role: Role, split: Split | None = None) -> list[Recording]:
    return [r for r in recordings().values() if r.role is role and split in (None, r.split)]


def is_produced(recording: Recording) -> bool:
    """Whether it is a released pop, rock or electronic mix: what users mostly bring."""
    return recording.role is Role.SONG and "classical" not in recording.path


def backing_of(voice: Recording) -> Recording | None:
    """The backing that was recorded with `voice`, if we have it."""
    source = voice.source.replace("-voice", "-backing")
    backing = recordings().get((source, voice.path.replace("voice.wav", "backing.wav")))
    return None if backing == voice else backing


def validation_excerpts() -> list[tuple[Path, Path]]:
    """The vocal and the accompaniment of the MUSDB18 excerpts that measure the separator."""
    folder = SOURCES / "musdb-excerpts" / "data" / "MUSEDB"
    vocals = sorted((folder / "input_audio").glob("*.wav"))
    return [(vocal, folder / "groundtruth_accompaniment_audio" / vocal.name) for vocal in vocals]


def _paths(source: str, pattern: str) -> list[str]:
    folder = SOURCES / source
    return sorted(file.relative_to(folder).as_posix() for file in folder.glob(pattern))


def _songs() -> Iterator[Recording]:
    # The Emotify files that this list leaves out are reserved.
    with (DATA / "emotify-train.csv").open(encoding="utf-8") as listing:
        for row in csv.DictReader(listing):
            # A compilation could hold a track by a held-out artist.
            if "Compilation" not in row["artist"]:
                yield Recording("emotify", f"data/{row['file']}", row["artist"], Role.SONG)
    for path in _paths("ultrastar", "Creative Commons/*/audio.*"):
        yield Recording("ultrastar", path, Path(path).parent.name.split(" - ")[0], Role.SONG)


def _instrumentals() -> Iterator[Recording]:
    for package in DEBIAN_PACKAGES:
        for path in _paths(package, "**/*.ogg") + _paths(package, "**/*.opus"):
            recording = Recording(package, path, package, Role.INSTRUMENTAL)
            if recording.file.is_symlink() or re.search(NOT_MUSIC, path):
                continue
            if recording.duration_s > SHORTEST_INSTRUMENTAL_S:
                yield recording


def _stems() -> Iterator[Recording]:
    for source in ("everything-is-free", "mt5"):
        for name, role in (("voice", Role.VOICE), ("backing", Role.BACKING)):
            for path in _paths(source, f"**/{name}.wav"):
                yield Recording(source, path, Path(path).parent.name, role)
    for path in _paths("mir-1k", "dataset/mir-1k/Wavfile/*.wav"):
        singer = Path(path).name.split("_")[0]
        yield Recording("mir-1k-voice", path, singer, Role.VOICE, channel=1)
        yield Recording("mir-1k-backing", path, singer, Role.BACKING, channel=0)
    for path in _paths("makam", "*/*.wav"):
        yield Recording("makam", path, Path(path).parent.name, Role.VOICE)
    for path in _paths("gtsinger", "assets/*.wav"):
        # The demo page also has speech, synthesised singing and numbered clips of unknown origin.
        if not re.search(r"speech|singer-|alignsts|/\d", path, re.IGNORECASE):
            yield Recording("gtsinger", path, "gtsinger", Role.VOICE)
    for path in _paths("singstyle", "examples_*/*.wav"):
        yield Recording("singstyle", path, "singstyle", Role.VOICE)
    # Of these demo pages, only the ground truth is real singing.
    for source, pattern in (("popbutfy", "**/gt_?/*.wav"), ("opensinger", "**/GT/*.wav")):
        for path in _paths(source, pattern):
            yield Recording(source, path, source, Role.VOICE)
