"""The real song that the tests hear."""

import pytest
import soundfile
import soxr

from songscore_models.folders import DATA
from songscore_models.graphs.framing import RATE

SONG = DATA / "cc0-song"

needs_the_song = pytest.mark.skipif(not SONG.exists(), reason="the cc0 song is absent")


def excerpt(start_s, seconds):
    vocals, rate = soundfile.read(SONG / "vocals.flac", dtype="float32")
    mix = vocals + soundfile.read(SONG / "accompaniment.flac", dtype="float32")[0]
    return soxr.resample(mix[start_s * rate : (start_s + seconds) * rate], rate, RATE).T.copy()
