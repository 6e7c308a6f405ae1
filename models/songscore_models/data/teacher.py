"""Labels clips with Audiobox-Aesthetics. Labelling can be stopped and resumed."""

import csv
import logging
import math
import random
from collections.abc import Iterator
from typing import NamedTuple

import soxr
import torch

from songscore_models.data.audio import SILENT_LUFS, Audio, gain, loudness
from songscore_models.data.corpus import Clip, Recording, Role, Split, recordings, with_role
from songscore_models.folders import DATA, LABELS
from songscore_models.graphs.framing import RATE, WINDOW_S

log = logging.getLogger(__name__)

LABEL_FILE = LABELS / "teacher.csv"
AXES = ("CE", "PC", "PQ")
TEACHER_RATE = 16_000
# The teacher's ratings move with the fader, so it hears everything at one loudness.
TEACHER_LUFS = -18.0
SHORTEST_CLIP_S = 3.2
CLIPS = 6000


class Rating(NamedTuple):
    """The teacher's axes, its 1 to 10 mapped to 0 to 1."""

    enjoyment: float
    complexity: float
    quality: float

    def scores(self, clip: Clip) -> tuple[float, ...]:
        """The targets for our dimensions, in their order. NaN is unknown."""
        singing = self.enjoyment if clip.recording.role is Role.VOICE else math.nan
        return (self.enjoyment, singing, self.complexity, self.quality)


class Teacher:
    def __init__(self) -> None:
        # Imported here so that only labelling needs the package.
        from audiobox_aesthetics.model.aes import AesMultiOutput

        self.model = AesMultiOutput.from_pretrained("facebook/audiobox-aesthetics").eval()
        # The precision of the teacher's own command line, and twice as fast as float32.
        self.model.precision, self.model.enable_autocast = torch.bfloat16, True

    def rate(self, audio: Audio) -> list[float] | None:
        """The ratings on `AXES`, from 1 to 10. Silence has none."""
        lufs = loudness(audio)
        if lufs < SILENT_LUFS:
            return None
        mono = soxr.resample(audio.mean(axis=0) * gain(TEACHER_LUFS - lufs), RATE, TEACHER_RATE)
        with torch.inference_mode():
            rated = self.model({"wav": torch.from_numpy(mono)[None, None]})
        scale = self.model.target_transform
        return [rated[axis].item() * scale[axis]["std"] + scale[axis]["mean"] for axis in AXES]


def ratings() -> dict[Clip, Rating]:
    """Every clip that has been labelled."""
    rated = {}
    for file in (DATA / "teacher-labels.csv", LABEL_FILE):
        with file.open(encoding="utf-8") as rows:
            for row in csv.DictReader(rows):
                # The first labels name a file inside an archive as `archive.pk3:file`.
                recording = recordings().get((row["source"], row["path"].split(".pk3:")[-1]))
                if recording:
                    clip = Clip(recording, float(row["start_s"]), float(row.get("speed", 1)))
                    rated[clip] = Rating(*((float(row[axis]) - 1) / 9 for axis in AXES))
    return rated


def label() -> None:
    """Labels the most useful clips until `CLIPS` of them have a rating."""
    rated = set(ratings())
    if len(rated) >= CLIPS:
        return
    teacher = Teacher()
    with LABEL_FILE.open("a", encoding="utf-8", newline="", buffering=1) as file:
        heard = {clip.recording for clip in rated}
        # A recording without any label teaches more than another clip of one that has some.
        for clip in sorted(_by_usefulness(), key=lambda clip: clip.recording in heard):
            if clip in rated or (rating := teacher.rate(clip.read())) is None:
                continue
            where = [clip.recording.source, clip.recording.path, clip.start_s, clip.speed]
            csv.writer(file, lineterminator="\n").writerow(where + [f"{r:.3f}" for r in rating])
            rated.add(clip)
            if len(rated) % 100 == 0:
                log.info("%d of %d clips labelled", len(rated), CLIPS)
            if len(rated) >= CLIPS:
                return


def _by_usefulness() -> Iterator[Clip]:
    """Each group in random order, so that stopping anywhere leaves a fair sample."""
    chance = random.Random(0)
    voices = [voice for voice in with_role(Role.VOICE) if voice.source != "mir-1k-voice"]
    voices += [voice for voice in with_role(Role.VOICE) if voice.source == "mir-1k-voice"][::2]
    songs, instrumentals = with_role(Role.SONG), with_role(Role.INSTRUMENTAL)
    training_songs = with_role(Role.SONG, Split.TRAIN)
    groups = [
        [clip for voice in voices for clip in _clips(voice, chance, 8)],
        [clip for song in songs for clip in _clips(song, chance, 10)]
        + [clip for track in instrumentals for clip in _clips(track, chance, 2)],
        # Songs are scarce, and to the teacher a song at another speed is a new one.
        [_at_another_speed(song, chance) for song in training_songs for _ in range(12)]
        + [_at_another_speed(track, chance) for track in with_role(Role.INSTRUMENTAL, Split.TRAIN)]
        + [Clip(backing, 0) for backing in with_role(Role.BACKING, Split.TRAIN)[::6]],
    ]
    for group in groups:
        yield from chance.sample(group, len(group))


def _clips(recording: Recording, chance: random.Random, most: int) -> list[Clip]:
    starts = range(0, int(recording.duration_s - SHORTEST_CLIP_S) + 1, int(WINDOW_S))
    return [Clip(recording, start) for start in chance.sample(starts, min(most, len(starts)))]


def _at_another_speed(recording: Recording, chance: random.Random) -> Clip:
    speed = round(2 ** (chance.choice((-1, 1)) * chance.uniform(1, 4) / 12), 2)
    start_s = chance.uniform(0, max(0, recording.duration_s - WINDOW_S * speed))
    return Clip(recording, int(start_s), speed)
