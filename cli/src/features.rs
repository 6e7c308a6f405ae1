//! `songscore features`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use songscore_engine::{Decoder, Pack, scorer_inputs};

#[derive(clap::Args)]
pub struct Arguments {
    /// Audio files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The safetensors file to write. Its tensors are named FILE_NUMBER/WINDOW_NUMBER/INPUT
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(pack: &Arc<Pack>, arguments: &Arguments) -> anyhow::Result<()> {
    let mut tensors = Vec::new();
    for (file, path) in arguments.files.iter().enumerate() {
        let inputs = Decoder::open(path).and_then(|audio| scorer_inputs(pack.clone(), audio));
        for (window, input) in
            inputs.with_context(|| path.display().to_string())?.iter().enumerate()
        {
            for (name, shape, values) in input.tensors() {
                let bytes: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
                tensors.push((format!("{file}/{window}/{name}"), shape.to_vec(), bytes));
            }
        }
    }
    let views = tensors
        .iter()
        .map(|(name, shape, bytes)| Ok((name, TensorView::new(Dtype::F32, shape.clone(), bytes)?)));
    let views = views.collect::<anyhow::Result<Vec<_>>>()?;
    Ok(safetensors::serialize_to_file(views, None, &arguments.output)?)
}
