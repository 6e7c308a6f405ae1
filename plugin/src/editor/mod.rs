//! The editor: a function of the newest state, and of which tab and dialog are open.

mod axis;
mod band_plot;
mod browser;
mod footer;
mod header;
mod lane;
mod loudness;
mod memo;
mod meters;
mod moves;
mod navigation;
mod readout;
mod references;
mod scene;
mod score_row;
mod scores;
mod sections;
pub(crate) mod size;
mod strips;
mod tabs;
mod theme;
mod tone;
mod view;
mod widgets;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::{Ui, vec2};
use nice_plug_egui::resizable_window::ResizableWindow;
use songscore_engine::Spans;

use crate::audio::controls::Switch;
use crate::editor::browser::Purpose;
use crate::editor::scene::{Open, Page, Scene};
use crate::editor::size::{GAP, LARGEST, SMALLEST};
use crate::editor::widgets::{cut_bottom, cut_left, cut_top};
use crate::jobs::shared::Shared;
use crate::state::models::PackState;

const MARGIN: f32 = 12.0;
const HEADER_HEIGHT: f32 = 46.0;
const MOVES_HEIGHT: f32 = 38.0;
const FOOTER_HEIGHT: f32 = 32.0;

/// One plugin instance's editor.
pub struct Editor {
    shared: Shared,
    open: Open,
}

impl Editor {
    /// It loads the pack when it is first drawn.
    pub fn new(shared: Shared) -> Self {
        Self { shared, open: Open::default() }
    }

    /// Draws the whole editor into `ui`. Returns the switches that the user has set.
    pub fn show(&mut self, ui: &mut Ui) -> Vec<(Switch, bool)> {
        if !theme::install(ui.ctx()) {
            return Vec::new();
        }
        self.shared.jobs.pack();
        let state = self.shared.store.watch();
        if matches!(state.models.pack, PackState::Unloaded) {
            // Other instances are loading theirs, and this one's turn is to come.
            ui.ctx().request_repaint_after(Duration::from_millis(100));
        }
        let timeline = &state.project.timeline;
        self.open.view.selection.take_if(|_| timeline.report().is_none());
        let selection = self.open.view.selection.clone();
        let selected = selection.map(|it| self.open.selected.of(timeline, Spans::from_iter([it])));
        let references = state.project.references();
        let advised = (!references.references.is_empty()).then(|| {
            self.open.advised.get(timeline, references.references.clone(), |_| {
                Some(Arc::new(references.applied(timeline.report()?.clone())))
            })
        });
        let mut scene = Scene {
            shared: &self.shared,
            state: &state,
            overview: timeline.overview(),
            report: advised.as_ref().map_or(timeline.report(), Option::as_deref),
            references: &references,
            figures: selected.as_ref().map_or(timeline.report(), Option::as_deref),
            ruler: state.project.ruler(),
            open: &mut self.open,
            switched: Vec::new(),
        };
        ResizableWindow::new("editor")
            .min_size(SMALLEST)
            .max_size(LARGEST)
            .show(ui, |ui| lay_out(ui, &mut scene));
        let switched = scene.switched;
        self.browse(ui);
        switched
    }

    fn browse(&mut self, ui: &Ui) {
        let Some(browser) = &mut self.open.browser else { return };
        let Some(choice) = browser.show(ui.ctx()) else { return };
        match (browser.purpose, choice) {
            (_, None) => {}
            (Purpose::Reference, Some(path)) => {
                self.open.references = path.parent().map(PathBuf::from);
                self.shared.jobs.load_references(path);
            }
            (Purpose::Corridor, Some(folder)) => self.shared.jobs.save_corridor(folder),
            (Purpose::Reports, Some(folder)) => {
                let folder = folder.to_string_lossy().into_owned();
                self.shared.store.update(|state| state.edit_project().folder = Some(folder));
            }
            (purpose @ (Purpose::Pack | Purpose::Separator), Some(path)) => {
                // A project holds only text. A name that is not is then reported as missing.
                let path = path.parent().filter(|_| path.ends_with("pack.toml")).unwrap_or(&path);
                let path = Some(path.to_string_lossy().into_owned().into());
                let mut setup = self.shared.store.state().project.setup.clone();
                *if purpose == Purpose::Pack { &mut setup.pack } else { &mut setup.separator } =
                    path;
                self.shared.store.update(|state| state.choose(setup));
                self.shared.jobs.retry();
            }
        }
        self.open.browser = None;
    }
}

fn lay_out(ui: &mut Ui, scene: &mut Scene) {
    // A host that ignores the smallest size gets part of the editor, and not a jumble.
    let mut rest = egui::Rect::from_min_size(ui.max_rect().min, ui.max_rect().size().max(SMALLEST));
    ui.painter().rect_filled(rest, 0.0, theme::BACKGROUND);
    rest = rest.shrink2(vec2(MARGIN, 0.0));
    header::show(ui, cut_top(&mut rest, HEADER_HEIGHT), scene);
    footer::show(ui, cut_bottom(&mut rest, FOOTER_HEIGHT), scene);
    header::show_alerts(ui, &mut rest, scene);
    moves::show(ui, cut_top(&mut rest, MOVES_HEIGHT), scene);
    cut_top(&mut rest, GAP);
    if scene.open.page == Page::Tone {
        return tone::show(ui, rest, scene);
    }

    let bottom_height = (0.33 * rest.height()).clamp(212.0, 380.0);
    let mut bottom = cut_bottom(&mut rest, bottom_height);
    cut_bottom(&mut rest, GAP);
    match scene.open.page {
        Page::Loudness => loudness::show(ui, rest, scene),
        _ => scores::show(ui, rest, scene),
    }
    let tabs_width = bottom.width() - (0.3 * bottom.width()).clamp(336.0, 520.0);
    tabs::show(ui, cut_left(&mut bottom, tabs_width - GAP), scene);
    cut_left(&mut bottom, GAP);
    meters::show(ui, bottom, scene);
}
