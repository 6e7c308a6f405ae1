"""Random excerpts of voices and of backing."""

import numpy as np
from numpy.random import Generator

from songscore_models.data.audio import Audio, gain, rms
from songscore_models.data.corpus import Clip, Recording, Role, Split, with_role
from songscore_models.data.voice_labels import is_instrumental
from songscore_models.graphs.framing import RATE

# How often each source is drawn. Produced pop and rock is what matters, and what is scarce.
VOICE_SHARES = {
    "mir-1k-voice": 32,
    "everything-is-free": 12,
    "mt5": 16,
    "makam": 6,
    "gtsinger": 16,
    "singstyle": 12,
    "popbutfy": 8,
    "opensinger": 3,
}
BACKING_SHARES = {"mir-1k-backing": 14, "emotify": 24, "mt5": 12, "everything-is-free": 6}
SOUNDTRACK_SHARE = 2.2


class Shelf:
    """Draws random excerpts: first a source, by its share, then a moment in that source."""

    def __init__(self, recordings: list[Recording], shares: dict[str, int]) -> None:
        self.recordings = recordings
        seconds = dict.fromkeys((recording.source for recording in recordings), 0.0)
        for recording in recordings:
            seconds[recording.source] += recording.duration_s
        odds = np.array(
            [
                shares.get(r.source, SOUNDTRACK_SHARE) * r.duration_s / seconds[r.source]
                for r in recordings
            ]
        )
        self.odds = odds / odds.sum()

    def draw(self, samples: int, semitones: float, rng: Generator) -> Audio:
        """An excerpt that is not silent, moved up or down by at most `semitones`."""
        while True:
            recording = self.recordings[rng.choice(len(self.odds), p=self.odds)]
            speed = 2 ** (rng.triangular(-semitones, 0, semitones) / 12)
            start_s = rng.uniform(0, max(0, recording.duration_s - samples / RATE * speed))
            audio = Clip(recording, start_s, speed).read(samples / RATE)
            if rms(audio) > gain(-48):
                return np.pad(audio, ((0, 0), (0, samples - audio.shape[1])))


def voice_shelf(split: Split) -> Shelf:
    return Shelf(with_role(Role.VOICE, split), VOICE_SHARES)


def backing_shelf(split: Split) -> Shelf:
    candidates = [recording for role in Role for recording in with_role(role, split)]
    return Shelf(list(filter(is_instrumental, candidates)), BACKING_SHARES)
