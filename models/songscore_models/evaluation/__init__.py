"""Measures a pack through the `songscore` binary, on artists that training never saw."""

from pathlib import Path

from songscore_models.evaluation import agreement, faults, invariance, vocals
from songscore_models.evaluation.figures import print_rows


def evaluate(pack: Path) -> None:
    """Prints each figure as it is measured. The model card explains them."""
    for measure in (
        agreement.with_the_teacher,
        faults.sensitivity,
        faults.repairs_and_fades,
        faults.false_alarms,
        vocals.separation,
        vocals.balance,
        vocals.poor_singing,
        vocals.instrumentals,
        invariance.largest_moves,
    ):
        print_rows(measure(pack))
