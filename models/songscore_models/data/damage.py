"""Ways to spoil a mix, and changes that must not count as spoiling it.

Damage takes a severity from 0, noticeable, to 1, ruinous. At 0.3 it is plainly audible.
"""

from collections.abc import Callable

import numpy as np
import pedalboard
import scipy.ndimage
import scipy.signal
from numpy.random import Generator
from numpy.typing import NDArray

from songscore_models.data.audio import Audio, gain, rms
from songscore_models.data.effects import apply, log_uniform, with_width
from songscore_models.graphs.framing import RATE

Signal = NDArray[np.floating]
Damage = Callable[[Audio, float, Generator], Signal]

DAMAGE: dict[str, Damage] = {}


def _damage(function: Damage) -> Damage:
    DAMAGE[function.__name__] = function
    return function


def damaged(audio: Audio, kind: str, severity: float, rng: Generator) -> Audio:
    """The level is arbitrary, as the engine normalises it."""
    return DAMAGE[kind](audio * (0.1 / rms(audio)), severity, rng).astype(np.float32)


def _between(mild: float, severe: float, severity: float) -> float:
    """On a logarithmic scale."""
    return float(mild * (severe / mild) ** severity)


def _seconds(audio: Audio) -> Signal:
    return np.arange(audio.shape[1]) / RATE


def _boost_db(severity: float) -> float:
    return 6 + 10 * severity


def _filtered(audio: Signal, kind: str, hertz: float | list[float], order: int) -> Signal:
    sections = scipy.signal.butter(order, hertz, kind, fs=RATE, output="sos")
    filtered: Signal = scipy.signal.sosfilt(sections, audio)
    return filtered


def _under(audio: Audio, intruder: Signal, decibels: float) -> Signal:
    mixed: Signal = audio + intruder * (rms(audio) / np.std(intruder) * gain(-decibels))
    return mixed


def _envelope(audio: Audio, seconds: float) -> Signal:
    power = scipy.ndimage.uniform_filter1d(np.square(audio).mean(axis=0), int(seconds * RATE))
    envelope: Signal = np.sqrt(np.abs(power) + 1e-10)
    return envelope


def _moments(audio: Audio, per_second: float, rng: Generator) -> NDArray[np.int64]:
    return rng.integers(0, audio.shape[1], int(per_second * audio.shape[1] / RATE) + 1)


def noise(shape: tuple[int, ...], tilt_db_per_octave: float, rng: Generator) -> Signal:
    hertz = np.fft.rfftfreq(shape[-1], 1 / RATE).clip(min=20)
    spectrum = np.fft.rfft(rng.standard_normal(shape)) * hertz ** (tilt_db_per_octave / 6)
    return np.fft.irfft(spectrum, shape[-1])


@_damage
def muddy(audio: Audio, severity: float, rng: Generator) -> Signal:
    peak = pedalboard.PeakFilter(rng.uniform(220, 400), _boost_db(severity), rng.uniform(0.6, 1.5))
    return apply(audio, peak)


@_damage
def harsh(audio: Audio, severity: float, rng: Generator) -> Signal:
    hertz = rng.uniform(2400, 4000)
    return apply(audio, pedalboard.PeakFilter(hertz, _boost_db(severity), rng.uniform(0.6, 1.8)))


@_damage
def boomy(audio: Audio, severity: float, rng: Generator) -> Signal:
    shelf = pedalboard.LowShelfFilter(rng.uniform(95, 160), _boost_db(severity) + 1)
    peak = pedalboard.PeakFilter(rng.uniform(60, 100), _boost_db(severity) + 1, 0.8)
    return apply(audio, shelf if rng.random() < 0.75 else peak)


@_damage
def too_bright(audio: Audio, severity: float, rng: Generator) -> Signal:
    return apply(
        audio, pedalboard.HighShelfFilter(rng.uniform(5500, 9000), _boost_db(severity) + 1)
    )


@_damage
def thin(audio: Audio, severity: float, rng: Generator) -> Signal:
    return _filtered(audio, "highpass", _between(220, 700, severity), rng.choice([2, 2, 4, 6]))


@_damage
def dull(audio: Audio, severity: float, rng: Generator) -> Signal:
    return _filtered(audio, "lowpass", _between(5500, 1800, severity), rng.choice([2, 4, 4, 8]))


@_damage
def clipping(audio: Audio, severity: float, rng: Generator) -> Signal:
    # At a usual rate, so that the flat tops ripple as they do after the engine's resampler.
    oversampled = scipy.signal.resample_poly(audio, 3, 2, axis=1)
    ceiling = np.quantile(np.abs(oversampled[:, ::7]), 1 - _between(0.008, 0.35, severity))
    clipped: Signal = scipy.signal.resample_poly(oversampled.clip(-ceiling, ceiling), 2, 3, axis=1)
    return clipped


