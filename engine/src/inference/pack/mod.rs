//! Model packs: a manifest, and graphs for the separator, the encoder and the scorer.

mod files;
pub(crate) mod manifest;
pub(crate) mod uvr;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::SystemTime;
use std::{fs, panic, thread};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::inference::device::gpu::Gpu;
use crate::inference::device::{Device, is_in_a_host};
use crate::inference::graph::{Graph, Unit};
use crate::inference::legend::{Legend, Model};
use crate::inference::pack::files::Files;
use crate::inference::pack::manifest::{GraphFile, Manifest, SeparatorInput};
use crate::inference::pack::uvr::MdxSettings;
use crate::inference::runtime::library::gist;

/// Shared by all plugin instances in the process. Each pack is freed with the last that uses it.
static POOL: Mutex<Vec<(Key, Weak<Pack>)>> = Mutex::new(Vec::new());

/// Which models to load, and where to run them. The default is the built-in pack.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// A pack's folder.
    pub pack: Option<PathBuf>,
    /// An MDX-Net file from UVR, to take the place of the pack's separator.
    pub separator: Option<PathBuf>,
    /// Where the graphs run.
    pub device: Device,
}

/// A loaded pack. Any number of threads may analyse with it at once.
pub struct Pack {
    manifest: Manifest,
    id: String,
    gpu: Arc<Gpu>,
    /// The name of [`Setup::separator`].
    other_separator: Option<String>,
    /// Present if the separator is an MDX-Net.
    pub(crate) mdx: Option<MdxSettings>,
    pub(crate) separator: Graph,
    pub(crate) encoder: Graph,
    pub(crate) scorer: Option<Graph>,
}

impl Pack {
    /// Shares a pack that is loaded already from the same files. The first call loads ONNX
    /// Runtime too.
    pub fn load(setup: &Setup) -> Result<Arc<Self>> {
        let files = Files(setup.pack.as_deref());
        let text = files.read("pack.toml")?;
        let manifest = Manifest::parse(&text).map_err(|cause| files.unusable(cause))?;
        let key = Key::new(setup, &text, &files.path(&manifest.separator.file.file));
        let mut pool = POOL.lock();
        pool.retain(|(_, pack)| pack.strong_count() > 0);
        let mut loaded =
            pool.iter().filter(|entry| entry.0 == key).filter_map(|entry| entry.1.upgrade());
        // One whose GPU has failed is not handed out again, so choosing it anew tries the GPU anew.
        if let Some(pack) = loaded.find(|pack| pack.device_note().is_none()) {
            return Ok(pack);
        }

        let separator = SeparatorFile::read(setup.separator.as_deref(), &files, &manifest)?;

        // The manifest has the graphs' hashes, so its own hash stands for the whole pack.
        let mut hash = Sha256::new_with_prefix(&text);
        if let Some((_, settings)) = &separator.mdx {
            hash.update(&separator.onnx);
            hash.update(serde_json::to_vec(settings).unwrap_or_default());
        }
        let id = hex::encode(&hash.finalize()[..4]);
        let name = |file: &PathBuf| file.file_name().unwrap_or_default().to_string_lossy().into();
        let (other_separator, device) = (setup.separator.as_ref().map(name), setup.device);

        let gpu = Arc::default();
        let load = |onnx, unit, unusable: &dyn Fn(String) -> Error| {
            Graph::load_on(device, &gpu, onnx, unit).map_err(|error| match error {
                Error::Model(cause) => unusable(format!("does not load ({})", gist(&cause))),
                other => other,
            })
        };
        let own = |graph: &GraphFile, onnx, unit| {
            load(onnx, unit, &|cause| files.unusable(format!("{} {cause}", graph.file)))
        };
        let read = |graph: &GraphFile, unit| own(graph, files.read_graph(graph)?, unit);
        let SeparatorFile { onnx, mdx } = separator;
        let separator_and_scorer = || -> Result<_> {
            let separator = match &mdx {
                None => own(&manifest.separator.file, onnx, Unit::Chunk)?,
                Some((file, settings)) => {
                    let graph =
                        load(onnx, Unit::Other, &|cause| unusable(file, format!("it {cause}")))?;
                    settings.check(&graph).map_err(|cause| unusable(file, cause))?;
                    graph
                }
            };
            Ok((separator, manifest.scorer.as_ref().map(|it| read(it, Unit::Window)).transpose()?))
        };
        let (others, encoder) =
            side_by_side(separator_and_scorer, || read(&manifest.encoder.file, Unit::Chunk));
        let (separator, scorer) = others?;
        let pack = Arc::new(Self {
            mdx: mdx.map(|(_, settings)| settings),
            separator,
            encoder: encoder?,
            scorer,
            manifest,
            id,
            gpu,
            other_separator,
        });
        pool.push((key, Arc::downgrade(&pack)));
        Ok(pack)
    }

