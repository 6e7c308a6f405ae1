//! One ONNX graph, which any number of threads may run at once.

use std::borrow::Cow;

use ort::session::{Session, SessionInputValue, SessionOutputs};
use ort::value::TensorRef;
use parking_lot::Mutex;

use crate::{Error, Result, runtime};

/// A named input: its shape, and its values in row-major order.
type Input<'a> = (&'a str, &'a [usize], &'a [f32]);

pub(crate) struct Graph {
    onnx: Cow<'static, [u8]>,
    /// A session runs on one thread at a time, so there are as many as were ever busy at once.
    idle: Mutex<Vec<Session>>,
}

pub(crate) struct Outputs<'a>(SessionOutputs<'a>);

impl Graph {
    pub fn load(onnx: Cow<'static, [u8]>) -> Result<Self> {
        let idle = Mutex::new(vec![session(&onnx)?]);
        Ok(Self { onnx, idle })
    }

    /// Runs on the calling thread, and lends the outputs to `read`.
    pub fn run<T>(&self, inputs: &[Input], read: impl FnOnce(&Outputs) -> Result<T>) -> Result<T> {
        let mut tensors = Vec::<(&str, SessionInputValue)>::new();
        for &(name, shape, values) in inputs {
            tensors.push((name, TensorRef::from_array_view((shape.to_vec(), values))?.into()));
        }
        let idle = self.idle.lock().pop();
        let mut session = idle.map_or_else(|| session(&self.onnx), Ok)?;
        let result = read(&Outputs(session.run(tensors)?));
        self.idle.lock().push(session);
        result
    }
}

impl Outputs<'_> {
    /// An output's shape and values.
    pub fn tensor(&self, name: &str) -> Result<(Vec<usize>, &[f32])> {
        let output = self.0.get(name).ok_or_else(|| Error::Model(format!("it has no `{name}`")))?;
        let (shape, values) = output.try_extract_tensor::<f32>()?;
        // Not `all`, whose early exit would keep this from being vectorised.
        if !values.iter().fold(true, |finite, value| finite & value.is_finite()) {
            return Err(Error::Model(format!("its `{name}` is not a number")));
        }
        Ok((shape.iter().map(|&size| size as usize).collect(), values))
    }

    /// An output that must have `len` values.
    pub fn values(&self, name: &str, len: usize) -> Result<&[f32]> {
        let (_, values) = self.tensor(name)?;
        if values.len() != len {
            let cause = format!("its `{name}` has {} values where {len} belong", values.len());
            return Err(Error::Model(cause));
        }
        Ok(values)
    }
}

fn session(onnx: &[u8]) -> Result<Session> {
    let environment = runtime::environment()?;
    // No thread pool: a host's cores are busy, and a batch runs one file on each.
    let mut builder =
        Session::builder(&environment)?.with_intra_threads(1).map_err(ort::Error::<()>::from)?;
    Ok(builder.commit_from_memory(onnx)?)
}