@_damage
def over_compression(audio: Audio, severity: float, rng: Generator) -> Signal:
    threshold_db, release_ms = -28 - 22 * severity, log_uniform(rng, 10, 120)
    attack_ms = log_uniform(rng, 0.05, 3)
    compressor = pedalboard.Compressor(threshold_db, rng.uniform(8, 25), attack_ms, release_ms)
    limiter = pedalboard.Limiter(threshold_db + 6, release_ms)
    return apply(audio, compressor if rng.random() < 0.65 else limiter)


@_damage
def hiss(audio: Audio, severity: float, rng: Generator) -> Signal:
    return _under(audio, noise(audio.shape, rng.choice([0, 0, -1.5, -3]), rng), 31 - 20 * severity)


@_damage
def hum(audio: Audio, severity: float, rng: Generator) -> Signal:
    phase = 2 * np.pi * rng.choice([50, 60]) * _seconds(audio)
    slope, harmonics = rng.uniform(0.3, 1.5), range(1, rng.integers(2, 10))
    partials = [np.sin(k * phase + rng.uniform(0, 6)) / k**slope for k in harmonics]
    return _under(audio, np.sum(partials, axis=0), 27 - 20 * severity)


@_damage
def out_of_phase(audio: Audio, severity: float, rng: Generator) -> Signal:
    # Turning one channel by up to half a cycle ends at inverted polarity.
    angle = np.pi * min(1, 0.7 + severity)
    turned = (scipy.signal.hilbert(audio[1]) * np.exp(1j * angle)).real
    return np.stack([audio[0], turned])


@_damage
def lopsided(audio: Audio, severity: float, rng: Generator) -> Signal:
    gains: Signal = rng.permutation([1, gain(-_between(7, 35, severity))])
    return audio * gains[:, None]


@_damage
def washed_out(audio: Audio, severity: float, rng: Generator) -> Signal:
    wet = 0.3 + 0.4 * severity
    return apply(audio, pedalboard.Reverb(rng.uniform(0.75, 0.98), rng.random(), wet, 0.7 - wet))


@_damage
def echo(audio: Audio, severity: float, rng: Generator) -> Signal:
    return apply(audio, pedalboard.Delay(rng.uniform(0.07, 0.35), 0.3 + 0.5 * severity, 0.5))


@_damage
def telephone(audio: Audio, severity: float, rng: Generator) -> Signal:
    band = [_between(200, 600, severity), _between(5000, 2200, severity)]
    return _filtered(audio, "bandpass", band, 3)


@_damage
def resonance(audio: Audio, severity: float, rng: Generator) -> Signal:
    hertz, q = rng.choice([log_uniform(rng, 550, 1700), rng.uniform(5000, 7000)]), rng.uniform(1, 8)
    return apply(audio, pedalboard.PeakFilter(hertz, _boost_db(severity) + 3 + q, q))


@_damage
def scooped(audio: Audio, severity: float, rng: Generator) -> Signal:
    cut = pedalboard.PeakFilter(log_uniform(rng, 600, 2500), -12 - 16 * severity, 0.6)
    return apply(audio, cut)


@_damage
def starved_codec(audio: Audio, severity: float, rng: Generator) -> Signal:
    """Keeps only the strongest cells of the spectrogram, as a low bit rate or a denoiser does."""
    transform = scipy.signal.ShortTimeFFT(scipy.signal.get_window("hann", 1024), 512, RATE)
    cells = transform.stft(audio)
    tilted = np.abs(cells) * np.sqrt(transform.f + 200)[:, None]
    kept = cells * (tilted > np.quantile(tilted, 1 - _between(0.25, 0.03, severity)))
    restored: Signal = transform.istft(kept, k1=audio.shape[1])
    return restored


@_damage
def bit_crushed(audio: Audio, severity: float, rng: Generator) -> Signal:
    step = _between(0.02, 0.15, severity)
    return np.round(audio / step) * step


@_damage
def overdriven(audio: Audio, severity: float, rng: Generator) -> Signal:
    bias = rng.choice([0, 0.5])
    saturated: Signal = np.tanh(audio * _between(9, 70, severity) + bias) - np.tanh(bias)
    return saturated


@_damage
def dropouts(audio: Audio, severity: float, rng: Generator) -> Signal:
    holed = audio.copy()
    for start in _moments(audio, _between(0.6, 4, severity), rng):
        holed[:, start : start + int(log_uniform(rng, 0.01, 0.12) * RATE)] = 0
    return holed


