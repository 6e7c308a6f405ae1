"""The one entry point: `python -m songscore_models [STAGE...]`, or `cargo xtask train`."""

import argparse
import logging
from collections.abc import Callable

import torch

from songscore_models import evaluation, export
from songscore_models.data import sources, teacher, voice_labels
from songscore_models.folders import PACK
from songscore_models.graphs.scorer import Scorer
from songscore_models.training import ablations, encoder, inspector, scorer, separator


def _label() -> None:
    voice_labels.label()
    teacher.label()


STAGES: dict[str, Callable[[], None]] = {
    "gather": sources.gather,
    "label": _label,
    "separator": separator.train,
    "encoder": encoder.train,
    "inspector": inspector.train,
    "scorer": scorer.train,
    "export": lambda: export.write_trained_pack(PACK, export.trained(Scorer())),
    "evaluate": lambda: evaluation.evaluate(PACK),
    "ablations": ablations.train_and_measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="songscore_models", description="Makes the built-in pack."
    )
    stages_help = f"any of {', '.join(STAGES)}; all of them, in that order, if none is named"
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=stages_help)
    stages = parser.parse_args().stages or list(STAGES)
    if unknown := set(stages) - set(STAGES):
        parser.error(f"no such stage: {', '.join(sorted(unknown))}")

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("songscore_models").setLevel(logging.INFO)
    torch.set_flush_denormal(True)
    for stage in stages:
        STAGES[stage]()


if __name__ == "__main__":
    main()
