//! The editor in the host's window: its size, and its switches as parameters.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use egui::{Ui, Vec2, ViewportCommand};
use nice_plug::context::gui::GuiContext;
use nice_plug::editor::dpi::{LogicalSize, NativeSize};
use nice_plug::editor::{HostMethods, SpawnedEditor};
use nice_plug::prelude::{BoolParam, ParentWindowHandle, ResizeHint};
use nice_plug_egui::baseview::{HandlerError, WindowSize};
use nice_plug_egui::{
    EguiEditor, EguiEditorHandle, EguiEditorState, EguiNiceSettings, Frame, NiceEguiApp,
};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use songscore_engine::catch_panic;

use crate::editor::Editor;
use crate::editor::size::{LARGEST, SIZE, SMALLEST};
use crate::host::keys::Keys;
use crate::host::params::Parameters;
use crate::host::screen;
use crate::jobs::shared::Shared;

/// Ardour puts the window back to its old size within this time, and never shrinks it. The size that
/// was chosen must outlast that, to be used when the window is next opened.
const REFUSAL: Duration = Duration::from_secs(2);

/// How often an open window looks for something new to draw.
const POLL: Duration = Duration::from_millis(25);
/// On X11, baseview 0.4.2 never draws a window that asked to be drawn before it was shown, and the
/// framework's timer asks as soon as a busy host is slow to show it. So there that timer is put off
/// for good, and a thread does its work from the first frame on.
const HAS_OWN_POLL: bool = cfg!(target_os = "linux");
const NEVER: Duration = Duration::from_secs(365 * 24 * 3600);

/// The framework's editor takes its size when it is made, which is before a project is loaded. So
/// this makes it again whenever it is closed and the project remembers another size.
pub(crate) struct EditorWindow {
    shared: Shared,
    parameters: Arc<Parameters>,
    inner: Mutex<(Arc<EguiEditorState>, EguiEditor<App>)>,
}

struct App {
    shared: Shared,
    parameters: Arc<Parameters>,
    editor: Editor,
    /// Present once the window has been opened.
    host: Option<GuiContext>,
    /// Whether the host has been told that there is something to save.
    has_touched: bool,
    state: Arc<EguiEditorState>,
    needs_poll: bool,
    /// Sizes to ask the host for, one in each frame and the last first.
    resizes: Vec<Vec2>,
    keys: Keys,
}

impl EditorWindow {
    pub fn new(shared: Shared, parameters: Arc<Parameters>) -> Option<Self> {
        let inner = Mutex::new(create(&shared, &parameters)?);
        Some(Self { shared, parameters, inner })
    }

    fn inner(&self) -> MappedMutexGuard<'_, EguiEditor<App>> {
        let mut inner = self.inner.lock();
        let LogicalSize { width, height } = inner.0.logical_size();
        let is_other_size =
            (remembered_size(&self.shared) - Vec2::new(width, height)).length() > 1.0;
        if is_other_size
            && !inner.0.is_open()
            && let Some(resized) = create(&self.shared, &self.parameters)
        {
            *inner = resized;
        }
        MutexGuard::map(inner, |inner| &mut inner.1)
    }
}

fn remembered_size(shared: &Shared) -> Vec2 {
    let size = shared.store.state().project.size.map_or(SIZE, Vec2::from);
    size.max(SMALLEST).min(LARGEST)
}

/// What the host is told the size in, until the window is open.
fn expected_scale(shared: &Shared) -> Option<f64> {
    shared.store.state().geometry.scale.or_else(|| screen::scale(None))
}

fn create(
    shared: &Shared,
    parameters: &Arc<Parameters>,
) -> Option<(Arc<EguiEditorState>, EguiEditor<App>)> {
    let [size, smallest] =
        [remembered_size(shared), SMALLEST].map(|size| LogicalSize::new(size.x, size.y));
    let state = EguiEditorState::from_size(size, 1.0);
    let resize = ResizeHint::RESIZABLE.with_min_logical_size(smallest);
    let settings = EguiNiceSettings::new()
        .with_tile("Songscore")
        .with_resize_hint(resize)
        .with_repaint_poll_interval(if HAS_OWN_POLL { NEVER } else { POLL });
    let (shared, parameters) = (shared.clone(), parameters.clone());
    let (repaint, editor) = (shared.controls.repaint.clone(), Editor::new(shared.clone()));
    let app = App {
        shared,
        parameters,
        editor,
        host: None,
        has_touched: false,
        state: state.clone(),
        needs_poll: false,
        resizes: Vec::new(),
        keys: Keys::default(),
    };
    Some((state.clone(), nice_plug_egui::create_egui_editor(state, repaint, settings, app)?))
}

