"""The paper's ablations: the scorer trained again without MSAF, and without HiGIA."""

import torch

from songscore_models import export
from songscore_models.evaluation.agreement import with_the_teacher
from songscore_models.evaluation.figures import print_rows
from songscore_models.folders import WORK
from songscore_models.graphs.scorer import Scorer
from songscore_models.training import scorer


def train_and_measure() -> None:
    table = scorer.table()
    for name, switch in (("MSAF", "with_msaf"), ("HiGIA", "with_higia")):
        torch.manual_seed(0)
        pack = WORK / f"pack-without-{name}"
        export.write_trained_pack(pack, scorer.fit(Scorer(**{switch: False}), table))
        print_rows((f"Without {name}: {what}", figure) for what, figure in with_the_teacher(pack))
