//! The open editor, up to the triangles that it hands to the graphics driver.

use std::ops::Range;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use egui::{Context, Event, PointerButton, Pos2, RawInput, Rect, Shape};
use songscore_plugin::{Activation, Block, Editor, Folders, Playback, SIZE, Shared};
use songscore_tests::{decode, usage};

use crate::row;

/// The window looks for changes once in this many seconds, which is one block here.
const BLOCK_S: f64 = 0.025;
const PAGES: [&str; 3] = ["Loudness", "Tone", "Scores"];
const WATCHED_S: f64 = 15.0;

/// A host whose project is one song over and over, with the editor open.
struct Desk {
    shared: Shared,
    activation: Activation,
    song: [Vec<f32>; 2],
    rate: f64,
    context: Context,
    editor: Editor,
    opened: Instant,
    /// When the next block is played.
    due: Instant,
    drawn: Option<u64>,
    events: Vec<Event>,
    /// What the last frame said, and where.
    texts: Vec<(String, Pos2)>,
}

#[derive(Default)]
struct Frames {
    count: u32,
    cpu: Duration,
    /// How long after the start a frame first said what was awaited.
    said: Option<Duration>,
}

/// What was measured with a timeline of one length.
struct Costs {
    pages: [Frames; PAGES.len()],
    /// The longest from the end of a pass to its verdict.
    verdict: Duration,
    idle_frames: u32,
}

impl Desk {
    /// With so many `seconds` on the timeline, played by a clock that runs as fast as the engine.
    fn new(file: &Path, seconds: f64) -> Result<Self> {
        let ((song, rate), shared) = (decode(file)?, Shared::new(Folders::default()));
        let mut desk = Self {
            activation: Activation::start(&shared, rate),
            editor: Editor::new(shared.clone()),
            shared,
            song: [0, 1].map(|side| song.iter().map(|frame| frame[side]).collect()),
            rate: rate.into(),
            context: Context::default(),
            opened: Instant::now(),
            due: Instant::now(),
            drawn: None,
            events: Vec::new(),
            texts: Vec::new(),
        };
        for index in blocks(0.0..seconds) {
            desk.process(index, 1.0);
            while desk.activation.capture.backlog_s() > 5.0 {
                sleep(Duration::from_millis(5));
            }
        }
        desk.activation.capture.end_take();
        desk.due = Instant::now();
        Ok(desk)
    }

    fn process(&mut self, index: usize, gain: f32) {
        let size = (BLOCK_S * self.rate) as usize;
        let start = index * size % (self.song[0].len() - size);
        let mix = self.song.each_ref().map(|it| it[start..][..size].iter().map(|x| gain * x));
        let mix = mix.map(Vec::from_iter);
        self.activation.capture.process(&Block {
            mix: [&mix[0], &mix[1]],
            sidechain: [&[]; 2],
            playback: Playback::At((index * size) as f64 / self.rate),
            beat: None,
            arrived: self.due,
        });
        self.due += Duration::from_secs_f64(BLOCK_S);
    }

    /// Plays `span` in real time. With no `gain`, the transport is stopped for as long.
    fn play(&mut self, span: Range<f64>, gain: Option<f32>, awaited: &str) -> Frames {
        let (started, mut frames) = (Instant::now(), Frames::default());
        for index in blocks(span) {
            sleep(self.due.saturating_duration_since(Instant::now()));
            if let Some(gain) = gain {
                self.process(index, gain);
            } else {
                self.activation.capture.end_take();
                self.due += Duration::from_secs_f64(BLOCK_S);
            }
            let has_news = self.drawn.replace(self.shared.controls.changes()) != self.drawn;
            if has_news || self.context.has_requested_repaint() || !self.events.is_empty() {
                (frames.count, frames.cpu) = (frames.count + 1, frames.cpu + self.draw());
                let is_said = self.texts.iter().any(|text| text.0.ends_with(awaited));
                frames.said = frames.said.or(is_said.then(|| started.elapsed()));
            }
        }
        frames
    }

