//! Runs a program with settings of its own under Wine, and as it is on Windows.

use std::fs;
use std::path::Path;
use std::process::Command;

use libloading::os::windows::Library;

/// Set in a process that a test starts to be its host.
pub const IS_HOST: &str = "SONGSCORE_TEST_HOST";

#[allow(unsafe_code)]
pub fn is_wine() -> bool {
    let system = Library::open_already_loaded("ntdll.dll").unwrap();
    // SAFETY: it is only looked for.
    unsafe { system.get::<fn()>("wine_get_version") }.is_ok()
}

/// Returns the exit status and all that was printed. Wine prefers its own `libraries`, and here takes
/// only what `order` names: `native`, or with no word none. It keeps that by a program's name, so the
/// program gets a new one.
pub fn run_with(order: &str, libraries: &[&str], command: &Command) -> (Option<i32>, String) {
    let program = Path::new(command.get_program()).with_extension("exe");
    let link = |path: &Path| fs::hard_link(&program, path);
    let link =
        tempfile::Builder::new().suffix(".exe").make_in(program.parent().unwrap(), link).unwrap();
    let name = link.path().file_name().unwrap().display();
    let key = format!(r"HKCU\Software\Wine\AppDefaults\{name}\DllOverrides");
    for library in libraries.iter().filter(|_| is_wine()) {
        let words = ["add", &key, "/f", "/v", library, "/d", order];
        assert!(Command::new("reg").args(words).output().unwrap().status.success());
    }
    let mut renamed = Command::new(link.path());
    renamed.args(command.get_args()).env(IS_HOST, "0").env_remove("SONGSCORE_PACK");
    let output = renamed.output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}
