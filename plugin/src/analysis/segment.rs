//! The analysis of one unbroken part of a take.

use std::sync::Arc;

use songscore_engine::{
    Analyzer, Cell, Difference, Frame, Metering, Pack, Result, Song, WINDOW_S, Window,
};

use crate::audio::packet::Packet;
use crate::jobs::threads::CORES;

/// One bar at 260 beats a minute. Anything shorter is scrubbing.
const SHORTEST_LOOP_S: f64 = 0.9;
/// The analyzer hears this far past a window before it scores it.
const LOOK_AHEAD_S: f64 = 0.5;

/// Fitting a vocal bus makes a second cost so many times as much.
const BUS_COST: f64 = 1.6;

/// A loop's passes start and end this close together, even in a host that loops between blocks.
pub(crate) const SAME_PLACE_S: f64 = 0.2;

/// The analyzer's times count from the take's start. All that is handed out is in the project's.
pub(crate) struct Segment {
    pub analyzer: Analyzer,
    pub pack: Arc<Pack>,
    pub has_bus: bool,
    rate: u32,
    origin_s: f64,
    /// On the project's grid, where the analyzer's own are not. None while no cells are wanted.
    metering: Option<Metering>,
    /// While the take might still be a short loop.
    opening: Option<Opening>,
    /// Where the audio ended, if it was then repeated.
    end_s: f64,
    repeated: Option<Repeated>,
    windows_taken: usize,
}

/// The mix and the bus from a take's start.
struct Opening {
    frames: [Vec<Frame>; 2],
    /// Of the bus, since the mix's cells do not show what is on that.
    metering: Option<Metering>,
    bus_cells: Vec<Cell>,
}

/// What came of a short loop's pass.
struct Repeated {
    /// Of the mix and of the bus.
    cells: [Vec<Cell>; 2],
    /// Whether the pass before it was the same mix, so that no move was made partway through.
    is_settled: bool,
}

impl Segment {
    /// One that begins with `packet`. Unless it `is_after_sound`, only silence has come before it.
    pub fn new(
        pack: Arc<Pack>,
        rate: u32,
        origin_s: f64,
        packet: &Packet,
        is_after_sound: bool,
    ) -> Result<Self> {
        let mut analyzer = Analyzer::new(pack.clone(), rate, packet.has_bus)?;
        analyzer.push_silence(packet.offset);
        let is_early = !is_after_sound && (packet.offset as f64) < WINDOW_S * f64::from(rate);
        let (has_bus, end_s) = (packet.has_bus, f64::MAX);
        let start_s = origin_s + packet.offset as f64 / f64::from(rate);
        let metering =
            (is_early && has_bus).then(|| Metering::of_colours(rate, start_s)).transpose()?;
        let opening = is_early.then(|| Opening {
            frames: [(); 2].map(|()| vec![[0.0; 2]; packet.offset as usize]),
            metering,
            bus_cells: Vec::new(),
        });
        Ok(Self {
            analyzer,
            pack,
            has_bus,
            rate,
            origin_s,
            metering: None,
            opening,
            end_s,
            repeated: None,
            windows_taken: 0,
        })
    }

    /// Appends to `cells`, if they are wanted, those that `packet` completes.
    pub fn push(&mut self, packet: &Packet, cells: Option<&mut Vec<Cell>>) -> Result<()> {
        let [mix, bus] = packet.frames();
        let bus = if self.has_bus { bus } else { &[] };
        let at_s = packet.offset as f64 / f64::from(self.rate);
        self.opening.take_if(|_| at_s > WINDOW_S);
        if let Some(Opening { frames, metering, bus_cells }) = &mut self.opening {
            frames[0].extend_from_slice(mix);
            frames[1].extend_from_slice(bus);
            metering.as_mut().map_or(Ok(()), |it| it.push(bus, bus_cells))?;
        }
        if let Some(cells) = cells {
            let metering = self
                .metering
                .take()
                .map_or_else(|| Metering::new(self.rate, self.origin_s + at_s), Ok)?;
            self.metering.insert(metering).push(mix, cells)?;
        } else {
            self.metering = None;
        }
        if packet.has_sound() {
            return self.analyzer.push(mix, bus);
        }
        self.analyzer.push_silence(mix.len() as u64);
        Ok(())
    }

    /// For a bounce, which is wanted soon, and whose events are the analyzer's own.
    pub fn hurry(&mut self) {
        self.analyzer.hurry(*CORES);
        self.metering.iter_mut().for_each(Metering::stop_finding_events);
    }