    /// What the pack says of itself.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// What its results mean.
    pub fn legend(&self) -> Legend {
        let Manifest { dimensions, faults, tags, .. } = &self.manifest;
        let known = dimensions.iter().filter(|d| !d.released.is_empty());
        let released = known.map(|d| (d.name.clone(), d.released.clone())).collect();
        let separator_note = self.separator_note().map(String::from);
        Legend {
            model: self.model(),
            faults: faults.clone(),
            tags: tags.clone(),
            released,
            separator_note,
        }
    }

    /// How reports name this pack. Its `device` is where the graphs run now, which can change.
    pub fn model(&self) -> Model {
        let Manifest { name, licence, scale, dimensions, .. } = &self.manifest;
        Model {
            name: name.clone(),
            id: self.id.clone(),
            device: if self.gpu.is_in_use() { "gpu" } else { "cpu" }.into(),
            separator: self.other_separator.clone(),
            licence: licence.clone(),
            hears_faults: !self.manifest.faults.is_empty(),
            scale: *scale,
            labels: dimensions.iter().map(|d| (d.name.clone(), d.label.clone())).collect(),
            meanings: dimensions.iter().map(|d| (d.name.clone(), d.meaning.clone())).collect(),
            noise: dimensions.iter().filter_map(|d| Some((d.name.clone(), d.noise?))).collect(),
            needs_voice: dimensions
                .iter()
                .filter(|d| d.needs_voice)
                .map(|d| d.name.clone())
                .collect(),
        }
    }

    /// How many chunks to gather for the GPU, while it takes batches.
    pub(crate) fn batch(&self) -> Option<usize> {
        let mut graphs = [&self.separator, &self.encoder].into_iter().chain(&self.scorer);
        graphs.any(Graph::takes_batches).then_some(Unit::Chunk.batch())
    }

    /// A sentence for the user, if the vocal stem is not all of the vocals.
    pub fn separator_note(&self) -> Option<&'static str> {
        self.mdx.is_some_and(|mdx| mdx.is_karaoke).then_some(
            "The separator is a karaoke model: the vocal is the lead alone, and backing vocals \
             count as backing.",
        )
    }

    /// A sentence for the user, once the GPU has failed and the CPU has taken over.
    pub fn device_note(&self) -> Option<String> {
        self.gpu.note()
    }
}

/// Tells whether a pack is loaded already, without reading its graphs.
#[derive(PartialEq)]
struct Key {
    setup: Setup,
    manifest: Vec<u8>,
    /// The size and time of the separator, and of the settings beside it. The manifest has no hash
    /// of those from UVR.
    stamps: [Option<(u64, SystemTime)>; 2],
}

impl Key {
    fn new(setup: &Setup, manifest: &[u8], own_separator: &Path) -> Self {
        let separator = setup.separator.as_deref().unwrap_or(own_separator);
        let stamp = |file: &Path| {
            let metadata = file.metadata().ok()?;
            Some((metadata.len(), metadata.modified().ok()?))
        };
        let stamps = [separator, &separator.with_extension("json")].map(stamp);
        Self { setup: setup.clone(), manifest: manifest.into(), stamps }
    }
}

struct SeparatorFile {
    onnx: Cow<'static, [u8]>,
    mdx: Option<(PathBuf, MdxSettings)>,
}

impl SeparatorFile {
    /// The `other` file if there is one, or else the pack's own.
    fn read(other: Option<&Path>, files: &Files, manifest: &Manifest) -> Result<Self> {
        let own = &manifest.separator;
        let (onnx, mdx_file) = match other {
            Some(file) => {
                let onnx = fs::read(file)
                    .map_err(|cause| unusable(file, format!("it cannot be read ({cause})")))?;
                (Cow::Owned(onnx), Some(file.to_owned()))
            }
            None => {
                let file =
                    (own.takes == SeparatorInput::Mdx {}).then(|| files.path(&own.file.file));
                (files.read_graph(&own.file)?, file)
            }
        };
        let settings = |file: PathBuf| match MdxSettings::of(&file, &onnx) {
            Ok(settings) => Ok((file, settings)),
            Err(cause) => Err(unusable(&file, cause)),
        };
        Ok(Self { mdx: mdx_file.map(settings).transpose()?, onnx })
    }
}

/// Outside a host, `second` has a thread of its own.
fn side_by_side<A, B: Send>(first: impl FnOnce() -> A, second: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| {
        let other = (!is_in_a_host()).then(|| thread::Builder::new().spawn_scoped(scope, &second));
        let first = first();
        let joined = other.and_then(Result::ok).map(|other| other.join());
        (first, joined.map_or_else(&second, |it| it.unwrap_or_else(|it| panic::resume_unwind(it))))
    })
}

fn unusable(separator: &Path, cause: String) -> Error {
    Error::Separator { file: separator.to_owned(), cause }
}
