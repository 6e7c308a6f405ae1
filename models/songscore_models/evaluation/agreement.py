"""How far the scores of clean audio agree with the teacher's ratings."""

from collections.abc import Callable
from pathlib import Path

from scipy.stats import spearmanr

from songscore_models import engine
from songscore_models.data import teacher
from songscore_models.data.corpus import Clip, Role, Split
from songscore_models.data.voice_labels import is_instrumental, is_sung
from songscore_models.evaluation.figures import CD_RATE, Figures, share

AXES = {"overall": "enjoyment", "arrangement": "complexity", "audio_quality": "quality"}


def with_the_teacher(pack: Path) -> Figures:
    rated = {c: r for c, r in teacher.ratings().items() if c.recording.split is Split.TEST}
    scored = engine.score(pack, (clip.read(rate=CD_RATE) for clip in rated), CD_RATE)
    scores = {clip: report["scores"] for clip, report in zip(rated, scored, strict=True)}

    def srcc(dimension: str, axis: str, *roles: Role) -> str:
        pairs = [
            (scores[clip][dimension]["value"], getattr(rating, axis))
            for clip, rating in rated.items()
            if clip.recording.role in roles and scores[clip][dimension]
        ]
        return f"{spearmanr(pairs).statistic:.3f} on {len(pairs)} windows"

    for dimension, axis in AXES.items():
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
        hits = [scores[clip]["singing"] is not None for clip in rated if is_kind(clip)]
        yield f"Windows of {name} with a `singing` score", share(hits)
