"""The GPU provider, on Chromium's SwiftShader: a GPU in software, which is right but slow."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import onnxruntime_ep_webgpu
import pytest
import torch
from songs import excerpt, write

from songscore_models import engine, export
from songscore_models.folders import BINARY, PACK
from songscore_models.rated.model import OverMuq

SWIFTSHADER = Path("/usr/lib/chromium/vk_swiftshader_icd.json")
HEAVY = {"Conv", "ConvTranspose", "Gemm", "MatMul", "Einsum", "Softmax", "LayerNormalization"}

pytestmark = [
    pytest.mark.skipif(
        not SWIFTSHADER.exists() and "CI" not in os.environ, reason="no SwiftShader"
    ),
]


@pytest.fixture(autouse=True)
def swiftshader(monkeypatch):
    monkeypatch.setenv("VK_ICD_FILENAMES", str(SWIFTSHADER))
    monkeypatch.setenv("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", "1")


def score(song, device, pack=PACK):
    return json.loads(engine.run("score", song, "--json", "--device", device, "--pack", pack))


def values(report):
    return [score["value"] for window in report["windows"] for score in window["scores"].values()]


def test_a_window_scores_as_on_the_cpu(tmp_path):
    song = write(tmp_path / "song.wav", excerpt(60, 5))
    gpu, cpu = score(song, "gpu"), score(song, "cpu")
    assert (gpu["model"]["device"], cpu["model"]["device"], gpu["warnings"]) == ("gpu", "cpu", [])
    assert values(gpu) == pytest.approx(values(cpu), abs=0.1)


def test_batches_of_chunks_and_of_windows_score_as_on_the_cpu(tmp_path):
    song = write(tmp_path / "song.wav", excerpt(60, 15))
    gpu, cpu = score(song, "gpu"), score(song, "cpu")
    assert (gpu["model"]["device"], len(gpu["windows"]), gpu["warnings"]) == ("gpu", 2, [])
    assert values(gpu) == pytest.approx(values(cpu), abs=0.1)


def test_auto_never_takes_a_software_adapter(tmp_path):
    """Long enough for the GPU's trial to be due."""
    song = write(tmp_path / "song.wav", np.tile(excerpt(0, 120), 4))
    assert score(song, "auto")["model"]["device"] == "cpu"


def test_asking_for_a_gpu_where_there_is_none_says_why(tmp_path, monkeypatch):
    monkeypatch.setenv("VK_ICD_FILENAMES", str(tmp_path / "no-driver.json"))
    song = write(tmp_path / "song.wav", excerpt(60, 4))
    command = [BINARY, "score", song, "--device", "gpu"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert "No GPU can be used" in result.stderr
    assert "Failed to get a WebGPU adapter" in result.stderr


# A window of under four chunks makes this scorer ask for more than one GPU buffer may hold.
GREEDY_PACK = {
    "separator": """(float[1, 3, 192, 1025] spectrum) => (float[1, 2, 192, 1025] mask)
        <int64[1] from = {0}, int64[1] to = {2}, int64[1] axis = {1}>
        { power = Slice(spectrum, from, to, axis)  mask = Tanh(power) }""",
    "encoder": """(float[1, 3, 192, 1025] spectrum, float[1, 2, 192, 1025] mask,
        float[1, 2, n] waveform) => (float[1, 1] features)
        <int64[2] axes = {1, 2}, int64[1] two = {2}>
        { size = Abs(waveform)  mean = ReduceMean(size, axes)  features = Squeeze(mean, two) }""",
    "scorer": """(float[1, 4, 1] features, float[1, 4] level, float[1, 4] share)
        => (float[1, 1] low, float[1, 1] high, float[1, 1] alpha)
        <float[1] four = {4}, float[1] more = {17000}, float[1] one = {1}, int64[1] time = {1},
         int64[1] wide = {17000}>
        {
            chunks = ReduceSum<keepdims = 0>(share, time)  absent = Sub(four, chunks)
            extra = Mul(absent, more)  count = Add(extra, one)  rows = Cast<to = 7>(count)
            shape = Concat<axis = 0>(rows, wide)  mean = ReduceMean<keepdims = 0>(features, time)
            large = Expand(mean, shape)  alpha = ReduceMax(large)
            low = Sub(alpha, alpha)  high = Add(low, one)
        }""",
}


# Its two scores are the size of the encoder's batch and of its own.
COUNTING_PACK = {
    "separator": GREEDY_PACK["separator"].replace("[1,", "[batch,"),
    "encoder": """(float[batch, 3, 192, 1025] spectrum, float[batch, 2, 192, 1025] mask,
        float[batch, 2, 97548] waveform) => (float[batch, 1] features)
        <int64[2] axes = {1, 2}, int64[1] two = {2}, float[1] zero = {0}>
        {
            mean = ReduceMean(waveform, axes)  row = Squeeze(mean, two)  zeros = Mul(row, zero)
            size = Shape<end = 1>(waveform)  rows = Cast<to = 1>(size)  features = Add(zeros, rows)
        }""",
    "scorer": """(float[batch, 4, 1] features, float[batch, 4] level, float[batch, 4] share)
        => (float[batch, 2] low, float[batch, 2] high, float[batch, 2] alpha)
        <int64[1] time = {1}, float[1] zero = {0}, float[1] one = {1}, float[1] hundred = {100}>
        {
            chunks = ReduceMax<keepdims = 0>(features, time)  zeros = Mul(chunks, zero)
            size = Shape<end = 1>(features)  rows = Cast<to = 1>(size)  windows = Add(zeros, rows)
            both = Concat<axis = 1>(chunks, windows)  alpha = Div(both, hundred)
            low = Mul(alpha, zero)  high = Add(low, one)
        }""",
}


def write_pack(folder, graphs, dimensions):
    manifest = export.read_manifest(PACK)
    del manifest["tags"], manifest["faults"], manifest["dimensions"][dimensions:]
    for dimension in manifest["dimensions"]:
        dimension["needs_voice"] = False
    for name, text in graphs.items():
        graph = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : 20]> {name} {text}')
        onnx.save(graph, folder / f"{name}.onnx")
        manifest[name] |= export.entry(folder / f"{name}.onnx")
    export.write_manifest(folder, manifest)


