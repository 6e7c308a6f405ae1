//! What goes into one run of a graph, and what comes out.

use std::iter;
use std::sync::Arc;

use ort::session::{Session, SessionInputValue};
use ort::value::{DynValue, Tensor, TensorRef};

use crate::error::{Error, Result};
use crate::inference::interrupt::interruptible;

/// A named input: its shape, and its values in row-major order.
pub(crate) type Input<'a> = (&'a str, &'a [usize], &'a [f32]);

/// What a run gave for one chunk or window, by name. Every value is finite.
pub(crate) struct Outputs {
    /// Of the whole batch, in which this is one of so many rows.
    values: Arc<Vec<(String, DynValue)>>,
    row: usize,
    rows: usize,
}

impl Outputs {
    /// Runs `session`, which takes batches of so many `rows`, once. The last of `each` fills any rows
    /// that are left over.
    pub fn of(session: &mut Session, rows: usize, each: &[&[Input]]) -> Result<Vec<Self>> {
        let filled = || each.iter().chain(iter::repeat(&each[each.len() - 1])).take(rows);
        let mut tensors = Vec::<(&str, SessionInputValue)>::new();
        for (at, &(name, shape, values)) in each[0].iter().enumerate() {
            let tensor = if rows == 1 {
                TensorRef::from_array_view((shape.to_vec(), values))?.into()
            } else {
                let values = filled().map(|inputs| inputs[at].2).collect::<Vec<_>>().concat();
                Tensor::from_array(([&[rows], &shape[1..]].concat(), values))?.into()
            };
            tensors.push((name, tensor));
        }
        let values = interruptible(|options| {
            let outputs = session.run_with_options(tensors, options)?.into_iter();
            Ok(Arc::new(outputs.map(|(name, value)| (name.into(), value)).collect()))
        })?;
        let row = |row| Self { values: Arc::clone(&values), row, rows }.checked();
        (0..each.len()).map(row).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.values.iter().any(|output| output.0 == name)
    }

    /// The name of the first.
    pub fn first(&self) -> &str {
        self.values.first().map_or("", |output| &output.0)
    }

    /// An output's shape and values.
    pub fn tensor(&self, name: &str) -> Result<(Vec<usize>, &[f32])> {
        let output = self.values.iter().find(|output| output.0 == name);
        let (_, output) = output.ok_or_else(|| Error::Model(format!("it has no `{name}`")))?;
        let (shape, values) = output.try_extract_tensor::<f32>()?;
        let mut shape: Vec<_> = shape.iter().map(|&size| size as usize).collect();
        shape.iter_mut().take(1).for_each(|size| *size /= self.rows);
        let len = values.len() / self.rows;
        Ok((shape, &values[self.row * len..][..len]))
    }

    /// An output that must have `len` values. A graph may leave out one that has none.
    pub fn values(&self, name: &str, len: usize) -> Result<&[f32]> {
        let values = if len == 0 && !self.has(name) { &[] } else { self.tensor(name)?.1 };
        if values.len() != len {
            let cause = format!("its `{name}` has {} values where {len} belong", values.len());
            return Err(Error::Model(cause));
        }
        Ok(values)
    }

    /// Whether each output's error is under `tolerance` of `expected`'s, as root mean squares.
    pub fn is_close_to(&self, expected: &Self, tolerance: f64) -> bool {
        let square = |x: f32| f64::from(x).powi(2);
        self.floats().zip(expected.floats()).all(|((_, found), (_, expected))| {
            let error: f64 = found.iter().zip(expected).map(|(a, b)| square(a - b)).sum();
            let size: f64 = expected.iter().copied().map(square).sum();
            found.len() == expected.len() && error <= tolerance.powi(2) * size
        })
    }

    fn checked(self) -> Result<Self> {
        // Not `all`, whose early exit would keep this from being vectorised.
        let is_finite = |values: &[f32]| values.iter().fold(true, |all, x| all & x.is_finite());
        if let Some((name, _)) = self.floats().find(|(_, values)| !is_finite(values)) {
            return Err(Error::Model(format!("its `{name}` is not a number")));
        }
        Ok(self)
    }

    fn floats(&self) -> impl Iterator<Item = (&String, &[f32])> {
        self.values.iter().filter_map(|(name, _)| Some((name, self.tensor(name).ok()?.1)))
    }
}
