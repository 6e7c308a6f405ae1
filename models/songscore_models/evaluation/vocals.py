"""The separator, and everything that rests on it."""

from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from songscore_models import engine
from songscore_models.data import damage
from songscore_models.data.audio import Audio, gain, loudness
from songscore_models.data.corpus import Clip, Role, Split, validation_excerpts, with_role
from songscore_models.evaluation.figures import (
    CD_RATE,
    WINDOWS,
    Figures,
    clear_drop,
    kinds_found,
    share,
    values,
)


@cache
def _excerpts() -> list[tuple[Audio, Audio, float]]:
    """Each vocal, its backing, and how much louder it is in LU."""
    stems = [
        [soundfile.read(file, dtype="float32")[0].T for file in files]
        for files in validation_excerpts()
    ]
    return [(v, b, loudness(v, CD_RATE) - loudness(b, CD_RATE)) for v, b in stems]


def separation(pack: Path) -> Figures:
    def sdr(vocal: Audio, backing: Audio) -> float:
        error = vocal - engine.vocals(pack, vocal + backing, CD_RATE)
        return float(10 * np.log10(np.sum(vocal**2) / np.sum(error**2)))

    as_mixed = np.median([sdr(vocal, backing) for vocal, backing, _ in _excerpts()])
    level = np.median([sdr(vocal * gain(-lu), backing) for vocal, backing, lu in _excerpts()])
    yield "Median vocal SDR", f"{as_mixed:.2f} dB"
    yield "Median vocal SDR, with voice and backing equally loud", f"{level:.2f} dB"


def balance(pack: Path) -> Figures:
    true_lu = np.array([lu for *_, lu in _excerpts()])
    reports = {
        move: engine.score(pack, (v * gain(move) + b for v, b, _ in _excerpts()), CD_RATE)
        for move in (0, -6, 6, -12, 12)
    }
    for move, kind in ((-12, "vocal_buried"), (12, "vocal_too_loud")):
        lowered = values(reports[0]) - values(reports[move]) > clear_drop(pack)
        yield f"Vocals moved by {move:+} dB that lower `audio_quality`", share(lowered)
        named = [kind in kinds_found(report) for report in reports[move]]
        yield f"Vocals moved by {move:+} dB that are named `{kind}`", share(named)
    errors = [
        np.array([r["meters"]["vocal_balance_lu"] for r in reports[move]], float) - true_lu - move
        for move in (0, -6, 6)
    ]
    median = np.median(np.nan_to_num(np.abs(errors), nan=np.inf))
    yield "Median error of `vocal_balance_lu`", f"{median:.1f} LU"


def poor_singing(pack: Path) -> Figures:
    singers = with_role(Role.VOICE, Split.TEST)
    voices = [Clip(voice, 0).read() for voice in singers[:: len(singers) // WINDOWS]]
    clean, rng = values(engine.score(pack, voices), "singing"), np.random.default_rng(0)
    for kind in damage.OF_SINGING:
        poor = engine.score(pack, (damage.damaged(voice, kind, 0.5, rng) for voice in voices))
        lowered = values(poor, "singing") < clean
        yield f"Voices pushed {kind.replace('_', ' ')} that lower `singing`", share(lowered)


def instrumentals(pack: Path) -> Figures:
    files = [track.file for track in with_role(Role.INSTRUMENTAL, Split.TEST)]
    sung = ~np.isnan(values(engine.score_files(pack, files), "singing"))
    yield "Whole instrumentals with a `singing` score", share(sung)
