//! Model packs: a manifest, and graphs for the separator, the encoder and the scorer.

mod graph;
mod manifest;

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, Weak};
use std::{fs, io};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use self::graph::Graph;
pub(crate) use self::manifest::Framing;
use self::manifest::GraphFile;
pub use self::manifest::{Dimension, Fault, Manifest};
use crate::{Error, Legend, Model, Result};

macro_rules! builtin_files {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../../models/builtin/", $name)))),*]
    };
}

static BUILTIN_FILES: [(&str, &[u8]); 4] =
    builtin_files!["pack.toml", "separator.onnx", "encoder.onnx", "scorer.onnx"];

/// Shared by all plugin instances in the process, and freed with the last of them.
static BUILTIN: Mutex<Weak<Pack>> = Mutex::new(Weak::new());

/// A loaded pack. Any number of threads may analyse with it at once.
pub struct Pack {
    manifest: Manifest,
    id: String,
    pub(crate) separator: Graph,
    pub(crate) encoder: Graph,
    pub(crate) scorer: Option<Graph>,
}

impl Pack {
    /// Loads the pack in `folder`, or the built-in one. The first call loads ONNX Runtime too.
    pub fn load(folder: Option<&Path>) -> Result<Arc<Self>> {
        if let Some(folder) = folder {
            return Self::read(folder, |name| fs::read(folder.join(name)).map(Cow::Owned));
        }
        let mut shared = BUILTIN.lock();
        if let Some(pack) = shared.upgrade() {
            return Ok(pack);
        }
        let pack = Self::read(Path::new("builtin"), |name| {
            let file = BUILTIN_FILES.iter().find(|file| file.0 == name);
            Ok(Cow::Borrowed(file.ok_or(io::ErrorKind::NotFound)?.1))
        })?;
        *shared = Arc::downgrade(&pack);
        Ok(pack)
    }

    fn read(
        pack: &Path,
        read_file: impl Fn(&str) -> io::Result<Cow<'static, [u8]>>,
    ) -> Result<Arc<Self>> {
        let unusable = |cause| Error::Pack { pack: pack.to_owned(), cause };
        let read = |name: &str| {
            read_file(name).map_err(|cause| unusable(format!("{name} cannot be read ({cause})")))
        };
        let load = |GraphFile { file, sha256 }: &GraphFile| {
            let onnx = read(file)?;
            if hex::encode(Sha256::digest(&onnx)) != *sha256 {
                return Err(unusable(format!("{file} is damaged (its hash is not pack.toml's)")));
            }
            Graph::load(onnx).map_err(|error| match error {
                Error::Model(cause) => unusable(format!("{file} does not load ({cause})")),
                other => other,
            })
        };

        let text = read("pack.toml")?;
        let manifest = Manifest::parse(&text).map_err(unusable)?;
        Ok(Arc::new(Self {
            // The manifest has the graphs' hashes, so its own hash stands for the whole pack.
            id: hex::encode(&Sha256::digest(&text)[..4]),
            separator: load(&manifest.separator.file)?,
            encoder: load(&manifest.encoder.file)?,
            scorer: manifest.scorer.as_ref().map(load).transpose()?,
            manifest,
        }))
    }

    /// What the pack says of itself.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// What its results mean.
    pub fn legend(&self) -> Legend {
        let Manifest { faults, tags, .. } = &self.manifest;
        Legend { model: self.model(), faults: faults.clone(), tags: tags.clone() }
    }

    /// How reports name this pack.
    pub fn model(&self) -> Model {
        let Manifest { name, scale, dimensions, .. } = &self.manifest;
        Model {
            name: name.clone(),
            id: self.id.clone(),
            device: "cpu".into(),
            scale: *scale,
            labels: dimensions.iter().map(|d| (d.name.clone(), d.label.clone())).collect(),
            meanings: dimensions.iter().map(|d| (d.name.clone(), d.meaning.clone())).collect(),
        }
    }
}
