//! The editor in a real window on Windows, while audio plays.

use std::time::Instant;

use songscore_tests::{Audio, AudioConfig, Daw, Plugin, Window, is_identical};
use windows_sys::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT_SYSTEM_AWARE, SetProcessDpiAwarenessContext,
};

use crate::lifetime::alone;
use crate::wine::is_wine;
use crate::{Studio, memory, wait_until};

/// In logical pixels.
const SIZE: [f64; 2] = [1120.0, 780.0];

/// A plugin that hears the demo's song round and round, by the clock.
struct Playing {
    plugin: Plugin,
    song: Audio,
    started: Instant,
    frames: usize,
}

impl Playing {
    fn new(studio: &Studio) -> Self {
        let (daw, song) = (Daw { has_windows: true, ..Daw::default() }, Audio::demo());
        let mut plugin = Plugin::in_daw(studio.format, daw).unwrap();
        plugin.activate(AudioConfig::stereo(song.rate, false)).unwrap();
        Self { plugin, song, started: Instant::now(), frames: 0 }
    }

    /// Catches up with the clock, and lets the window draw.
    fn go_on(&mut self) {
        let rate = f64::from(self.song.rate);
        let due = (self.started.elapsed().as_secs_f64() * rate) as usize - self.frames;
        let start = self.frames % self.song.frames.len();
        let audio = &self.song.frames[start..self.song.frames.len().min(start + due)];
        let output = self.plugin.play(audio, Some(start as f64 / rate), || 1024).unwrap();
        assert!(is_identical(&output, audio), "the audio was changed");
        self.frames += audio.len();
        self.plugin.idle();
    }

    #[track_caller]
    fn until(&mut self, what: &str, mut is_so: impl FnMut() -> bool) {
        wait_until(what, || {
            self.go_on();
            is_so()
        });
    }

    /// Until the editor has this size at this scale, and fills the host's frame.
    #[track_caller]
    fn until_fits(&mut self, window: &Window, size: [f64; 2], scale: f64) {
        let size = pixels(size, scale);
        println!("From {:?} to {size:?}", window.sizes());
        self.until("a fit", || window.sizes() == [size; 2]);
    }
}

fn pixels(size: [f64; 2], scale: f64) -> [u32; 2] {
    size.map(|side| (side * scale).round() as u32)
}

#[test]
fn it_opens_at_the_screens_scale_is_resized_and_opens_again_as_it_was_left() {
    alone(2, |format, _| {
        let studio = Studio::new(format, None);
        let mut playing = Playing::new(&studio);
        let mut window = playing.plugin.open_editor().unwrap();
        let (scale, chosen) = (window.scale(), [1000.0, 680.0]);
        playing.until_fits(&window, SIZE, scale);
        window.resize(pixels(chosen, scale)).unwrap();
        playing.until_fits(&window, chosen, scale);
        assert_eq!(memory(&mut playing.plugin)["size"], serde_json::json!(chosen));
        for _ in 0..3 {
            drop(window);
            playing.go_on();
            window = playing.plugin.open_editor().unwrap();
            playing.until_fits(&window, chosen, scale);
        }
    });
}

#[test]
fn a_hosts_scale_is_followed_and_the_frame_fits_when_the_window_opens_at_another() {
    alone(2, |format, _| {
        if is_wine() {
            // There it is for this kind of host that baseview leaves the scale to the host.
            #[allow(unsafe_code)]
            // SAFETY: it has no requirements.
            let is_set =
                unsafe { SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_SYSTEM_AWARE) };
            assert_ne!(is_set, 0);
        }
        let studio = Studio::new(format, None);
        let mut playing = Playing::new(&studio);
        let mut window = playing.plugin.open_editor().unwrap();
        for scale in [2.0, 1.25] {
            window.set_scale(scale).unwrap();
            playing.until_fits(&window, SIZE, scale);
        }
        drop(window);
        let window = playing.plugin.open_editor().unwrap();
        playing.until("a fit", || window.sizes()[0] == window.sizes()[1]);
    });
}

#[test]
fn after_a_click_the_keys_go_back_to_the_host() {
    alone(2, |format, _| {
        let studio = Studio::new(format, None);
        let mut playing = Playing::new(&studio);
        let window = playing.plugin.open_editor().unwrap();
        window.press([2, 2], true);
        assert!(!window.host_has_the_keys());
        window.press([2, 2], false);
        playing.until("a key for the host", || window.host_has_the_keys());
    });
}

#[test]
#[ignore = "it is for a person: each format opens twice, and waits to be closed"]
fn look() {
    for studio in Studio::both() {
        let mut playing = Playing::new(&studio);
        for _ in 0..2 {
            let window = playing.plugin.open_editor().unwrap();
            while window.is_open() {
                playing.go_on();
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        }
    }
}
