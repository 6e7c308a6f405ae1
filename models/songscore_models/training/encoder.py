"""Makes the encoder: musicnn with output layers of its own, and the texture networks."""

from safetensors.torch import save_file
from torch import nn

from songscore_models.data.musicnn_weights import published
from songscore_models.folders import TAGS_FILE, WEIGHTS
from songscore_models.graphs.encoder import TEXTURES, Encoder
from songscore_models.training import tags, texture


def train() -> None:
    encoder = Encoder()
    encoder.musicnn, names = published("MSD")
    tags.retrain(encoder.musicnn)
    encoder.textures = nn.ModuleList(texture.trained(seed) for seed in range(TEXTURES))
    save_file(encoder.state_dict(), WEIGHTS / "encoder.safetensors")
    TAGS_FILE.write_text("".join(f"{name}\n" for name in names), encoding="utf-8")
