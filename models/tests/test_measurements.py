"""The graphs' fixed measurements, on signals whose answers are known."""

import numpy as np
import pedalboard
import pytest
import torch

from songscore_models.data.effects import apply
from songscore_models.graphs import framing, inspector, pitch, symptoms
from songscore_models.graphs.encoder import of_the_mix
from songscore_models.graphs.measurements import BANDS
from songscore_models.training import tones

SECONDS = np.arange(framing.SAMPLES_WITH_CONTEXT) / framing.RATE


def noise():
    return np.random.default_rng(0).normal(0, 0.1, (2, len(SECONDS))).astype(np.float32)


def power(stereo):
    return framing.mid_side_stft(torch.from_numpy(stereo).float()).abs().square()


def measured(stereo):
    spectrum = torch.cat([power(stereo), torch.zeros(1, framing.FRAMES, framing.BINS)])
    waveform = torch.tensor(np.stack([stereo[0] + stereo[1], stereo[0] - stereo[1]]) / 2).float()
    return inspector.summary(of_the_mix(spectrum[None], waveform[None])[None], torch.ones(1, 2))


@pytest.mark.parametrize(
    ("curve", "plugin"),
    [
        (
            tones.peak(inspector.LEVELS_HZ / 300, torch.tensor(9.0), 1.0),
            pedalboard.PeakFilter(300, 9, 1),
        ),
        (
            tones.shelf(inspector.LEVELS_HZ / 150, torch.tensor(9.0)),
            pedalboard.LowShelfFilter(150, 9),
        ),
    ],
)
def test_an_eq_on_the_summary_is_an_eq_on_the_audio(curve, plugin):
    expected = measured(apply(noise(), plugin))[0, :BANDS]
    actual = tones.equalised(measured(noise()), curve[None])[0, :BANDS]
    assert actual == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(
    ("hertz", "is_mains"), [(50, True), (60.05, True), (49, False), (61.7, False)]
)
def test_mains_stands_out_and_the_nearest_notes_do_not(hertz, is_mains):
    summary = measured(noise() + 0.02 * np.sin(2 * np.pi * hertz * SECONDS))[0]
    over_neighbours = summary[: inspector.MEASURED][-len(symptoms.MAINS_HZ) :]
    assert (over_neighbours.max() > 2.5) == is_mains


@pytest.mark.parametrize("cents", [-35, 0, 20])
def test_a_notes_distance_from_the_scale_is_measured(cents):
    hertz = 220 * 2 ** (cents / 1200)
    note = sum(0.1 / k * np.sin(2 * np.pi * k * hertz * SECONDS) for k in range(1, 9))
    [measures] = pitch.of_tokens(power(np.stack([note, note]))[:1])
    assert 100 * np.arctan2(measures[1].item(), measures[0].item()) / (2 * np.pi) == pytest.approx(
        cents, abs=9
    )
    assert measures[-2].item() == pytest.approx(-1, abs=0.05)
