//! Keeps the builder's folders, and so their user name, out of the packaged binaries.
//!
//! The compiler records source paths for panic messages. `--remap-path-prefix` would hide them, but
//! it costs a second build of everything and does not reach C code. So they are overwritten with as
//! many bytes, and what ships is the build that was tested.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use memchr::memmem;
use walkdir::WalkDir;
use xshell::cmd;

use crate::cross;
use crate::project::Project;

/// Where the crates, the standard library and generated code are compiled from. The workspace's
/// own paths are relative. Each is too long to occur in the weights by chance.
pub fn build_folders(project: &Project) -> Result<Vec<PathBuf>> {
    let sysroot = cmd!(project.shell, "rustc --print sysroot").read()?;
    // Each is named after its registry, which may be the builder's own.
    let mut folders = project.shell.read_dir(home::cargo_home()?.join("registry").join("src"))?;
    folders.push(Path::new(&sysroot).join("lib").join("rustlib"));
    folders.push(project.products().join("release"));
    folders.push(cross::folder(project));
    Ok(folders)
}

/// Overwrites every mention of `folders` in a file, or in a bundle's files.
pub fn hide(folders: &[PathBuf], program: &Path) -> Result<()> {
    for entry in WalkDir::new(program) {
        let file = entry?.into_path();
        if !file.is_file() {
            continue;
        }
        let mut bytes = fs::read(&file)?;
        for folder in folders.iter().map(|folder| folder.as_os_str().as_encoded_bytes()) {
            for start in memmem::find_iter(&bytes, folder).collect::<Vec<_>>() {
                bytes[start..][..folder.len()].fill(b'_');
            }
        }
        fs::write(file, bytes)?;
    }
    Ok(())
}
