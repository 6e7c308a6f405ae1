//! Chooses a file or a folder inside the editor's own window.
//!
//! A system dialog blocks a thread that the plugin could not end when the host unloads it, and
//! many Linux desktops have none to offer. `egui-file-dialog` 0.15 is built on egui 0.36, and cannot
//! draw into a window of the 0.37 that nice-plug needs.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::{fs, io};

use egui::{Align, Button, Context, Frame, Id, Layout, Modal, ScrollArea, TextEdit, Ui};
use songscore_engine::{Corridor, is_audio, is_hidden};

use crate::editor::theme::{self, bold, text};
use crate::editor::widgets::button;
use crate::jobs::references::name_of;

const REFERENCES_TITLE: &str = "Choose a song, a folder of songs or a saved corridor";
const WIDTH: f32 = 560.0;
const LIST_HEIGHT: f32 = 330.0;
const ROW_HEIGHT: f32 = 26.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// An audio file, a folder of them or a saved corridor.
    Reference,
    /// A folder.
    Corridor,
    /// A folder.
    Reports,
    /// A folder.
    Pack,
    /// An ONNX file.
    Separator,
}

impl Purpose {
    /// A folder that is to be written to need not exist yet.
    fn accepts(self, path: &Path) -> bool {
        path.is_absolute()
            && match self {
                Self::Reference => path.exists(),
                Self::Separator => path.is_file(),
                Self::Corridor | Self::Reports | Self::Pack => true,
            }
    }

    fn lists(self, file: &Path) -> bool {
        match self {
            Self::Reference => {
                is_audio(file) || file.extension().is_some_and(|end| end == Corridor::EXTENSION)
            }
            Self::Corridor | Self::Reports => false,
            Self::Pack => file.ends_with("pack.toml"),
            Self::Separator => file.extension().is_some_and(|end| end.eq_ignore_ascii_case("onnx")),
        }
    }
}

pub(super) struct Browser {
    pub purpose: Purpose,
    folder: PathBuf,
    typed: String,
    /// Whether each is a file, and its path. The folders come first.
    entries: io::Result<Vec<(bool, PathBuf)>>,
}

impl Browser {
    /// Starts in `folder` or as near to it as exists, or else at home.
    pub fn new(purpose: Purpose, folder: Option<PathBuf>) -> Self {
        let start = folder.as_deref().and_then(|folder| folder.ancestors().find(|a| a.is_dir()));
        let folder = start.map(PathBuf::from).or_else(dirs::home_dir).unwrap_or_default();
        let (typed, entries) = (folder.display().to_string(), list(&folder, purpose));
        Self { purpose, folder, typed, entries }
    }

    /// Returns something once it is done: the choice, unless it was cancelled.
    pub fn show(&mut self, context: &Context) -> Option<Option<PathBuf>> {
        let frame = Frame::popup(&context.global_style()).inner_margin(18.0);
        let modal = Modal::new(Id::unique("browser")).frame(frame).show(context, |ui| {
            ui.set_width(WIDTH);
            ui.spacing_mut().item_spacing.y = 10.0;
            let (title, accept) = match self.purpose {
                Purpose::Reference if Path::new(&self.typed) == self.folder => {
                    (REFERENCES_TITLE, "Load this folder")
                }
                Purpose::Reference => (REFERENCES_TITLE, "Load"),
                Purpose::Corridor => ("Choose a folder for the corridor", "Save here"),
                Purpose::Reports => ("Choose the folder for reports", "Use this folder"),
                Purpose::Pack => ("Choose the folder of a pack", "Use this pack"),
                Purpose::Separator => ("Choose an MDX-Net file", "Use this file"),
            };
            ui.label(bold(title, 16.0, theme::TEXT));
            let typed = self.show_path(ui);
            let mut chosen = self.show_entries(ui).or(typed);
            if let Some(folder) = chosen.take_if(|path| path.is_dir()) {
                *self = Self::new(self.purpose, Some(folder));
            }

            let typed = PathBuf::from(self.typed.trim().trim_matches('"'));
            let is_usable = self.purpose.accepts(&typed);
            let chosen = chosen.filter(|path| {
                path.is_absolute() && !matches!(self.purpose, Purpose::Reports | Purpose::Corridor)
            });
            let buttons = Layout::right_to_left(Align::Center);
            let buttons =
                ui.allocate_ui_with_layout(egui::vec2(WIDTH, ROW_HEIGHT), buttons, |ui| {
                    let is_accepted = ui.add_enabled(is_usable, Button::new(accept)).clicked();
                    let is_cancelled = ui.button("Cancel").clicked();
                    (is_accepted || is_cancelled).then(|| is_accepted.then_some(typed))
                });
            chosen.map(Some).or(buttons.inner)
        });
        let is_dismissed = modal.should_close();
        modal.inner.or(is_dismissed.then_some(None))
    }

