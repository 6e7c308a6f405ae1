//! ONNX Runtime: loading it, and what can be asked about it.

mod embedded;
pub(crate) mod library;
pub(crate) mod provider;
#[cfg(windows)]
mod redistributable;
#[cfg(windows)]
mod wide;

use crate::error::Result;
use crate::inference::runtime::provider::Provider;

pub use self::embedded::{notices, unpacked};
pub use self::library::{Description, describe};

/// The name of the GPU that graphs can run on, or an error that says why there is none.
pub fn gpu() -> Result<String> {
    Provider::find().map(|provider| provider.name)
}
