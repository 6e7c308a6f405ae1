"""Runs before any test imports ONNX Runtime, whose telemetry is on by default."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