    /// Returns the CPU time that the frame took.
    fn draw(&mut self) -> Duration {
        let before = usage::own_cpu();
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, SIZE)),
            time: Some(self.opened.elapsed().as_secs_f64()),
            events: std::mem::take(&mut self.events),
            ..RawInput::default()
        };
        let mut output = self.context.run_ui(input, |ui| drop(self.editor.show(ui)));
        output.textures_delta.clear();
        let texts = output.shapes.iter().filter_map(|it| match &it.shape {
            Shape::Text(it) => Some((it.galley.text().into(), it.visual_bounding_rect().center())),
            _ => None,
        });
        self.texts = texts.collect();
        std::hint::black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
        usage::own_cpu() - before
    }

    fn click(&mut self, name: &str) -> Result<()> {
        let pos = self.texts.iter().find(|text| text.0 == name).context("no such button")?.1;
        let (button, modifiers) = (PointerButton::Primary, Default::default());
        for pressed in [true, false] {
            self.events = vec![Event::PointerButton { pos, button, pressed, modifiers }];
            self.draw();
        }
        self.events.push(Event::PointerGone);
        Ok(())
    }

    /// The number of the pass that the top line is about.
    fn pass(&self) -> Option<usize> {
        let (text, _) = self.texts.iter().find(|text| text.0.starts_with("Pass "))?;
        text.split([' ', ',']).nth(1)?.parse().ok()
    }

    fn measure(mut self) -> Result<Costs> {
        // A mix that has changed, so that each window is placed anew.
        self.play(0.0..11.0, Some(0.5), "");
        let (mut pages, mut at_s) = (PAGES.map(|_| Frames::default()), 11.0);
        for (name, frames) in PAGES.iter().zip(&mut pages) {
            self.click(name)?;
            *frames = self.play(at_s..at_s + WATCHED_S, Some(0.5), "");
            at_s += WATCHED_S;
        }

        // Two passes that end in a stop, and two of a short loop.
        let mut verdict = Duration::ZERO;
        self.play(0.0..1.0, None, "");
        for (span, gain, next) in [
            (60.0..72.0, 0.7, None),
            (60.0..68.0, 0.4, None),
            (80.0..82.0, 0.7, Some(0.7)),
            (90.0..94.0, 0.4, Some(0.4)),
        ] {
            let number = self.pass().context("no pass is on show")? + 1;
            self.play(span.clone(), Some(gain), "");
            let after = self.play(span.start..span.start + 1.8, next, &format!(" {number}"));
            verdict = verdict.max(after.said.context("there was no verdict")?);
            self.play(0.0..1.0, None, "");
        }
        self.play(0.0..3.0, Some(0.0), "");
        let idle_frames = self.play(3.0..8.0, Some(0.0), "").count;
        drop(self.activation);
        self.shared.jobs.close();
        Ok(Costs { pages, verdict, idle_frames })
    }
}

fn blocks(span: Range<f64>) -> Range<usize> {
    (span.start / BLOCK_S).round() as usize..(span.end / BLOCK_S).round() as usize
}

pub fn cost(file: &Path) -> Result<()> {
    let (song, hour) = (Desk::new(file, 240.0)?.measure()?, Desk::new(file, 3600.0)?.measure()?);
    for (name, (song, hour)) in PAGES.iter().zip(song.pages.iter().zip(&hour.pages)) {
        let load = 100.0 * song.cpu.as_secs_f64() / WATCHED_S;
        let rate = f64::from(song.count) / WATCHED_S;
        let measured = format!("{load:.2}% of a core, at {rate:.1} frames a second");
        row(&format!("Open editor on {name}, playing, without rendering"), "", &measured, "2%");
        let [song, hour] = [song, hour].map(|it| 1e3 * (it.cpu / it.count).as_secs_f64());
        row(
            &format!("A frame of {name} with an hour on the timeline"),
            &format!("4 minutes: {song:.2} ms"),
            &format!("{hour:.2} ms, {:.2}x", hour / song),
            "under 2x",
        );
    }
    let measured = format!("{} frames in 5 s", song.idle_frames.max(hour.idle_frames));
    row("Open editor while nothing changes", "", &measured, "none");
    let [song, hour] = [song, hour].map(|it| it.verdict.as_secs_f64());
    let measured = format!("{song:.2} s, and {hour:.2} s with an hour on the timeline");
    row("From the end of a pass to its verdict, the worst of four", "", &measured, "under 0.5 s");
    Ok(())
}
