//! Prints a line of JSON for each audio file that is named: its report, and its edges' cues.
//! `fit.py` measures the sections by these, and fits the cues' weights.

use std::path::Path;

use serde_json::json;
use songscore_engine::{Analyzer, Decoder, Pack, Result, Setup};

fn main() -> Result<()> {
    let pack = Pack::load(&Setup::default())?;
    for path in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let mut file = Decoder::open(Path::new(&path))?;
        let mut analyzer = Analyzer::new(pack.clone(), file.rate(), false)?;
        while let Some(frames) = file.next_block()? {
            analyzer.push(frames, &[])?;
        }
        let report = analyzer.finish()?;
        println!(
            "{}",
            json!({"file": path, "report": report, "cues": analyzer.song().form().edge_cues()})
        );
    }
    Ok(())
}
