"""Multi-Stem Attention Fusion (section 2.2)."""

import math

from torch import Tensor, nn


class Msaf(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.query_mix = nn.Linear(width, width)
        self.value_mix = nn.Linear(width, width)
        self.keys = nn.ModuleList(nn.Linear(width, width) for _ in ("voc", "acc"))
        self.values = nn.ModuleList(nn.Linear(width, width) for _ in ("voc", "acc"))

    def forward(self, mix: Tensor, voc: Tensor, acc: Tensor, log_weight: Tensor) -> list[Tensor]:
        """Each stem is `[batch, time, width]`, and comes back in the same order.

        `log_weight`, `[batch, time]`, keeps attention away from padding.
        """
        query, value_mix, bias = self.query_mix(mix), self.value_mix(mix), log_weight[:, None]
        out_mix, out_stems = mix, []
        for stem, key, value in zip((voc, acc), self.keys, self.values, strict=True):
            similarity = query @ key(stem).mT / math.sqrt(mix.shape[-1])  # Eq. 1
            mix_to_stem = (similarity + bias).softmax(dim=-1) @ value(stem)  # Eq. 2
            stem_to_mix = (similarity.mT + bias).softmax(dim=-1) @ value_mix  # Eq. 2
            out_mix = out_mix + mix_to_stem  # Eq. 3
            out_stems.append(stem + stem_to_mix)  # Eq. 3
        return [out_mix, *out_stems]
