//! Playback in real time, with the editor closed.

use std::hint::black_box;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use songscore_engine::Frame;
use songscore_tests::{AudioConfig, BusBuffers, Format, Plugin, decode, usage};

use crate::row;

const INSTANCES: usize = 8;
const USUAL_BLOCK: usize = 256;
/// The pack has loaded, and the first window is in.
const WARM_S: f64 = 12.0;
/// So that the 99.9th percentile is not simply the worst.
const FEWEST_CALLS: usize = 3000;

/// A host that plays one song to all its instances, by the clock.
struct Host {
    plugins: Vec<Plugin>,
    song: Vec<Frame>,
    rate: f64,
    played: usize,
    /// The frames that it goes round, if it loops.
    cycle: Option<Range<usize>>,
    /// Whether each pass of that loop has another balance of left and right.
    is_changing: bool,
    passes: usize,
}

/// How long each call took, and a plain copy of the same block just before it. A real host's audio
/// thread has priority and this one has not, so calls that the system interrupted are left out. One
/// in which the plugin waits is kept.
#[derive(Default)]
struct Times {
    calls: Vec<Duration>,
    copies: Vec<Duration>,
}

impl Host {
    fn new(file: &Path) -> Result<Self> {
        let (song, rate) = decode(file)?;
        Ok(Self {
            plugins: Vec::new(),
            song,
            rate: rate.into(),
            played: 0,
            cycle: None,
            is_changing: false,
            passes: 0,
        })
    }

    fn add(&mut self, count: usize) -> Result<()> {
        for _ in 0..count {
            let config = AudioConfig::stereo(self.rate as u32, false);
            let config = AudioConfig { largest_block: 2048, ..config };
            self.plugins.push(Plugin::start(Format::Clap, config)?);
        }
        Ok(())
    }

    fn play(&mut self, seconds: f64, block: usize, gain: f32) -> Result<Times> {
        let buses = |count| vec![vec![vec![0.0_f32; block]; 2]; count];
        let mut buffers: Vec<[Vec<BusBuffers>; 3]> = vec![[2, 1, 1].map(buses); self.plugins.len()];
        let (started, mut times) = (Instant::now(), Times::default());
        for done in (0..(seconds * self.rate) as usize).step_by(block) {
            let due = started + Duration::from_secs_f64(done as f64 / self.rate);
            thread::sleep(due.saturating_duration_since(Instant::now()));
            for (plugin, [inputs, outputs, copy]) in self.plugins.iter_mut().zip(&mut buffers) {
                let lean = if self.is_changing { 0.1 * (self.passes % 5) as f32 } else { 0.0 };
                for (index, at) in (self.played..self.played + block).enumerate() {
                    let [left, right] = self.song[at % self.song.len()].map(|it| gain * it);
                    // The left channel stands for a vocal bus, since it is a part of the mix.
                    let buses = [[left, right * (1.0 - lean)], [left, 0.0]];
                    for (bus, frame) in inputs.iter_mut().zip(buses) {
                        bus.iter_mut().zip(frame).for_each(|(channel, it)| channel[index] = it);
                    }
                }
                let (preemptions, entered) = (usage::preemptions(), Instant::now());
                black_box(&mut copy[0]).clone_from(&inputs[0]);
                let (copy, position_s) = (entered.elapsed(), self.played as f64 / self.rate);
                let call = plugin.process(inputs, outputs, block, Some(position_s))?;
                if usage::preemptions() == preemptions {
                    times.calls.push(call);
                    times.copies.push(copy);
                }
            }
            self.played += block;
            if let Some(cycle) = self.cycle.as_ref().filter(|cycle| !cycle.contains(&self.played)) {
                (self.played, self.passes) = (cycle.start, self.passes + 1);
            }
        }
        Ok(times)
    }

    /// The percentage of a core that the plugin's own threads take, and that the callback does.
    fn load(&mut self, seconds: f64, gain: Option<f32>) -> Result<[f64; 2]> {
        let others = || usage::cpu().saturating_sub(usage::own_cpu());
        let (before, mut calls) = (others(), Vec::new());
        match gain {
            Some(gain) => calls = self.play(seconds, USUAL_BLOCK, gain)?.calls,
            None => thread::sleep(Duration::from_secs_f64(seconds)),
        }
        let times = [others().saturating_sub(before), calls.iter().sum()];
        Ok(times.map(|time| 100.0 * time.as_secs_f64() / seconds))
    }
}

