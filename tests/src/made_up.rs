//! Packs and separators with made-up graphs, to see how they are chosen and shown.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

/// A pack's terms, in [`pack_of`].
pub const MADE_UP_LICENCE: &str = "For tests only: its scores mean nothing";

/// A copy of the built-in pack, to damage.
pub fn copy_of_the_pack() -> TempDir {
    let copy = TempDir::new().unwrap();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../models/builtin")).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}

/// The built-in separator and encoder, with no tags, under a scorer that has these dimensions and
/// no faults. Its scores follow nothing but the audio's level.
pub fn pack_of(labels: &[&str], scale: [f32; 2]) -> TempDir {
    pack_with(labels, scale, &[constant("nothing", &[], &[0.0])])
}

/// The same, with a scorer that is slow on a CPU and quick on a GPU, where a window that is not whole
/// asks for more than one buffer may hold. It tells them apart by the tiny numbers that a GPU drops.
pub fn pack_for_a_gpu(labels: &[&str], scale: [f32; 2]) -> TempDir {
    let most = |input, output| node_with("ReduceMax", &[input], output, Some(("keepdims", 0)));
    let square = |name: &str, side: &str, most: f32| {
        let [sides, more, count, shape] = ["s", "m", "c", "h"].map(|it| format!("{name}_{it}"));
        let nodes = [
            constant(&sides, &[2], &[most; 2]),
            node("Mul", &[side, &sides], &more),
            node("Add", &[&more, "one"], &count),
            node_with("Cast", &[&count], &shape, Some(("to", INT64))),
            node("Expand", &["is_cpu", &shape], name),
        ];
        nodes.concat()
    };
    let numbers = [("zero", 0.0), ("one", 1.0), ("four", 4.0), ("tiny", 1e-20), ("huge", 1e20)];
    let burden = [
        numbers.map(|(name, value)| constant(name, &[], &[value])).concat(),
        node("Mul", &["share", "tiny"], "small"),
        node("Mul", &["small", "tiny"], "dropped"),
        node("Mul", &["dropped", "huge"], "kept"),
        node("Mul", &["kept", "huge"], "restored"),
        most("restored", "is_cpu"),
        square("factor", "is_cpu", 4_500.0),
        node("MatMul", &["factor", "factor"], "product"),
        node_with("ReduceSum", &["share"], "chunks", Some(("keepdims", 0))),
        node("Sub", &["four", "chunks"], "absent"),
        node("Sub", &["one", "is_cpu"], "is_gpu"),
        node("Mul", &["absent", "is_gpu"], "greed"),
        square("buffer", "greed", 17_000.0),
        most("product", "slow"),
        most("buffer", "large"),
        node("Add", &["slow", "large"], "both"),
        node("Mul", &["both", "zero"], "nothing"),
    ];
    pack_with(labels, scale, &burden)
}

/// The scorer first works out `nothing`, by way of `burden`.
fn pack_with(labels: &[&str], scale: [f32; 2], burden: &[Vec<u8>]) -> TempDir {
    let (folder, count) = (copy_of_the_pack(), labels.len());
    let mut rng = fastrand::Rng::with_seed(1);
    let weights: Vec<_> = (0..4 * count).map(|_| rng.f32() - 0.5).collect();
    let scorer = [
        burden.concat(),
        constant("weights", &[4, count], &weights),
        constant("half", &[], &[0.5]),
        constant("width", &[], &[0.25]),
        node("MatMul", &["level", "weights"], "weighed"),
        node("Add", &["weighed", "nothing"], "sum"),
        node("Sigmoid", &["sum"], "alpha"),
        node("Mul", &["alpha", "half"], "low"),
        node("Add", &["low", "width"], "high"),
        node("Identity", &["share"], "voice"),
    ];
    let scorer =
        model(&scorer, &["features", "level", "share"], &["low", "high", "alpha", "voice"]);
    let mut encoder = fs::read(folder.path().join("encoder.onnx")).unwrap();
    for at in 0..encoder.len() {
        if encoder[at..].starts_with(b"\x04tags") {
            encoder[at + 1] = b'_';
        }
    }

    let file = folder.path().join("pack.toml");
    let mut manifest: serde_json::Value = toml::from_slice(&fs::read(&file).unwrap()).unwrap();
    for (name, onnx) in [("scorer", scorer), ("encoder", encoder)] {
        manifest[name]["sha256"] = hex::encode(Sha256::digest(&onnx)).into();
        fs::write(folder.path().join(name).with_extension("onnx"), onnx).unwrap();
    }
    let dimensions = labels.iter().map(|label| {
        let name = label.to_lowercase().replace(' ', "_");
        json!({"name": name, "label": label, "meaning": format!("as listeners rate {label}")})
    });
    manifest["dimensions"] = dimensions.collect();
    [manifest["name"], manifest["licence"]] = ["made-up", MADE_UP_LICENCE].map(Into::into);
    (manifest["scale"], manifest["tags"], manifest["faults"]) =
        (json!(scale), json!([]), json!([]));
    fs::write(file, toml::to_string(&manifest).unwrap()).unwrap();
    folder
}

/// An MDX-Net file that takes the mix under 5.5 kHz for the vocal. Each of its `burdens` costs a
/// billion operations for every 12 s of audio.
pub fn separator_in(folder: &Path, burdens: usize) -> PathBuf {
    let mut nodes = vec![constant("zero", &[], &[0.0]), node("Mul", &["input", "zero"], "0")];
    let burden = |n: usize| node("MatMul", &[&n.to_string(), "input"], &(n + 1).to_string());
    nodes.extend((0..burdens).map(burden));
    nodes.push(node("Add", &[&burdens.to_string(), "input"], "output"));
    let settings = json!({
        "compensate": 1.0, "primary_stem": "Vocals",
        "mdx_dim_f_set": 512, "mdx_dim_t_set": 9, "mdx_n_fft_scale_set": 4096,
    });
    let file = folder.join("Made-up Vocals.onnx");
    fs::write(file.with_extension("json"), settings.to_string()).unwrap();
    fs::write(&file, model(&nodes, &["input"], &["output"])).unwrap();
    file
}

// The little of ONNX's protocol buffers that these need. The numbers are those of its fields.

const INT64: usize = 7;

fn varint(value: usize) -> Vec<u8> {
    if value < 128 {
        vec![value as u8]
    } else {
        [vec![value as u8 | 128], varint(value >> 7)].concat()
    }
}

fn number(field: usize, value: usize) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn bytes(field: usize, value: impl AsRef<[u8]>) -> Vec<u8> {
    [&varint(field << 3 | 2), &varint(value.as_ref().len()), value.as_ref()].concat()
}

fn node(operator: &str, inputs: &[&str], output: &str) -> Vec<u8> {
    node_with(operator, inputs, output, None)
}

fn node_with(
    operator: &str,
    inputs: &[&str],
    output: &str,
    setting: Option<(&str, usize)>,
) -> Vec<u8> {
    let inputs = inputs.iter().flat_map(|input| bytes(1, input)).collect();
    let setting =
        setting.map(|it| bytes(5, [bytes(1, it.0), number(3, it.1), number(20, 2)].concat()));
    bytes(1, [inputs, bytes(2, output), bytes(4, operator), setting.unwrap_or_default()].concat())
}

fn constant(name: &str, shape: &[usize], values: &[f32]) -> Vec<u8> {
    let shape = shape.iter().flat_map(|&size| number(1, size)).collect();
    let values: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    bytes(5, [shape, number(2, 1), bytes(8, name), bytes(9, values)].concat())
}

fn model(parts: &[Vec<u8>], inputs: &[&str], outputs: &[&str]) -> Vec<u8> {
    let floats = |field, names: &[&str]| -> Vec<u8> {
        let tensor = |name: &&str| {
            // Only an MDX-Net has to say how many dimensions it takes.
            let shape = if *name == "input" { bytes(2, bytes(1, []).repeat(4)) } else { vec![] };
            let kind = bytes(2, bytes(1, [number(1, 1), shape].concat()));
            bytes(field, [bytes(1, name), kind].concat())
        };
        names.iter().flat_map(tensor).collect()
    };
    let graph = [parts.concat(), bytes(2, "graph"), floats(11, inputs), floats(12, outputs)];
    [number(1, 8), bytes(8, number(2, 17)), bytes(7, graph.concat())].concat()
}