    fn show_path(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let row = ui.horizontal(|ui| {
            let up = button(ui, self.folder.parent().is_some(), "Up", "The folder above this one.");
            let home = button(ui, true, "Home", "Your home folder.");
            let field =
                TextEdit::singleline(&mut self.typed).desired_width(f32::INFINITY).margin(5.0);
            let field = ui.add(field).on_hover_text("You can type or paste a path here.");
            match field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
                true => Some(self.typed.trim().trim_matches('"').into()),
                false if up => self.folder.parent().map(PathBuf::from),
                false => dirs::home_dir().filter(|_| home),
            }
        });
        row.inner
    }

    fn show_entries(&self, ui: &mut Ui) -> Option<PathBuf> {
        let mut chosen = None;
        Frame::new().fill(theme::BACKGROUND).corner_radius(5).inner_margin(6.0).show(ui, |ui| {
            ui.set_min_size(egui::vec2(ui.available_width(), LIST_HEIGHT));
            ui.spacing_mut().item_spacing.y = 0.0;
            let entries = match &self.entries {
                Ok(entries) if !entries.is_empty() => entries,
                Ok(_) => {
                    return drop(ui.label(text(
                        "Nothing to choose here.",
                        theme::BODY,
                        theme::MUTED,
                    )));
                }
                Err(cause) => {
                    return drop(ui.label(text(
                        format!("It cannot be read: {cause}."),
                        theme::BODY,
                        theme::ERROR,
                    )));
                }
            };
            let area = ScrollArea::vertical()
                .id_salt(&self.folder)
                .max_height(LIST_HEIGHT)
                .auto_shrink(false);
            area.show_rows(ui, ROW_HEIGHT, entries.len(), |ui, rows| {
                ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                    for (is_file, path) in entries.get(rows).unwrap_or_default() {
                        let name = match path.file_name() {
                            Some(_) => name_of(path),
                            None => path.to_string_lossy().replace(MAIN_SEPARATOR, ""),
                        };
                        let name = match is_file {
                            true => text(name, theme::BODY, theme::TEXT),
                            false => {
                                text(format!("{name} {MAIN_SEPARATOR}"), theme::BODY, theme::ACCENT)
                            }
                        };
                        let entry = ui.add(Button::selectable(false, name).truncate());
                        // A double click on a folder must not pick what comes up under the pointer.
                        if entry.clicked() && !entry.double_clicked() {
                            chosen = Some(path.clone());
                        }
                    }
                });
            });
        });
        chosen
    }
}

fn list(folder: &Path, purpose: Purpose) -> io::Result<Vec<(bool, PathBuf)>> {
    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let mut entries: Vec<_> = paths.map(|path| (!path.is_dir(), path)).collect();
    entries.retain(|(is_file, path)| (!is_file || purpose.lists(path)) && !is_hidden(path));
    entries.sort_by_cached_key(|(is_file, path)| (*is_file, path.to_string_lossy().to_lowercase()));
    #[cfg(windows)]
    if folder.parent().is_none() {
        entries.splice(..0, drives().filter(|drive| drive != folder).map(|drive| (false, drive)));
    }
    Ok(entries)
}

/// No folder is above them all, so the top of each lists the others. None is looked at, as one that
/// is away would keep the host waiting.
#[cfg(windows)]
#[allow(unsafe_code, reason = "it asks Windows")]
fn drives() -> impl Iterator<Item = PathBuf> {
    // SAFETY: it has no requirements.
    let bits = unsafe { windows_sys::Win32::Storage::FileSystem::GetLogicalDrives() };
    let letters = ('A'..='Z').enumerate().filter(move |(bit, _)| bits >> bit & 1 == 1);
    letters.map(|(_, letter)| format!("{letter}:\\").into())
}
