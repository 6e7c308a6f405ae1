"""Where the pipeline reads and writes."""

import os
from pathlib import Path

MODELS = Path(__file__).resolve().parent.parent
REPOSITORY = MODELS.parent

# Committed: what took CPU-hours to make.
LABELS = MODELS / "labels"
WEIGHTS = MODELS / "weights"
TAGS_FILE = WEIGHTS / "tags.txt"
PACK = MODELS / "builtin"

# The list of usable Emotify files and the first teacher labels. Not ours to redistribute.
DATA = Path(os.environ.get("SONGSCORE_DATA", REPOSITORY.parent / "shared" / "data"))

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target"))
BINARY = TARGET / "release" / "songscore"

# Downloads, features and checkpoints. Everything here can be made again.
WORK = Path(os.environ.get("SONGSCORE_WORK", TARGET / "training"))
SOURCES = WORK / "sources"
