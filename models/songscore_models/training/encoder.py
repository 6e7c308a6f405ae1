"""Makes the encoder: musicnn with output layers of its own, and the texture network."""

from safetensors.torch import save_file

from songscore_models.data.musicnn_weights import published
from songscore_models.folders import TAGS_FILE, WEIGHTS
from songscore_models.graphs.encoder import Encoder
from songscore_models.training import tags, texture


def train() -> None:
    encoder = Encoder()
    encoder.musicnn, names = published("MSD")
    tags.retrain(encoder.musicnn)
    encoder.texture = texture.trained()
    save_file(encoder.state_dict(), WEIGHTS / "encoder.safetensors")
    TAGS_FILE.write_text("".join(f"{name}\n" for name in names), encoding="utf-8")
