"""The audio that the scorer learns from, with what is known about each piece."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pedalboard
from numpy.random import Generator

from songscore_models.data import damage, effects, non_music, synths
from songscore_models.data.audio import Audio, at_loudness, gain, rms
from songscore_models.data.corpus import Clip, Role, backing_of
from songscore_models.data.damage.taste import to_taste
from songscore_models.data.shelf import backing_shelf
from songscore_models.data.teacher import Rating
from songscore_models.data.voice_labels import is_instrumental, is_sung
from songscore_models.graphs import inspector
from songscore_models.graphs.framing import CHUNK_SAMPLES, CHUNKS_PER_WINDOW
from songscore_models.vocabulary import BOOSTS, OF_THE_BALANCE

UNKNOWN = math.nan
NO_VOICE = (0.0,) * CHUNKS_PER_WINDOW
VOICE_UNKNOWN = (UNKNOWN,) * CHUNKS_PER_WINDOW
# The vocal against its backing in a usual mix, and how far mixers differ.
NORMAL_BALANCE_LU, BALANCE_SPREAD_LU = -2.5, 2.0

KINDS = (*inspector.KINDS, *OF_THE_BALANCE, *damage.OF_SINGING)
# The kinds that findings name are drawn twice as often as the others.
DRAWN_DAMAGE = (*damage.NAMED, *inspector.KINDS)
POOR_SINGING = (*damage.OF_SINGING, "out_of_tune")


@dataclass(frozen=True)
class Example:
    audio: Audio
    # In the order of the dimensions.
    scores: tuple[float, ...] = (UNKNOWN,) * 4
    # For each chunk, 1 with a voice and 0 without.
    voice: tuple[float, ...] = VOICE_UNKNOWN
    # Whether the window as a whole surely has a voice, where the chunks are unknown.
    sung: bool = False
    # A damaged example ranks below the last undamaged one before it.
    damage: str | None = None
    severity: float = 0.0


def for_the_inspector(clip: Clip, rating: Rating, rng: Generator) -> Iterator[Example]:
    """Many damaged copies, since measuring the mix alone costs little."""
    role, audio = clip.recording.role, clip.read()
    source = Example(audio, rating.scores(clip))
    yield source
    if role is Role.VOICE and rng.random() < 0.6:
        backing = _backing_for(clip, audio.shape[1], rng)
        source = Example(mixed(effects.produce_voice(audio, rng), backing, rng.normal(-2, 7)))
        yield source
    for _ in range({Role.SONG: 5, Role.INSTRUMENTAL: 4}.get(role, 1)):
        yield _damaged(source, rng)
    if role is not Role.VOICE and rng.random() < 0.6:
        source = Example(to_taste(audio, rng))
        yield source
        yield _damaged(source, rng)


def from_rating(clip: Clip, rating: Rating, rng: Generator) -> Iterator[Example]:
    """The labelled clip itself, first, and then a few variations on it."""
    recording, audio = clip.recording, clip.read()
    scores = rating.scores(clip)
    if recording.role is Role.VOICE:
        source = Example(audio, scores, _activity(audio))
        yield source
        if rng.random() < 0.6:
            yield _damaged(source, rng, POOR_SINGING)
        yield from _accompanied(clip, audio, rating, rng)
        return

    voice = NO_VOICE if is_instrumental(recording) else VOICE_UNKNOWN
    source = Example(audio, scores, voice, sung=recording.role is Role.SONG and is_sung(clip))
    yield source
    # Songs are what users bring, so they get most of the damage.
    for _ in range(rng.poisson(1.4 if recording.role is Role.SONG else 0.4)):
        # The inspector's penalty for a boost is small, so the rating must not rise with one.
        yield _damaged(source, rng, BOOSTS if rng.random() < 0.4 else DRAWN_DAMAGE)
    if rng.random() < 0.3:
        yield replace(source, audio=to_taste(audio, rng), sung=False)
    if voice == NO_VOICE and rng.random() < 0.45:
        yield _with_a_lead(audio, clip, rng)
    if rng.random() < 0.06:
        yield Example(non_music.signal(rng), non_music.SCORES, NO_VOICE)


def _damaged(source: Example, rng: Generator, kinds: tuple[str, ...] = DRAWN_DAMAGE) -> Example:
    kind, severity = str(rng.choice(kinds)), rng.beta(1.2, 1.8)
    audio = damage.damaged(source.audio, kind, severity, rng)
    return Example(audio, voice=source.voice, sung=source.sung, damage=kind, severity=severity)


def _accompanied(clip: Clip, voice: Audio, rating: Rating, rng: Generator) -> Iterator[Example]:
    """A voice over backing: its rating alone is the target for `singing`."""
    backing = _backing_for(clip, voice.shape[1], rng)
    activity = _activity(voice)
    if rng.random() < 0.7:
        voice = effects.produce_voice(voice, rng)
    balance_lu = rng.normal(NORMAL_BALANCE_LU, BALANCE_SPREAD_LU)
    yield Example(
        mixed(voice, backing, balance_lu), (UNKNOWN, rating.enjoyment, UNKNOWN, UNKNOWN), activity
    )
    if rng.random() < 0.3:
        poor = _damaged(Example(voice, voice=activity), rng, POOR_SINGING)
        yield replace(poor, audio=mixed(poor.audio, backing, balance_lu))

    for kind, direction in (("vocal_buried", -1), ("vocal_too_loud", 1)):
        if rng.random() < 0.45:
            severity = rng.random()
            moved_lu = NORMAL_BALANCE_LU + direction * (9 + 6 * severity)
            heard = activity if direction > 0 else VOICE_UNKNOWN
            yield Example(
                mixed(voice, backing, moved_lu), voice=heard, damage=kind, severity=severity
            )
    if rng.random() < 0.25:
        yield Example(backing, voice=NO_VOICE)
    if rng.random() < 0.25:
        yield _with_a_lead(backing, clip, rng)


def _with_a_lead(backing: Audio, clip: Clip, rng: Generator) -> Example:
    """Something other than a voice in a voice's place, produced as one would be."""
    if rng.random() < 0.65:
        lead = synths.part(backing.shape[1], rng)
    else:
        other = effects.with_width(_shelf(clip.recording.split).draw(backing.shape[1], 9, rng), 0)
        lead = effects.apply(other, pedalboard.HighpassFilter(300), pedalboard.LowpassFilter(3000))
    return Example(
        mixed(effects.produce_voice(lead, rng), backing, rng.normal(0, 5)), voice=NO_VOICE
    )


