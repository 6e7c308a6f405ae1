//! What the parts of the editor are given.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use egui::Ui;
use songscore_engine::{Corridor, Profile, Report, Ruler, Section, Summary, TOUCHING_S};

use crate::audio::controls::Switch;
use crate::editor::browser::Browser;
use crate::editor::memo::{Excerpt, Memo};
use crate::editor::view::View;
use crate::jobs::shared::Shared;
use crate::state::State;
use crate::state::overview::Overview;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Tab {
    #[default]
    Findings,
    Form,
    Passes,
    Vocal,
    Compare,
    Delivery,
    Reports,
    Models,
}

/// What the large card shows.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Page {
    #[default]
    Scores,
    Loudness,
    Tone,
}

/// What is open on screen. None of it is saved.
#[derive(Default)]
pub(super) struct Open {
    pub page: Page,
    pub tab: Tab,
    pub view: View,
    /// Of the selection.
    pub selected: Excerpt,
    /// Of what has been heard since the mix last changed.
    pub current: Excerpt,
    /// What the mix has changed since the snapshot with this id.
    pub since_snapshot: Memo<u64, Option<Summary>>,
    /// The timeline's report, with the advice of these references.
    pub advised: Memo<Vec<Profile>, Option<Arc<Report>>>,
    pub shows_all_findings: bool,
    pub browser: Option<Browser>,
    /// Where the last reference came from.
    pub references: Option<PathBuf>,
    /// The snapshot whose Delete has been pressed once.
    pub deleting: Option<u64>,
    pub shows_spectra_now: bool,
    /// How full each row of the map is in each section.
    pub map: Memo<(), Arc<[[f32; Section::PARTS.len()]]>>,
    /// Where the map of the sections was clicked.
    pub section_s: Option<f64>,
    /// The start of the section whose name is being typed, and the name so far.
    pub section_name: Option<(f64, String)>,
}

/// What each part of the editor draws from and acts through, for one frame.
pub(super) struct Scene<'a> {
    pub shared: &'a Shared,
    pub state: &'a State,
    /// Of the timeline.
    pub overview: &'a Overview,
    /// Its report, with the references' advice.
    pub report: Option<&'a Report>,
    /// Of the selection, or if there is none, of the timeline.
    pub figures: Option<&'a Report>,
    /// The project's own. It may have none.
    pub references: &'a Corridor,
    pub ruler: &'a Ruler,
    pub open: &'a mut Open,
    pub switched: Vec<(Switch, bool)>,
}

impl Scene<'_> {
    /// Whether some of what `figures` rest on was last heard before the mix changed.
    pub fn has_stale_figures(&self) -> bool {
        let span = self.open.view.selection.clone().unwrap_or(f64::MIN..f64::MAX);
        self.overview.stale.overlap_s(&span) > TOUCHING_S
    }

    /// The page of tone has no tabs under it.
    pub fn open_tab(&mut self, tab: Tab) {
        self.open.tab = tab;
        if self.open.page == Page::Tone {
            self.open.page = Page::Scores;
        }
    }

    pub fn has_references(&self) -> bool {
        !self.references.references.is_empty()
    }

    /// Shows `span` on the timeline, with its figures.
    pub fn go_to(&mut self, span: Range<f64>) {
        self.open.view.select(span);
        self.open.page = Page::Scores;
    }

    pub fn switch(&mut self, switch: Switch, is_on: bool) {
        self.shared.controls.set(switch, is_on);
        self.switched.push((switch, is_on));
    }

    pub fn checkbox(&mut self, ui: &mut Ui, switch: Switch, name: &str, help: &str) {
        let mut is_on = self.shared.controls.is_on(switch);
        if ui.checkbox(&mut is_on, name).on_hover_text(help).changed() {
            self.switch(switch, is_on);
        }
    }
}