pub fn load(file: &Path) -> Result<()> {
    let mut host = Host::new(file)?;
    host.add(1)?;
    for (what, settle_s, seconds, gain, target) in [
        ("playing", WARM_S, 30.0, Some(1.0), "3%"),
        ("on silence", 3.0, 10.0, Some(0.0), "nothing"),
        ("with no audio", 2.0, 10.0, None, "nothing"),
    ] {
        host.load(settle_s, gain)?;
        load_row(what, host.load(seconds, gain)?, target);
    }
    Ok(())
}

pub fn loops(file: &Path) -> Result<()> {
    let mut host = Host::new(file)?;
    host.add(1)?;
    for (length_s, is_changing, has_bus) in [
        (2.0, false, false),
        (1.0, true, false),
        (2.0, true, false),
        (4.0, true, false),
        (2.0, false, true),
        (2.0, true, true),
    ] {
        let cycle = (60.0 * host.rate) as usize..((60.0 + length_s) * host.rate) as usize;
        (host.cycle, host.is_changing) = (Some(cycle), is_changing);
        host.plugins[0].set("Vocal sidechain", has_bus)?;
        host.load(WARM_S, Some(1.0))?;
        let mix = if is_changing { "that keeps changing" } else { "that is left alone" };
        let bus = if has_bus { ", with the sidechain" } else { "" };
        load_row(
            &format!("on a loop of {length_s} s {mix}{bus}"),
            host.load(28.0, Some(1.0))?,
            "3%",
        );
    }
    Ok(())
}

fn load_row(what: &str, [threads, callback]: [f64; 2], target: &str) {
    let measured = format!("{threads:.2}% of a core, and {callback:.2}% in the callback");
    row(&format!("Live load {what}, editor closed"), "", &measured, target);
}

pub fn instances(file: &Path) -> Result<()> {
    let mut host = Host::new(file)?;
    let (threads, megabytes) = (usage::threads(), usage::resident_mb());
    let mut with = |more| -> Result<_> {
        host.add(more)?;
        host.load(WARM_S, Some(1.0))?;
        let load: f64 = host.load(10.0, Some(1.0))?.iter().sum();
        let (threads, megabytes) = (usage::threads() - threads, usage::resident_mb() - megabytes);
        Ok(format!("{threads} threads, {megabytes:.0} MB, {load:.1}% of a core"))
    };
    let (one, eight) = (with(1)?, with(INSTANCES - 1)?);
    let target = "shared weights, bounded threads";
    row("Eight instances playing", &format!("one: {one}"), &eight, target);
    Ok(())
}

/// The engine is kept busy by another instance, which bounces all the while.
pub fn callback(file: &Path) -> Result<()> {
    let (mut host, is_done) = (Host::new(file)?, AtomicBool::new(false));
    host.add(INSTANCES)?;
    let (song, rate) = (host.song.clone(), host.rate);
    let bounce = || -> Result<()> {
        let mut plugin = Plugin::start(Format::Clap, AudioConfig::stereo(rate as u32, true))?;
        for second in song.chunks(rate as usize).cycle().take_while(|_| !is_done.load(Relaxed)) {
            plugin.play(second, None, || 2048)?;
        }
        Ok(())
    };
    let mut measure = |block: usize| -> Result<()> {
        let block_s = block as f64 / rate;
        let seconds = (block_s * (FEWEST_CALLS / INSTANCES) as f64).max(5.0);
        let Times { calls, copies } = host.play(seconds, block, 1.0)?;
        let [call, copy] = [calls, copies].map(|mut times| {
            times.sort();
            let seconds = times[times.len() * 999 / 1000].as_secs_f64();
            format!("{:.1} µs ({:.2}%)", 1e6 * seconds, 100.0 * seconds / block_s)
        });
        let what = format!("Audio callback of {block} frames, engine busy: 99.9th percentile");
        row(&what, &format!("a plain copy: {copy}"), &call, "under 1% of the block");
        Ok(())
    };
    thread::scope(|scope| {
        let bouncing = scope.spawn(bounce);
        let measured = [64, 128, 256, 512, 1024, 2048].into_iter().try_for_each(&mut measure);
        is_done.store(true, Relaxed);
        measured.and(bouncing.join().expect("the bounce does not panic"))
    })
}
