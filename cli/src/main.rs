//! The `songscore` command line.

mod album;
mod batch;
mod check;
mod compare;
mod completions;
mod console;
mod corridor;
mod cover;
mod doctor;
mod encode;
mod eval;
mod features;
mod install;
mod notices;
mod overwrite;
mod progress;
mod reports;
mod score;
mod separate;
mod songs;
mod tag;
#[cfg(windows)]
mod wildcards;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser, Subcommand};
use songscore_engine::{Device, Pack, Setup, guarded};

/// Scores and compares songs, and separates their vocals.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Use the model pack in this folder, not the built-in one
    #[arg(long, global = true, value_name = "DIR", env = "SONGSCORE_PACK")]
    pack: Option<PathBuf>,
    /// Separate with this MDX-Net file from UVR, not with the pack's separator
    #[arg(long, global = true, value_name = "FILE")]
    separator: Option<PathBuf>,
    /// Where the models run. `auto` takes a GPU once it has proved faster
    #[arg(long, global = true, default_value = "auto", value_parser = device())]
    device: Device,
}

fn device() -> impl TypedValueParser<Value = Device> {
    PossibleValuesParser::new(["auto", "cpu", "gpu"]).map(|name| match name.as_str() {
        "cpu" => Device::Cpu,
        "gpu" => Device::Gpu,
        _ => Device::Auto,
    })
}

#[derive(Subcommand)]
enum Command {
    /// Score audio files, and folders of them
    Score(score::Arguments),
    /// Check masters for faults and for delivery, with no model
    Check(check::Arguments),
    /// Say what changed from one version of a song to another
    Compare(compare::Arguments),
    /// Set a record's songs side by side, and name those that stand out
    Album(album::Arguments),
    /// Save references as a corridor, for `score --reference` and the plugin
    Corridor(corridor::Arguments),
    /// Split a song into vocals.wav and accompaniment.wav
    Separate(separate::Arguments),
    /// Name the genres, instruments and moods of audio files, with musicnn
    Tag(tag::Arguments),
    /// Measure scores or tags against labels
    #[command(subcommand)]
    Eval(eval::Arguments),
    /// Write what the scorer would be given, to train a pack on
    Features(features::Arguments),
    /// The same for many songs, with a file for each
    Encode(encode::Arguments),
    /// Check the runtime, the devices, the pack and where the plugin is
    Doctor,
    /// Put the plugin and this command where hosts and shells look
    Install(install::Arguments),
    /// Remove them again. Reports and packs stay
    Uninstall,
    #[cfg(windows)]
    #[command(hide = true)]
    AsAdministrator(install::administrator::Task),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write the embedded libraries' licences into a folder
    Notices { folder: PathBuf },
}

fn main() -> ExitCode {
    #[allow(unsafe_code)]
    // SAFETY: there is no other thread yet.
    unsafe {
        songscore_engine::disable_telemetry();
    }
    #[cfg(windows)]
    let call = wildcards::arguments(Arguments::command());
    #[cfg(not(windows))]
    let call = Vec::from_iter(std::env::args_os());
    let checked = || overwrite::check_call(&Arguments::command().get_matches_from(&call));
    guarded(|| checked().and_then(|()| run(Arguments::parse_from(&call)))).unwrap_or_else(|error| {
        // A reader such as `head` has seen enough, which needs no message.
        if error.downcast_ref::<io::Error>().is_none_or(|e| e.kind() != io::ErrorKind::BrokenPipe) {
            eprintln!("songscore: {error:#}");
        }
        ExitCode::FAILURE
    })
}

fn run(Arguments { command, pack, separator, device }: Arguments) -> anyhow::Result<ExitCode> {
    let setup = Setup { pack, separator, device };
    let pack = || Pack::load(&setup);
    match command {
        Command::Score(arguments) => return score::run(&pack()?, &arguments),
        Command::Check(arguments) => return check::run(&arguments),
        Command::Compare(arguments) => compare::run(&pack()?, &arguments)?,
        Command::Album(arguments) => return album::run(&pack()?, &arguments),
        Command::Corridor(arguments) => corridor::run(&pack()?, &arguments)?,
        Command::Separate(arguments) => separate::run(pack()?, &arguments)?,
        Command::Tag(arguments) => return tag::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments)?,
        Command::Features(arguments) => features::run(&pack()?, &arguments)?,
        Command::Encode(arguments) => return encode::run(&pack()?, &arguments),
        Command::Doctor => return doctor::run(&setup),
        Command::Install(arguments) => install::install(&arguments, &Arguments::command())?,
        Command::Uninstall => install::uninstall()?,
        #[cfg(windows)]
        Command::AsAdministrator(task) => task.run_and_exit(),
        Command::Completions { shell } => completions::print(shell, &Arguments::command())?,
        Command::Notices { folder } => notices::write(&folder)?,
    }
    Ok(ExitCode::SUCCESS)
}
