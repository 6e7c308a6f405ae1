"""Damage that lowers a score without a finding of its own."""

import io

import numpy as np
import pedalboard
import scipy.ndimage
import scipy.signal
import soxr
from numpy.random import Generator
from pedalboard.io import AudioFile

from songscore_models.data.audio import Audio
from songscore_models.data.damage.tools import (
    Cells,
    Kinds,
    Signal,
    between,
    boost_db,
    butterworth,
    envelope_of,
    moments,
    noise,
    read_at,
    through_stft,
    times,
    under,
)
from songscore_models.data.effects import apply, log_uniform
from songscore_models.graphs.framing import RATE

KINDS = Kinds()


@KINDS.add
def washed_out(audio: Audio, severity: float, rng: Generator) -> Signal:
    wet = 0.3 + 0.4 * severity
    return apply(audio, pedalboard.Reverb(rng.uniform(0.75, 0.98), rng.random(), wet, 0.7 - wet))


@KINDS.add
def echo(audio: Audio, severity: float, rng: Generator) -> Signal:
    return apply(audio, pedalboard.Delay(rng.uniform(0.07, 0.35), 0.3 + 0.5 * severity, 0.5))


@KINDS.add
def telephone(audio: Audio, severity: float, rng: Generator) -> Signal:
    band = [between(200, 600, severity), between(5000, 2200, severity)]
    return butterworth(audio, "bandpass", band, 3)


@KINDS.add
def resonance(audio: Audio, severity: float, rng: Generator) -> Signal:
    hertz, q = rng.choice([log_uniform(rng, 550, 1700), rng.uniform(5000, 7000)]), rng.uniform(1, 8)
    return apply(audio, pedalboard.PeakFilter(hertz, boost_db(severity) + 3 + q, q))


@KINDS.add
def scooped(audio: Audio, severity: float, rng: Generator) -> Signal:
    cut = pedalboard.PeakFilter(log_uniform(rng, 600, 2500), -12 - 16 * severity, 0.6)
    return apply(audio, cut)


@KINDS.add
def starved_codec(audio: Audio, severity: float, rng: Generator) -> Signal:
    """Keeps only the strongest cells of the spectrogram, as a low bit rate or a denoiser does."""

    def strongest(cells: Cells) -> Cells:
        tilted = np.abs(cells) * np.sqrt(np.arange(cells.shape[1]) + 6)[:, None]
        kept: Cells = cells * (tilted > np.quantile(tilted, 1 - between(0.25, 0.03, severity)))
        return kept

    return through_stft(audio, 1024, strongest)


@KINDS.add
def bit_crushed(audio: Audio, severity: float, rng: Generator) -> Signal:
    step = between(0.02, 0.15, severity)
    return np.round(audio / step) * step


@KINDS.add
def overdriven(audio: Audio, severity: float, rng: Generator) -> Signal:
    bias = rng.choice([0, 0.5])
    saturated: Signal = np.tanh(audio * between(9, 70, severity) + bias) - np.tanh(bias)
    return saturated


@KINDS.add
def dropouts(audio: Audio, severity: float, rng: Generator) -> Signal:
    holed = audio.copy()
    for start in moments(audio, between(0.6, 4, severity), rng):
        holed[:, start : start + int(log_uniform(rng, 0.01, 0.12) * RATE)] = 0
    return holed


@KINDS.add
def clicks(audio: Audio, severity: float, rng: Generator) -> Signal:
    crackling = audio.copy()
    for start in moments(audio, between(1.5, 30, severity), rng):
        crackling[:, start : start + rng.integers(1, 12)] += rng.normal(0, 0.4)
    return crackling


@KINDS.add
def wow(audio: Audio, severity: float, rng: Generator) -> Signal:
    hertz, depth = log_uniform(rng, 0.7, 9), between(0.012, 0.06, severity)
    seconds = times(audio)
    return read_at(
        audio, seconds + depth / (2 * np.pi * hertz) * np.sin(2 * np.pi * hertz * seconds)
    )


@KINDS.add
def comb_filtered(audio: Audio, severity: float, rng: Generator) -> Signal:
    delay = int(log_uniform(rng, 0.0005, 0.012) * RATE)
    return audio + (0.75 + 0.25 * severity) * np.roll(audio, delay, axis=1)


@KINDS.add
def pumping(audio: Audio, severity: float, rng: Generator) -> Signal:
    wave = (1 + np.sin(2 * np.pi * log_uniform(rng, 1.5, 12) * times(audio))) / 2
    pumped: Signal = audio * 10 ** (-(9 + 18 * severity) * wave / 20)
    return pumped


@KINDS.add
def whine(audio: Audio, severity: float, rng: Generator) -> Signal:
    tone = np.sin(2 * np.pi * log_uniform(rng, 800, 12_000) * times(audio))
    return under(audio, tone, 24 - 18 * severity)


@KINDS.add
def rumble(audio: Audio, severity: float, rng: Generator) -> Signal:
    low = butterworth(noise(audio.shape, -3, rng), "lowpass", rng.uniform(50, 300), 2)
    return under(audio, low, 8 - 12 * severity)