@_damage
def clicks(audio: Audio, severity: float, rng: Generator) -> Signal:
    crackling = audio.copy()
    for start in _moments(audio, _between(1.5, 30, severity), rng):
        crackling[:, start : start + rng.integers(1, 12)] += rng.normal(0, 0.4)
    return crackling


@_damage
def wow(audio: Audio, severity: float, rng: Generator) -> Signal:
    hertz, depth = log_uniform(rng, 0.7, 9), _between(0.012, 0.06, severity)
    seconds = _seconds(audio)
    places = RATE * (seconds + depth / (2 * np.pi * hertz) * np.sin(2 * np.pi * hertz * seconds))
    return np.stack([scipy.ndimage.map_coordinates(channel, [places]) for channel in audio])


@_damage
def comb_filtered(audio: Audio, severity: float, rng: Generator) -> Signal:
    delay = int(log_uniform(rng, 0.0005, 0.012) * RATE)
    return audio + (0.75 + 0.25 * severity) * np.roll(audio, delay, axis=1)


@_damage
def pumping(audio: Audio, severity: float, rng: Generator) -> Signal:
    wave = (1 + np.sin(2 * np.pi * log_uniform(rng, 1.5, 12) * _seconds(audio))) / 2
    pumped: Signal = audio * 10 ** (-(9 + 18 * severity) * wave / 20)
    return pumped


@_damage
def whine(audio: Audio, severity: float, rng: Generator) -> Signal:
    tone = np.sin(2 * np.pi * log_uniform(rng, 800, 12_000) * _seconds(audio))
    return _under(audio, tone, 24 - 18 * severity)


@_damage
def rumble(audio: Audio, severity: float, rng: Generator) -> Signal:
    low = _filtered(noise(audio.shape, -3, rng), "lowpass", rng.uniform(50, 300), 2)
    return _under(audio, low, 8 - 12 * severity)


@_damage
def aliased(audio: Audio, severity: float, rng: Generator) -> Signal:
    hold = round(_between(4, 12, severity))
    return audio[:, np.arange(audio.shape[1]) // hold * hold]


@_damage
def ring_modulated(audio: Audio, severity: float, rng: Generator) -> Signal:
    depth = 0.4 + 0.6 * severity
    carrier: Signal = np.sin(2 * np.pi * log_uniform(rng, 30, 400) * _seconds(audio))
    return audio * (1 - depth + depth * carrier)


@_damage
def gated(audio: Audio, severity: float, rng: Generator) -> Signal:
    envelope = _envelope(audio, 0.03)
    is_open = envelope > np.quantile(envelope, 0.15 + 0.4 * severity)
    chopped: Signal = audio * scipy.ndimage.uniform_filter1d(is_open.astype(float), RATE // 200)
    return chopped


@_damage
def stuttering(audio: Audio, severity: float, rng: Generator) -> Signal:
    stuck = audio.copy()
    for start in _moments(audio, _between(0.6, 3, severity), rng):
        grain, stretch = audio[:, start : start + rng.integers(256, 1024)], stuck[:, start:]
        repeated = np.tile(grain, rng.integers(4, 10))[:, : stretch.shape[1]]
        stretch[:, : repeated.shape[1]] = repeated
    return stuck


# Never trained on, so that evaluation can tell how unknown kinds of damage fare.
HELD_OUT = ("aliased", "ring_modulated", "gated", "stuttering")


def to_taste(audio: Audio, rng: Generator) -> Audio:
    """The same mix as another engineer, edit or delivery format might have it."""
    bands = [pedalboard.PeakFilter(log_uniform(rng, 60, 12_000), rng.uniform(-3, 3)) for _ in "ab"]
    audio = with_width(apply(audio, *bands), rng.choice([0, 0.6, 1, 1, 1.3]))
    seconds, edit = _seconds(audio), rng.choice(["none", "short", "fade", "pause", "limit"])
    if edit == "short":
        audio = audio[:, : int(rng.uniform(3.1, 9) * RATE)]
    elif edit == "fade":
        ramp = ((seconds[-1] - seconds) / rng.uniform(2, 10)).clip(max=1) ** rng.uniform(1, 4)
        audio = audio * ramp[:: rng.choice([1, 1, -1])].astype(np.float32)
    elif edit == "pause":
        # A song's last note, and the near-silence after it.
        decay = np.exp(-(seconds - rng.uniform(5, 9)).clip(min=0) / log_uniform(rng, 0.02, 0.5))
        audio = (audio * decay + rng.normal(0, gain(-90), audio.shape)).astype(np.float32)
    elif edit == "limit":
        audio = apply(audio, pedalboard.Compressor(20 * np.log10(rms(audio)), 2, 20, 150))
    return audio
