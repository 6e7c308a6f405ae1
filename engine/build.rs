//! Fetches ONNX Runtime from Microsoft's wheel, for `src/runtime.rs` to embed.

use std::error::Error;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use zip::{ZipArchive, ZipWriter};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=onnxruntime.txt");
    let out_dir = PathBuf::from(std::env::var("OUT_DIR")?);
    let os = std::env::var("CARGO_CFG_TARGET_OS")?;
    let arch = std::env::var("CARGO_CFG_TARGET_ARCH")?;
    let (platform, library) = match (os.as_str(), arch.as_str()) {
        ("linux", "x86_64") => ("manylinux_2_28_x86_64", "capi/libonnxruntime.so."),
        ("linux", "aarch64") => ("manylinux_2_28_aarch64", "capi/libonnxruntime.so."),
        ("windows", "x86_64") => ("win_amd64", "capi/onnxruntime.dll"),
        ("macos", "aarch64") => ("macosx_14_0_arm64", "capi/libonnxruntime."),
        _ => return Err(format!("no ONNX Runtime is pinned for {os} on {arch}").into()),
    };

    let downloads = out_dir.join("wheel");
    let python = if cfg!(windows) { "python" } else { "python3" };
    let status = Command::new(python)
        .args(["-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"])
        .args(["--python-version=3.12", "--platform", platform])
        .args(["--require-hashes", "--requirement=onnxruntime.txt", "--dest"])
        .arg(&downloads)
        .status()
        .map_err(|cause| format!("fetching ONNX Runtime needs {python} with pip: {cause}"))?;
    if !status.success() {
        return Err("pip could not download ONNX Runtime".into());
    }

    // Still compressed: the library first, then the notices that must travel with it.
    let wheel = fs::read_dir(&downloads)?.next().ok_or("pip left no wheel")??.path();
    let mut wheel = ZipArchive::new(File::open(wheel)?)?;
    let mut embedded = ZipWriter::new(File::create(out_dir.join("onnxruntime.zip"))?);
    for wanted in [library, "LICENSE", "ThirdPartyNotices.txt"] {
        let prefix = format!("onnxruntime/{wanted}");
        let index = (0..wheel.len())
            .find(|&index| {
                wheel
                    .name_for_index(index)
                    .is_some_and(|name| name.is_ok_and(|name| name.starts_with(&prefix)))
            })
            .ok_or_else(|| format!("the wheel has no {prefix}"))?;
        embedded.raw_copy_file(wheel.by_index_raw(index)?)?;
    }
    embedded.finish()?;
    fs::remove_dir_all(downloads)?;
    Ok(())
}
