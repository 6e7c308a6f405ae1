"""Measures a pack through the `songscore` binary, on artists that training never saw."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr
from scipy.stats import spearmanr

from songscore_models import engine
from songscore_models.data import damage, teacher
from songscore_models.data.audio import Audio, loudness
from songscore_models.data.corpus import Clip, Role, Split, validation_excerpts, with_role
from songscore_models.data.teacher import Rating
from songscore_models.data.voice_labels import is_instrumental, is_sung
from songscore_models.engine import Report
from songscore_models.graphs.framing import RATE
from songscore_models.vocabulary import FAULTS

Figures = Iterator[tuple[str, str]]

CD_RATE = 44_100
# Plainly audible, and no more.
SEVERITY = 0.3
DAMAGED_SONGS = 16


def evaluate(pack: Path) -> None:
    """Prints each figure as it is measured. The model card explains them."""
    rated = {c: r for c, r in teacher.ratings().items() if c.recording.split is Split.TEST}
    for figures in (
        separation(pack),
        agreement(pack, rated),
        whole_songs(pack),
        sensitivity(pack),
        vocal_balance(pack),
        invariance(pack),
    ):
        for name, figure in figures:
            print(f"| {name} | {figure} |", flush=True)


def _value(report: Report, dimension: str) -> float:
    score = report["scores"][dimension]
    return float(score["value"]) if score else math.nan


def _share(hits: list[bool]) -> str:
    return f"{np.mean(hits):.0%} of {len(hits)}"


def _excerpts() -> list[tuple[Audio, Audio]]:
    def read(file: Path) -> Audio:
        audio: Audio = soundfile.read(file, dtype="float32")[0].T
        return audio

    return [(read(vocal), read(backing)) for vocal, backing in validation_excerpts()]


def _songs() -> list[Audio]:
    """A window from each of some test songs, spread over the genres."""
    songs = with_role(Role.SONG, Split.TEST)
    picks = np.linspace(0, len(songs) - 1, DAMAGED_SONGS).astype(int)
    return [Clip(songs[pick], 20).read() for pick in picks]


def separation(pack: Path) -> Figures:
    ratios = [
        np.sum(vocal**2) / np.sum((vocal - engine.vocals(pack, vocal + backing, CD_RATE)) ** 2)
        for vocal, backing in _excerpts()
    ]
    yield "Median vocal SDR", f"{np.median(10 * np.log10(ratios)):.2f} dB"


def agreement(pack: Path, rated: dict[Clip, Rating]) -> Figures:
    clips = list(rated)
    reports = engine.score(pack, (clip.read(rate=CD_RATE) for clip in clips), CD_RATE)

    def srcc(dimension: str, axis: str, *roles: Role) -> str:
        pairs = [
            (_value(report, dimension), getattr(rated[clip], axis))
            for clip, report in zip(clips, reports, strict=True)
            if clip.recording.role in roles and report["scores"][dimension]
        ]
        return f"{spearmanr(pairs).statistic:.3f} on {len(pairs)} windows"

    axes = {"overall": "enjoyment", "arrangement": "complexity", "audio_quality": "quality"}
    for dimension, axis in axes.items():
        yield (
            f"SRCC of `{dimension}`, all music",
            srcc(dimension, axis, Role.SONG, Role.INSTRUMENTAL),
        )
        yield f"SRCC of `{dimension}`, songs only", srcc(dimension, axis, Role.SONG)
    yield "SRCC of `singing`, voices alone", srcc("singing", "enjoyment", Role.VOICE)

    kinds: dict[str, Callable[[Clip], bool]] = {
        "voices alone": lambda clip: clip.recording.role is Role.VOICE,
        "sung songs": lambda clip: clip.recording.role is Role.SONG and is_sung(clip),
        "instrumentals": lambda clip: is_instrumental(clip.recording),
    }
    for name, is_kind in kinds.items():
        of_kind = [report for clip, report in zip(clips, reports, strict=True) if is_kind(clip)]
        hits = [report["scores"]["singing"] is not None for report in of_kind]
        yield f"Windows of {name} with a `singing` score", _share(hits)


def whole_songs(pack: Path) -> Figures:
    songs = [song for song in with_role(Role.SONG, Split.TEST) if "classical" not in song.path]
    reports = engine.score_files(pack, [song.file for song in songs])
    hits = [any(found["kind"] != "clipping" for found in r["findings"]) for r in reports]
    yield "Released pop, rock and electronic mixes with a finding other than clipping", _share(hits)


def sensitivity(pack: Path) -> Figures:
    rng, songs = np.random.default_rng(0), _songs()
    clean = np.array([_value(report, "audio_quality") for report in engine.score(pack, songs)])
    lowered: dict[str, list[bool]] = defaultdict(list)
    named = []
    for kind in (*(kind for kind in FAULTS if kind in damage.DAMAGE), *damage.HELD_OUT):
        reports = engine.score(pack, (damage.damaged(song, kind, SEVERITY, rng) for song in songs))
        drops = clean - [_value(report, "audio_quality") for report in reports]
        lowered["Listed" if kind in FAULTS else "Unknown"].extend(drops > clean.std() / 4)
        if kind in FAULTS:
            named += [kind in (found["kind"] for found in r["findings"]) for r in reports]
    for group, hits in lowered.items():
        yield f"{group} faults that lower `audio_quality`", _share(hits)
    yield "Listed faults that a finding names", _share(named)


def vocal_balance(pack: Path) -> Figures:
    errors, lowered = [], []
    margin = np.std([_value(r, "audio_quality") for r in engine.score(pack, _songs())]) / 4
    for vocal, backing in _excerpts():
        moves_db = (0, -6, 6, -12, 12)
        mixes = (vocal * 10 ** (move / 20) + backing for move in moves_db)
        reports = engine.score(pack, mixes, CD_RATE)
        true_lu = loudness(vocal, CD_RATE) - loudness(backing, CD_RATE)
        for move, report in zip(moves_db[:3], reports, strict=False):
            measured = report["meters"]["vocal_balance_lu"]
            errors.append(math.inf if measured is None else abs(measured - true_lu - move))
        quality = [_value(report, "audio_quality") for report in reports]
        lowered += [quality[0] - moved > margin for moved in quality[3:]]
    yield "Vocals moved by 12 dB that lower `audio_quality`", _share(lowered)
    yield "Median error of `vocal_balance_lu`", f"{np.median(errors):.1f} LU"


def invariance(pack: Path) -> Figures:
    songs = _songs()

    def scores(pieces: list[Audio], rate: int = RATE) -> list[list[float]]:
        return [[_value(r, name) for name in r["scores"]] for r in engine.score(pack, pieces, rate)]

    changes = {
        "a gain of -30 dB with inverted polarity": scores([song * -0.0316 for song in songs]),
        "swapped channels": scores([song[::-1] for song in songs]),
        "resampling to 96 kHz": scores([soxr.resample(s.T, RATE, 96_000).T for s in songs], 96_000),
    }
    unchanged = scores(songs)
    for name, changed in changes.items():
        yield (
            f"Largest move under {name}",
            f"{np.nanmax(np.abs(np.subtract(changed, unchanged))):.2f}",
        )
