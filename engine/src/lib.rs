//! Audio in, report out. Knows nothing of plugins or of windows on screen.
//!
//! An [`Analyzer`] hears one take, in blocks of any size, and ends with a [`Report`]:
//!
//! ```text
//! frames > trim ┬> meters and checks
//!               └> resample > 2.5 s chunks > separator > encoder > 10 s windows > scorer > Eq. 11
//! ```
//!
//! For a file or a bounce, all from the separator on can run on a second thread.
//!
//! On the way it fills a [`Song`], from which the report follows. The plugin's timeline is a `Song`
//! too, put together from many takes.
//!
//! Everything here allocates and may block, so none of it belongs on an audio thread.

mod analysis;
mod decode;
mod error;
mod inference;
mod measure;
mod present;
mod results;
mod signal;

pub use analysis::analyzer::{Analyzer, Reading};
pub use analysis::evidence::Evidence;
pub use analysis::file::{check_file, score_file};
pub use analysis::scorer_input::{ScorerInput, scorer_inputs};
pub use analysis::separate::Separator;
pub use analysis::tagging::{Tagger, Tagging};
pub use decode::Decoder;
pub use decode::downmix::Speaker;
pub use decode::folders::{Found, search_folder};
pub use decode::paths::{allowed_name, escaped, is_audio, is_hidden, path_text, reachable};
pub use error::{Error, Limit, Result, catch_panic, guarded};
pub use inference::device::{Device, Spawn, run_in_a_host};
pub use inference::interrupt::interrupt;
pub use inference::legend::{Fault, Legend, Model};
pub use inference::pack::manifest::{Dimension, Manifest};
pub use inference::pack::{Pack, Setup};
pub use inference::runtime;
pub use inference::runtime::library::disable_telemetry;
pub use measure::difference::{Difference, Likeness};
pub use measure::judge::Suspect;
pub use measure::metering::Metering;
pub use measure::meters::{Cell, Meters};
pub use measure::spans::{Spans, TOUCHING_S, overlap_s};
pub use measure::spectra::Spectra;
pub use present::comparison_table::ComparisonTable;
pub use present::html::album::album_page;
pub use present::html::page;
pub use present::html::sheet::{Cover, Since};
pub use present::output::write_new;
pub use present::plot;
pub use present::ruler::{BRIEF_S, Beat, Ruler, clock};
pub use present::table::{Table, bar};
pub use present::wording::{Gauge, hertz, printable, signed};
pub use results::album::{Album, Outlier};
pub use results::change::Summary;
pub use results::compare::{
    Changes, Comparison, Edit, EditKind, SectionChange, WindowChange, changes,
};
pub use results::corridor::Corridor;
pub use results::corridor::fit::{Bounds, Fit, Reach};
pub use results::corridor::profile::Profile;
pub use results::delivery::{Delivery, Levelling, Target, is_over};
pub use results::findings::rank;
pub use results::form::Form;
pub use results::form::edges::Edges;
pub use results::measured::MEASURED_KINDS;
pub use results::report::{
    Finding, Report, Role, Score, Scores, Section, Source, Status, Window, song_scores,
};
pub use results::song::Song;
pub use results::versions::Versions;
pub use results::vocals::{VocalSource, Vocals};
pub use signal::frame::Frame;
pub use signal::framing::{HOP_S, SHORTEST_S, WINDOW_S};
