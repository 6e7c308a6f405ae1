//! Chromium's SwiftShader: a GPU in software, which is right but slow.

use std::env;
use std::path::Path;

use crate::programs::again;

const DRIVER: &str = "/usr/lib/chromium/vk_swiftshader_icd.json";
const IS_TRIED: &str = "SONGSCORE_TRY_SOFTWARE_GPU";

/// Runs the calling test again in a process of its own, in which that is the GPU and `auto` tries
/// it. Outside CI, a machine without it skips the test.
pub fn on_swiftshader(test: impl FnOnce()) {
    if env::var_os(IS_TRIED).is_some() {
        return test();
    }
    if !Path::new(DRIVER).exists() && env::var_os("CI").is_none() {
        return eprintln!("Skipped: there is no SwiftShader.");
    }
    let allowed = [(IS_TRIED, "1"), ("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", "1")];
    let run = again(&test).env("VK_ICD_FILENAMES", DRIVER).envs(allowed).output();
    let said = String::from_utf8_lossy(&run.as_ref().unwrap().stdout);
    assert!(said.contains("1 passed"), "{said}{run:?}");
}
