//! One ONNX graph, which any number of threads may run at once.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Instant;

use ort::session::Session;
use ort::value::Outlet;

use crate::error::Result;
use crate::inference::device::Device;
use crate::inference::device::cpu::{LARGE_BYTES, Sessions};
use crate::inference::device::gpu::{Gpu, GpuGraph};
use crate::inference::tensors::{Input, Outputs};
use crate::signal::framing::CHUNKS_PER_HOP;

/// What a graph is run on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    Chunk,
    Window,
    /// Something of its own, of which there are no batches.
    Other,
}

impl Unit {
    /// How many a GPU is given at once: 20 s of chunks, and the windows that those complete.
    pub const fn batch(self) -> usize {
        match self {
            Self::Chunk => 8,
            Self::Window => Self::Chunk.batch() / CHUNKS_PER_HOP,
            Self::Other => 1,
        }
    }
}

pub(crate) struct Graph {
    onnx: Cow<'static, [u8]>,
    inputs: Vec<(String, Vec<i64>)>,
    cpu: Sessions,
    gpu: Option<GpuGraph>,
    /// The same, for several chunks or windows at once.
    gpu_batches: Option<GpuGraph>,
}

impl Graph {
    /// For the CPU alone.
    pub fn load(onnx: Cow<'static, [u8]>) -> Result<Self> {
        Self::load_on(Device::Cpu, &Arc::default(), onnx, Unit::Other)
    }

    /// `gpu` is shared with the other graphs of its pack.
    pub fn load_on(
        device: Device,
        gpu: &Arc<Gpu>,
        onnx: Cow<'static, [u8]>,
        unit: Unit,
    ) -> Result<Self> {
        // Optimising a scorer takes as long as a hundred of its runs, and makes them no faster.
        let (cpu, rows) = (Sessions::new(&onnx, unit != Unit::Window), unit.batch());
        // A large graph fills a GPU by itself, and a batch of it may not fit.
        let gpu_batches =
            GpuGraph::new(gpu, device, rows).filter(|_| rows > 1 && onnx.len() < LARGE_BYTES);
        let gpu = GpuGraph::new(gpu, device, 1);
        if let Some(gpu) = gpu.as_ref().filter(|_| device == Device::Gpu) {
            gpu.start(&onnx)?;
        }
        let declared = |session: &Session| {
            let shape = |input: &Outlet| {
                Some((input.name().into(), input.dtype().tensor_shape()?.to_vec()))
            };
            session.inputs().iter().filter_map(shape).collect()
        };
        let inputs = match gpu.as_ref().and_then(|gpu| gpu.inspect(declared)) {
            Some(inputs) => inputs,
            None => cpu.lend(&onnx, |session| Ok(declared(session)))?,
        };
        Ok(Self { onnx, inputs, cpu, gpu, gpu_batches })
    }

    /// The shape that the graph declares for an input, with none for each size that is free.
    pub fn shape_of(&self, input: &str) -> Option<Vec<Option<usize>>> {
        let declared = self.inputs.iter().find(|declared| declared.0 == input)?;
        Some(declared.1.iter().map(|&size| size.try_into().ok()).collect())
    }

    /// Whether [`Self::run_each`] would give the GPU batches.
    pub fn takes_batches(&self) -> bool {
        self.gpu_batches.as_ref().is_some_and(GpuGraph::is_taken)
    }

    /// Waits while the device is taken up by other threads.
    pub fn run(&self, inputs: &[Input]) -> Result<Outputs> {
        if let Some(outputs) = self.gpu.as_ref().and_then(|gpu| gpu.run(&self.onnx, &[inputs])) {
            return Ok(outputs?.remove(0));
        }
        let (outputs, took) = self.cpu.lend(&self.onnx, |session| {
            let started = Instant::now();
            Ok((Outputs::of(session, 1, &[inputs])?.remove(0), started.elapsed()))
        })?;
        if let Some(gpu) = &self.gpu {
            let spent = gpu.add_cpu_time(took);
            for gpu in [gpu].into_iter().chain(&self.gpu_batches) {
                gpu.consider(&self.onnx, inputs, &outputs, took, spent);
            }
        }
        Ok(outputs)
    }

    /// The same for each of several. The CPU takes them one at a time, so that its results never
    /// depend on what else was at hand.
    pub fn run_each<'a>(&self, each: &[impl AsRef<[Input<'a>]>]) -> Result<Vec<Outputs>> {
        let each: Vec<_> = each.iter().map(AsRef::as_ref).collect();
        let mut all = Vec::new();
        for batch in each.chunks(self.gpu_batches.as_ref().map_or(1, GpuGraph::rows)) {
            let gpu = self.gpu_batches.as_ref().filter(|gpu| 2 * batch.len() >= gpu.rows());
            let outputs = gpu.and_then(|gpu| gpu.run(&self.onnx, batch));
            all.extend(outputs.unwrap_or_else(|| batch.iter().map(|it| self.run(it)).collect())?);
        }
        Ok(all)
    }
}