    /// What [`Self::end_loop`] would cost a short loop, in seconds that are analysed again.
    pub fn repeated_s(&self, cells: &[Cell], previous: Option<&Self>) -> Option<f64> {
        let is_free = previous.is_some_and(|it| it.is_settled() && self.is_like(cells, it));
        let cost = if self.has_bus { BUS_COST } else { 1.0 };
        self.loop_s().map(|it| if is_free { 0.0 } else { cost * (WINDOW_S - it).max(0.0) })
    }

    /// Ends a take that was one pass of a loop, and has these `cells`. If it is shorter than a window
    /// it is repeated, as a listener hears it. That costs a whole window, so while the mix is left
    /// alone, the `previous` pass stands for this one.
    pub fn end_loop(&mut self, cells: &[Cell], previous: Option<Self>) -> Result<()> {
        let twin = previous.filter(|previous| self.is_like(cells, previous));
        let Some((length_s, opening)) = self.loop_s().zip(self.opening.take()) else {
            return self.analyzer.end();
        };
        let is_settled = twin.is_some();
        if let Some(twin) = twin.filter(Self::is_settled) {
            *self = Self { windows_taken: 0, ..twin };
            return Ok(());
        }

        let Opening { frames: [mix, bus], bus_cells, .. } = opening;
        let lead = mix.iter().take_while(|frame| **frame == [0.0; 2]).count();
        let wanted = lead + ((WINDOW_S + LOOK_AHEAD_S) * f64::from(self.rate)) as usize;
        self.analyzer.stop_metering();
        for pushed in (mix.len()..wanted).step_by(mix.len()) {
            self.analyzer.push(&mix[..mix.len().min(wanted - pushed)], &bus)?;
        }
        self.end_s = self.origin_s + length_s;
        self.repeated = Some(Repeated { cells: [cells.into(), bus_cells], is_settled });
        // What is heard past the window is in none, so the take needs no end.
        if self.analyzer.song().windows.is_empty() { self.analyzer.end() } else { Ok(()) }
    }

    /// Its length, if that is a short loop's.
    fn loop_s(&self) -> Option<f64> {
        let length_s = self.opening.as_ref()?.frames[0].len() as f64 / f64::from(self.rate);
        (length_s >= SHORTEST_LOOP_S).then_some(length_s)
    }

    fn is_settled(&self) -> bool {
        self.repeated.as_ref().is_some_and(|it| it.is_settled)
    }

    /// Whether it is a pass over the same range as `other`, of the same mix and the same bus.
    fn is_like(&self, cells: &[Cell], other: &Self) -> bool {
        let (Some(length_s), Some(own), Some(Repeated { cells: [old, old_bus], .. })) =
            (self.loop_s(), &self.opening, &other.repeated)
        else {
            return false;
        };
        let apart_s = [self.origin_s - other.origin_s, self.origin_s + length_s - other.end_s];
        let is_the_same = |it: Difference| !(it.is_deliberate() || it.starts_otherwise);
        apart_s.iter().all(|it| it.abs() < SAME_PLACE_S)
            && self.has_bus == other.has_bus
            && Difference::between(old, cells).is_some_and(is_the_same)
            // There is no difference where both are silent.
            && Difference::between(old_bus, &own.bus_cells).is_none_or(is_the_same)
    }

    /// Adds all of it to `song`, in the take's time.
    pub fn add_to(&self, song: &mut Song) {
        self.add_windows_to(song, 0.0);
        song.append_cells(self.analyzer.song());
    }

    /// Adds its windows and what was heard in them to `song`, in which the take starts at `start_s`.
    pub fn add_windows_to(&self, song: &mut Song, start_s: f64) {
        let own = self.analyzer.song();
        for window in &own.windows {
            let after_s = song.windows.last().map_or(f64::MIN, Window::centre_s);
            song.replace(own.placed(window, start_s, f64::MAX), after_s);
        }
    }

    pub fn finish_cells(&mut self, cells: &mut Vec<Cell>) {
        self.metering.iter_mut().for_each(|metering| metering.finish(cells));
    }

    /// The next window that has not been taken yet, with what was heard in it.
    pub fn next_window(&mut self) -> Option<Song> {
        let song = self.analyzer.song();
        let window = song.windows.get(self.windows_taken)?;
        self.windows_taken += 1;
        Some(song.placed(window, self.origin_s, self.end_s))
    }
}