@KINDS.add
def aliased(audio: Audio, severity: float, rng: Generator) -> Signal:
    hold = round(between(4, 12, severity))
    return audio[:, np.arange(audio.shape[1]) // hold * hold]


@KINDS.add
def ring_modulated(audio: Audio, severity: float, rng: Generator) -> Signal:
    depth = 0.4 + 0.6 * severity
    carrier: Signal = np.sin(2 * np.pi * log_uniform(rng, 30, 400) * times(audio))
    return audio * (1 - depth + depth * carrier)


@KINDS.add
def gated(audio: Audio, severity: float, rng: Generator) -> Signal:
    envelope = envelope_of(audio, 0.03)
    is_open = envelope > np.quantile(envelope, 0.15 + 0.4 * severity)
    chopped: Signal = audio * scipy.ndimage.uniform_filter1d(is_open.astype(float), RATE // 200)
    return chopped


@KINDS.add
def stuttering(audio: Audio, severity: float, rng: Generator) -> Signal:
    stuck = audio.copy()
    for start in moments(audio, between(0.6, 3, severity), rng):
        grain, stretch = audio[:, start : start + rng.integers(256, 1024)], stuck[:, start:]
        repeated = np.tile(grain, rng.integers(4, 10))[:, : stretch.shape[1]]
        stretch[:, : repeated.shape[1]] = repeated
    return stuck


@KINDS.add
def mp3(audio: Audio, severity: float, rng: Generator) -> Signal:
    """At 56 to 32 kbit/s, and at a rate that an encoder might choose for that."""
    kilobits, rate = 56 - 8 * round(3 * severity), int(rng.choice([16_000, 22_050, 32_000]))
    encoded = AudioFile.encode(
        soxr.resample(audio.T / 2, RATE, rate).T, rate, "mp3", 2, quality=kilobits
    )
    with AudioFile(io.BytesIO(encoded)) as file:
        decoded: Signal = soxr.resample(file.read(file.frames).T, rate, RATE).T
    return decoded[:, : audio.shape[1]]


@KINDS.add
def phasing(audio: Audio, severity: float, rng: Generator) -> Signal:
    hertz, feedback = log_uniform(rng, 0.3, 4), 0.3 + 0.5 * severity
    phaser = pedalboard.Phaser(hertz, 0.9, log_uniform(rng, 500, 2000), feedback)
    flanger = pedalboard.Chorus(hertz, rng.uniform(0.1, 0.6), rng.uniform(2, 12), feedback)
    return apply(audio, phaser if rng.random() < 0.4 else flanger)


@KINDS.add
def bad_room(audio: Audio, severity: float, rng: Generator) -> Signal:
    decay_s = between(0.5, 3, severity)
    seconds = np.arange(int(decay_s * RATE)) / RATE
    room = noise((int(rng.integers(1, 3)), len(seconds)), rng.uniform(-2, 0), rng)
    wet = scipy.signal.fftconvolve(audio, room * 1e-3 ** (seconds / decay_s), axes=1)
    return under(audio, wet[:, : audio.shape[1]], 2 - 12 * severity)


@KINDS.add
def notched(audio: Audio, severity: float, rng: Generator) -> Signal:
    low = log_uniform(rng, 300, 3000)
    return butterworth(
        audio, "bandstop", [low, low * between(1.8, 4, severity)], rng.choice([2, 4])
    )


@KINDS.add
def bleed(audio: Audio, severity: float, rng: Generator) -> Signal:
    """Other music, out of time and out of key."""
    seconds = times(audio)
    other = read_at(audio, (seconds * rng.choice([0.8, 0.91, 1.09, 1.3]) + 4) % seconds[-1])
    return under(audio, other, 8 - 8 * severity)


@KINDS.add
def interference(audio: Audio, severity: float, rng: Generator) -> Signal:
    """Wind, traffic or static: a band of noise that comes and goes."""
    low = log_uniform(rng, 60, 3000)
    band = butterworth(noise(audio.shape, -2, rng), "bandpass", [low, 5 * low], 2)
    seconds, knots = times(audio), rng.normal(0, 1, rng.integers(4, 60))
    swell = np.exp(np.interp(seconds, np.linspace(0, seconds[-1], len(knots)), knots))
    return under(audio, band * swell, 16 - 14 * severity)


@KINDS.add
def rectified(audio: Audio, severity: float, rng: Generator) -> Signal:
    lopped: Signal = audio + between(0.35, 1, severity) * np.abs(audio)
    return butterworth(lopped, "highpass", 15, 2)


@KINDS.add
def level_jumps(audio: Audio, severity: float, rng: Generator) -> Signal:
    step = int(log_uniform(rng, 0.1, 0.8) * RATE)
    decibels = rng.uniform(-10 - 15 * severity, 0, audio.shape[1] // step + 1)
    jumping: Signal = audio * np.repeat(10 ** (decibels / 20), step)[: audio.shape[1]]
    return jumping


@KINDS.add
def frequency_shifted(audio: Audio, severity: float, rng: Generator) -> Signal:
    turning = np.exp(2j * np.pi * between(25, 150, severity) * times(audio))
    shifted: Signal = (scipy.signal.hilbert(audio) * turning).real
    return shifted


@KINDS.add
def smeared(audio: Audio, severity: float, rng: Generator) -> Signal:
    """Random phases, as a poor time stretch leaves."""
    turn = between(2, 3.2, severity)
    return through_stft(
        audio, 4096, lambda c: c * np.exp(1j * rng.uniform(-turn, turn, c.shape[1:]))
    )


@KINDS.add
def crossover_distorted(audio: Audio, severity: float, rng: Generator) -> Signal:
    dead = between(0.02, 0.1, severity)
    notched: Signal = audio - audio.clip(-dead, dead)
    return notched


@KINDS.add
def garbled(audio: Audio, severity: float, rng: Generator) -> Signal:
    """Short pieces play backwards."""
    jumbled = audio.copy()
    for start in moments(audio, between(2, 10, severity), rng):
        piece = slice(start, start + int(rng.uniform(0.03, 0.15) * RATE))
        jumbled[:, piece] = audio[:, piece][:, ::-1]
    return jumbled
