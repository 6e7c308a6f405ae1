//! Finds the execution provider for the GPU: CUDA where the runtime has it, or else WebGPU.

use std::sync::OnceLock;

use ort::AsPointer;
use ort::device::Device;
use ort::environment::Environment;
use ort::ep::{CUDA, ExecutionProvider};
use ort::memory::DeviceType;
use ort::session::Session;

use crate::error::{Error, Result};
use crate::inference::runtime::embedded;
use crate::inference::runtime::library::{environment, gist, session_builder};

const WEBGPU: &str = "WebGpuExecutionProvider";
/// PCI ids. The display adapters of servers and virtual machines count as GPUs too, but compute on
/// them falls to a software driver.
const MAKERS: [(u32, &str); 7] = [
    (0x10de, "NVIDIA"),
    (0x1002, "AMD"),
    (0x8086, "Intel"),
    (0x106b, "Apple"),
    (0x5143, "Qualcomm"),
    (0x13b5, "Arm"),
    (0x1ed5, "Moore Threads"),
];

#[derive(Clone)]
pub(crate) struct Provider {
    pub name: String,
    /// WebGPU offers such an adapter only under `ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER=1`.
    pub is_software: bool,
    is_cuda: bool,
}

impl Provider {
    /// The first call loads the provider's library.
    pub fn find() -> Result<Self> {
        static FOUND: OnceLock<Result<Provider, String>> = OnceLock::new();
        let environment = environment()?;
        FOUND.get_or_init(|| Self::look(&environment)).clone().map_err(Error::Gpu)
    }

    fn look(environment: &Environment) -> Result<Self, String> {
        if CUDA::is_available().unwrap_or(false) {
            return Ok(Self { name: "CUDA".into(), is_software: false, is_cuda: true });
        }
        let library = embedded::WEBGPU.unpack()?;
        #[cfg(windows)]
        let library = super::wide::in_plain_letters(library);
        let registered = environment.register_ep_library("songscore-webgpu", library);
        // Another copy of Songscore in this process may have registered it already.
        let Some((device, maker)) = adapter(environment) else {
            registered.map_err(|cause| format!("the WebGPU provider does not load ({cause})"))?;
            return Err("no graphics card was found".into());
        };
        Ok(Self {
            name: format!("WebGPU on {maker}"),
            is_software: is_software(&device),
            is_cuda: false,
        })
    }

    /// Nodes that the provider lacks run on the calling thread.
    pub fn session(&self, onnx: &[u8], rows: usize) -> Result<Session> {
        let environment = environment()?;
        let open = || -> ort::Result<Session> {
            let builder = session_builder(&environment, rows)?.with_intra_threads(1)?;
            let mut builder = if self.is_cuda {
                // TF32 has ten bits of precision, which moves scores.
                let cuda = CUDA::default().with_tf32(false).build().error_on_failure();
                builder.with_execution_providers([cuda])?
            } else {
                builder.with_devices(adapter(&environment).map(|found| found.0), None)?
            };
            builder.commit_from_memory(onnx)
        };
        open().map_err(|cause| {
            Error::Gpu(format!("{} does not start ({})", self.name, gist(cause.message())))
        })
    }
}

/// WebGPU's device and its maker. The provider itself picks among several cards.
fn adapter(environment: &Environment) -> Option<(Device<'_>, &'static str)> {
    let devices = environment.devices().filter(|device| device.ep().is_ok_and(|ep| ep == WEBGPU));
    let named = devices.filter_map(|device| {
        #[allow(unsafe_code, reason = "`ort` has no call for this")]
        // SAFETY: the pointer is to a device that the environment keeps.
        let id = unsafe { (ort::api().HardwareDevice_VendorId)(device.hardware_device().ptr()) };
        let maker = match is_software(&device) {
            true => "a software adapter",
            false => MAKERS.iter().find(|maker| maker.0 == id)?.1,
        };
        Some((device, maker))
    });
    named.min_by_key(|(device, _)| is_software(device))
}

fn is_software(device: &Device) -> bool {
    device.hardware_device().ty() != DeviceType::GPU
}