impl nice_plug::prelude::Editor for EditorWindow {
    type Handle = EguiEditorHandle;

    fn spawn(
        &self,
        parent: Option<ParentWindowHandle>,
        wait_for_parent: bool,
        scale: Option<f64>,
        context: GuiContext,
        host: Option<HostMethods>,
    ) -> Result<SpawnedEditor<Self::Handle>, Box<dyn Error>> {
        let scale = scale.or_else(|| screen::scale(parent.as_ref()));
        self.inner().spawn(parent, wait_for_parent, scale, context, host)
    }

    fn size(&self) -> NativeSize<u32> {
        let size = self.inner().size();
        // The framework learns the screen's scale only from a resize, which is too late.
        let logical = self.inner.lock().0.logical_size();
        expected_scale(&self.shared)
            .map_or(size, |scale| NativeSize::from_size(logical.into(), scale))
    }

    fn resize_hint(&self) -> ResizeHint {
        self.inner().resize_hint()
    }
}

impl App {
    fn tell_host(&self, parameter: &BoolParam, is_on: bool) {
        if let Some(setter) = self.host.as_ref().map(GuiContext::param_setter) {
            setter.begin_set_parameter(parameter);
            setter.set_parameter(parameter, is_on);
            setter.end_set_parameter(parameter);
        }
    }
}

impl NiceEguiApp for App {
    fn build(
        &mut self,
        context: egui::Context,
        host: GuiContext,
        frame: &mut Frame,
    ) -> Result<(), HandlerError> {
        let mut scale = frame.baseview_window().scale_factor();
        if let Some(real) = screen::overlooked_scale().filter(|_| scale == 1.0) {
            context.set_zoom_factor(real as f32);
            scale = real;
        }
        // On a screen of another scale the host's frame does not fit. The framework tells it only of
        // a change, and only once the window is open.
        let (size, real) = (remembered_size(&self.shared), frame.baseview_window().size().physical);
        let is_off = |scale: f64| {
            (size * scale as f32 - Vec2::new(real.width as f32, real.height as f32)).length() > 2.0
        };
        if cfg!(windows) && (is_off(scale) || expected_scale(&self.shared).is_some_and(is_off)) {
            self.resizes = vec![size, size + Vec2::X];
        }
        self.shared.store.update(|state| state.geometry.scale = Some(scale));
        (self.host, self.needs_poll, self.keys) = (Some(host), HAS_OWN_POLL, Keys::default());
        Ok(())
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut Frame) {
        if std::mem::take(&mut self.needs_poll) {
            let (state, waker) = (self.state.clone(), frame.baseview_window().waker());
            self.shared.jobs.start(move |jobs| {
                while state.is_open() && !jobs.is_closing() {
                    waker.request_poll();
                    std::thread::sleep(POLL);
                }
            });
        }
        if let Some(size) = self.resizes.pop_if(|_| ui.ctx().current_pass_index() == 0) {
            ui.send_viewport_cmd(ViewportCommand::InnerSize(size));
        }
        // A panic that reached the window system would end the host.
        let switched = catch_panic(|| self.editor.show(ui)).unwrap_or_else(|cause| {
            let words = format!("This could not be drawn ({cause}). Your audio is not affected.");
            ui.debug_painter().error(ui.max_rect().min, words);
            Vec::new()
        });
        for (switch, is_on) in switched {
            self.parameters.of(switch).inspect(|parameter| self.tell_host(parameter, is_on));
        }
        let is_unsaved = self.shared.store.state().is_unsaved;
        let host_has_the_call = self.shared.store.on_unsaved.read_recursive().is_some();
        if is_unsaved && !self.has_touched && !host_has_the_call {
            self.tell_host(&self.parameters.touch, !self.parameters.touch.value());
        }
        self.has_touched = is_unsaved;
        self.keys.follow(ui.ctx(), frame);
    }

    fn resized(&mut self, size: WindowSize) {
        self.shared.store.update(|state| state.geometry.scale = Some(size.scale_factor));
        let size = [size.logical.width as f32, size.logical.height as f32];
        if self.shared.store.state().geometry.sized.is_none_or(|sized| sized.elapsed() > REFUSAL) {
            self.shared.store.update(|state| state.project.size = Some(size));
        }
    }
}