@pytest.mark.parametrize(
    ("axis", "device", "sizes"),
    [("batch", "gpu", [8, 4]), ("batch", "cpu", [1, 1]), ("1", "gpu", [1, 1])],
)
def test_only_a_gpu_gets_batches_and_only_of_graphs_with_that_axis(tmp_path, axis, device, sizes):
    graphs = {name: text.replace("batch", axis) for name, text in COUNTING_PACK.items()}
    write_pack(tmp_path, graphs, dimensions=2)
    report = score(write(tmp_path / "song.wav", excerpt(60, 30)), device, tmp_path)
    assert (report["model"]["device"], report["warnings"]) == (device, [])
    assert values(report) == pytest.approx(sizes * 5)


def test_the_cpu_takes_over_when_the_gpu_runs_out_of_memory_in_mid_song(tmp_path):
    write_pack(tmp_path, GREEDY_PACK, dimensions=1)
    whole = score(write(tmp_path / "whole.wav", excerpt(60, 10)), "gpu", tmp_path)
    assert (whole["model"]["device"], whole["warnings"]) == ("gpu", [])

    song = write(tmp_path / "song.wav", excerpt(60, 12.5))
    gpu, cpu = score(song, "gpu", tmp_path), score(song, "cpu", tmp_path)
    assert (gpu["status"], gpu["incomplete"], gpu["model"]["device"]) == ("scored", False, "cpu")
    [warning] = gpu["warnings"]
    assert warning.startswith("The GPU failed (") and warning.endswith("so the CPU took over.")
    assert len(values(gpu)) == 2
    assert values(gpu) == pytest.approx(values(cpu), abs=0.1)


@pytest.fixture(scope="module")
def provider():
    library = onnxruntime_ep_webgpu.get_library_path()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", "1")
        onnxruntime.register_execution_provider_library("webgpu", library)
    name = onnxruntime_ep_webgpu.get_ep_name()
    return next(device for device in onnxruntime.get_ep_devices() if device.ep_name == name)


def left_on_the_cpu(graph, provider, rows=1):
    options = onnxruntime.SessionOptions()
    options.add_free_dimension_override_by_name(export.BATCH, rows)
    options.add_provider_for_devices([provider], {})
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    session = onnxruntime.InferenceSession(graph, options, enable_fallback=False)
    parts = session.get_provider_graph_assignment_info()
    assert any(part.ep_name == provider.ep_name for part in parts)
    on_the_cpu = (part for part in parts if part.ep_name != provider.ep_name)
    return Counter(node.op_type for part in on_the_cpu for node in part.get_nodes())


@pytest.mark.parametrize(("name", "batch"), [("separator", 8), ("encoder", 8), ("scorer", 4)])
def test_every_node_of_the_builtin_pack_is_on_the_gpu(provider, name, batch):
    for rows in (1, batch):
        assert left_on_the_cpu(PACK / f"{name}.onnx", provider, rows) == {}


def test_the_heavy_nodes_of_the_papers_pack_are_on_the_gpu(provider, mdx_file, muq_pack, tmp_path):
    scorer = OverMuq(13, 32, torch.full([5], 0.5), []).eval().requires_grad_(False)
    features = {"features": torch.ones(1, 3, 13, 10, 32)}
    export.graph(tmp_path / "scorer.onnx", scorer, features, list(scorer.OUTPUTS))
    for graph in (mdx_file, muq_pack / "encoder.onnx", tmp_path / "scorer.onnx"):
        left = left_on_the_cpu(graph, provider)
        print(graph, left)
        assert not HEAVY & left.keys()