def mixed(voice: Audio, backing: Audio, balance_lu: float) -> Audio:
    return at_loudness(voice, -26 + balance_lu) + at_loudness(backing, -26)


def _backing_for(clip: Clip, samples: int, rng: Generator) -> Audio:
    """The voice's own backing half of the time, if that plays there."""
    own = backing_of(clip.recording)
    backing = replace(clip, recording=own).read()[:, :samples] if own else None
    if (
        backing is None
        or rng.random() < 0.5
        or backing.shape[1] < samples
        or rms(backing) < gain(-48)
    ):
        backing = _shelf(clip.recording.split).draw(samples, 2, rng)
    return effects.in_stereo(backing, rng)


_shelf = cache(backing_shelf)


def _activity(voice: Audio) -> tuple[float, ...]:
    """Whether each chunk of a bare voice has singing. A breath or a note's end is unknown."""
    starts = range(0, CHUNKS_PER_WINDOW * CHUNK_SAMPLES, CHUNK_SAMPLES)
    padded = np.pad(voice, ((0, 0), (0, starts.stop - voice.shape[1])))
    levels = [rms(padded[:, start : start + CHUNK_SAMPLES]) / rms(voice) for start in starts]
    whole = [start + CHUNK_SAMPLES <= voice.shape[1] for start in starts]
    return tuple(
        1.0 if level > gain(-7) else 0.0 if level < gain(-28) and is_whole else UNKNOWN
        for level, is_whole in zip(levels, whole, strict=True)
    )
