"""Whether damage lowers a score and is named, and whether clean music is left alone."""

from pathlib import Path

import numpy as np
import pedalboard

from songscore_models import engine
from songscore_models.data import damage
from songscore_models.data.audio import Audio
from songscore_models.data.effects import apply
from songscore_models.engine import Report
from songscore_models.evaluation.figures import (
    Figures,
    clean_reports,
    clear_drop,
    kinds_found,
    released_mixes,
    share,
    values,
    windows,
)

# The first is plainly audible, and no more.
SEVERITIES = (0.3, 0.6, 0.9)


def _damaged(pack: Path, kind: str, severity: float) -> list[Report]:
    """Each song draws the same settings at every severity."""
    return engine.score(
        pack,
        (
            damage.damaged(song, kind, severity, np.random.default_rng(seed))
            for seed, song in enumerate(windows())
        ),
    )


def sensitivity(pack: Path) -> Figures:
    clean, margin = values(clean_reports(pack)), clear_drop(pack)
    yield "A quarter of the standard deviation of `audio_quality`", f"{margin:.2f} points"
    lowered, named, ordered = [], [], []
    for kind in damage.NAMED:
        reports = [_damaged(pack, kind, severity) for severity in SEVERITIES]
        quality = np.array([values(at_severity) for at_severity in reports])
        lowered.append(clean - quality > margin)
        named.append(np.array([[kind in kinds_found(r) for r in row] for row in reports]))
        # A channel cannot be turned further than inverted, so equal scores are in order.
        ordered.append((np.diff(quality, axis=0) <= 0).all(axis=0))
        cells = (f"{hits.mean():.0%}" for hits in (lowered[-1][0], named[-1][0], ordered[-1]))
        yield f"`{kind}`: lowers, is named, falls in order", " | ".join(cells)
    for step, severity in enumerate(SEVERITIES):
        at = f"Listed faults at {severity}"
        yield f"{at} that lower `audio_quality`", share([hits[step] for hits in lowered])
        yield f"{at} that a finding names", share([hits[step] for hits in named])
    yield "Listed faults whose three strengths fall in order", share(ordered)

    unknown = {
        kind: clean - values(_damaged(pack, kind, SEVERITIES[0])) > margin
        for kind in damage.HELD_OUT
    }
    yield "Unknown kinds that lower `audio_quality`", share(list(unknown.values()))
    yield "By kind", ", ".join(f"{kind} {hits.mean():.0%}" for kind, hits in unknown.items())


def repairs_and_fades(pack: Path) -> Figures:
    for kind, fault, boost in (
        ("dull", pedalboard.LowpassFilter(4000), pedalboard.HighShelfFilter(4000, 10)),
        ("thin", pedalboard.HighpassFilter(300), pedalboard.LowShelfFilter(300, 10)),
    ):
        faulty = [apply(apply(song, fault), fault) for song in windows()]
        repaired = engine.score(pack, (apply(song, boost) for song in faulty))
        rises = values(repaired) > values(engine.score(pack, faulty))
        yield f"Boosts of a {kind} mix that raise `audio_quality`", share(rises)

    def faded(song: Audio) -> Audio:
        fade = np.linspace(1.25, 0, song.shape[1]).clip(max=1) ** 2
        return np.asarray(song * fade, np.float32)

    reports, before = engine.score(pack, map(faded, windows())), clean_reports(pack)
    pairs = zip(reports, before, strict=True)
    gained = [bool({*kinds_found(after)} - {*kinds_found(clean)}) for after, clean in pairs]
    yield "Fade-outs that gain a finding", share(gained)
    move = np.median(values(reports) - values(before))
    yield "Median move of `audio_quality` under a fade-out", f"{move:+.1f} points"


def false_alarms(pack: Path) -> Figures:
    reports = engine.score_files(pack, [song.file for song in released_mixes()])
    hits = [any(kind != "clipping" for kind in kinds_found(report)) for report in reports]
    yield "Released pop, rock and electronic mixes with a finding other than clipping", share(hits)
