//! What the tests, the demo and the benchmark share: songs to hear, a host for the built plugin, the
//! built command, and ways to compare reports.

mod assertions;
mod audio;
mod files;
pub mod form;
mod host;
mod made_up;
mod programs;
mod projects;
pub mod song;
mod swiftshader;

pub use assertions::{assert_close, assert_same_meters, assert_same_scores, but_singing};
pub use audio::{Audio, decode, is_identical};
pub use files::{built, reports, written};
pub use host::instance::{AudioConfig, Daw};
pub use host::plugin::{BusBuffers, Format, Plugin};
#[cfg(not(target_os = "macos"))]
pub use host::usage;
#[cfg(windows)]
pub use host::window::Window;
pub use made_up::{MADE_UP_LICENCE, copy_of_the_pack, pack_for_a_gpu, pack_of, separator_in};
pub use programs::{again, ffmpeg, json_lines, score, songscore};
pub use projects::{FULL_PROJECT_0_1_0, PROJECT_0_1_0, StalledPack, pack_project, unpack_project};
pub use swiftshader::on_swiftshader;
