//! Drives the interface with keys and the pointer, and reads what is on screen.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use weir::app::{AppConfig, AppState, Command, FilePurpose, Project, ViewState};
use weir::scene::{ADVANCE, Color, DisplayList, Label, Theme};
use weir::task::ManualExecutor;
use weir::ui::App;
use weir::workspace::view::{DisplayedView, Options};

use crate::file_system::CheckedFileSystem;

const FRAME_DURATION: Duration = Duration::from_millis(40);
/// A wait that takes more frames than this fails the test.
const TIMEOUT_FRAMES: usize = 5000;

/// A window whose jobs run between frames, in order, on the test's thread. A frame or a command that accesses a file
/// fails the test.
pub struct User {
    pub harness: Harness<'static, Option<App>>,
    pub executor: Arc<ManualExecutor>,
    pub file_system: Arc<CheckedFileSystem>,
    pub directory: tempfile::TempDir,
    /// What was last put on the clipboard.
    pub copied: String,
}

impl User {
    pub fn new(view_options: Options) -> Self {
        let executor = Arc::new(ManualExecutor::default());
        let file_system = Arc::new(CheckedFileSystem::default());
        let mut config =
            Some(AppConfig { view_options, ..AppConfig::new(executor.clone(), file_system.clone()) });
        let run_frame = move |ui: &mut egui::Ui, app: &mut Option<App>| match config.take() {
            Some(config) => *app = Some(App::new(ui.ctx(), AppState::new(config))),
            None => app.as_mut().unwrap().run_frame(ui),
        };
        let builder =
            Harness::builder().with_size([1500.0, 950.0]).with_step_dt(FRAME_DURATION.as_secs_f32());
        Self {
            harness: builder.allow_missing_glyphs().build_ui_state(run_frame, None),
            executor,
            file_system,
            directory: tempfile::tempdir().unwrap(),
            copied: String::new(),
        }
    }

    pub fn opening(path: &Path, options: Options) -> Self {
        let mut user = Self::new(options);
        user.open(path);
        user
    }

    pub fn with_model(name: &str, options: Options) -> Self {
        Self::opening(&crate::common::data(&format!("models/{name}.mlir.zst")), options)
    }

    pub fn with_text(text: &str) -> Self {
        let mut user = Self::new(Options::default());
        user.open(&user.write("input.mlir", text));
        user
    }

    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.directory.path().join(name);
        std::fs::write(&path, text).unwrap();
        self.file_system.notify_watchers();
        path
    }

    pub fn app(&mut self) -> &mut App {
        self.harness.state_mut().as_mut().unwrap()
    }

    pub fn state(&self) -> &AppState {
        &self.harness.state().as_ref().unwrap().state
    }

    pub fn project(&self) -> &Project {
        self.state().project.as_ref().unwrap()
    }

    pub fn view(&self) -> &ViewState {
        &self.project().view
    }

    pub fn displayed(&self) -> &DisplayedView {
        self.view().displayed()
    }

    pub fn list_notices(&self) -> Vec<&str> {
        self.state().notices.list_texts().collect()
    }

    /// The index of the snapshot that is shown.
    pub fn snapshot(&self) -> usize {
        self.displayed().view.snapshot.index
    }

    /// Applies a command, and runs no job.
    pub fn apply(&mut self, command: impl Into<Command>) {
        self.file_system.clone().forbid_during(|| self.app().apply_command(command));
    }

    pub fn drop_files(&mut self, paths: Vec<PathBuf>) {
        self.apply(Command::UseFiles(FilePurpose::Document, paths));
        self.wait_until_idle();
    }

    pub fn open(&mut self, path: &Path) {
        self.drop_files(vec![path.to_owned()]);
    }

    /// Saves the session, and returns the notice if that is refused.
    pub fn save_session(&mut self, path: &Path) -> Result<(), String> {
        let notice_count = self.list_notices().len();
        self.apply(Command::SaveSessionAs(path.to_owned()));
        self.wait_until_idle();
        self.list_notices().get(notice_count).map_or(Ok(()), |notice| Err(notice.to_string()))
    }

    /// Runs one frame, and no job.
    pub fn run_frame(&mut self) {
        self.executor.advance_clock(FRAME_DURATION);
        self.file_system.forbid_during(|| self.harness.step());
        for command in &self.harness.output().platform_output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                self.copied.clone_from(text);
            }
        }
    }

    /// Runs one frame, and then every job.
    pub fn step(&mut self) {
        self.run_frame();
        self.executor.run_all();
    }

    /// Runs frames until `condition` holds, and then until the window is idle.
    #[track_caller]
    pub fn wait_until(&mut self, condition: impl Fn(&Self) -> bool) {
        for _ in 0..TIMEOUT_FRAMES {
            self.step();
            if condition(self) {
                return self.wait_until_idle();
            }
            // A pipe is filled by a thread of the file system.
            std::thread::sleep(Duration::from_millis(1));
        }
        panic!(
            "the condition does not hold after {TIMEOUT_FRAMES} frames; notices: {:?}",
            self.list_notices()
        );
    }

    /// Runs frames until no job is awaited and nothing moves.
    #[track_caller]
    pub fn wait_until_idle(&mut self) {
        let mut idle_frame_count = 0;
        for _ in 0..TIMEOUT_FRAMES {
            self.step();
            idle_frame_count = if self.app().is_idle() { idle_frame_count + 1 } else { 0 };
            if idle_frame_count == 3 {
                return;
            }
        }
        panic!("the window is not idle after {TIMEOUT_FRAMES} frames");
    }

    /// Lets enough time pass that the next click starts afresh, and that a tooltip shows.
    pub fn pause(&mut self) {
        (0..20).for_each(|_| self.step());
    }

    pub fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.wait_until_idle();
    }

    pub fn press(&mut self, key: Key) {
        self.press_with(Modifiers::NONE, key);
    }

    pub fn type_text(&mut self, text: &str) {
        self.harness.event(Event::Text(text.to_owned()));
        self.wait_until_idle();
    }

    pub fn search(&mut self, query: &str) {
        self.press(Key::Slash);
        self.type_text(query);
        self.press(Key::Enter);
    }

    pub fn command(&mut self, words: &str) {
        self.press_with(Modifiers::COMMAND, Key::P);
        self.type_text(words);
        self.press(Key::Enter);
    }

    pub fn button(&mut self, pos: Pos2, pressed: bool, modifiers: Modifiers) {
        self.harness.input_mut().events.push(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers,
        });
        self.step();
    }

    pub fn point_at(&mut self, pos: Pos2) {
        self.harness.input_mut().events.push(Event::PointerMoved(pos));
        self.step();
    }

    /// Presses at the first place, moves through the others, and lets go, `times` over.
    fn gesture(&mut self, path: &[Pos2], modifiers: Modifiers, times: usize) {
        self.pause();
        self.harness.input_mut().events.push(Event::ModifiersChanged(modifiers));
        self.point_at(path[0]);
        for _ in 0..times {
            self.button(path[0], true, modifiers);
            path[1..].iter().for_each(|&pos| self.point_at(pos));
            self.button(path[path.len() - 1], false, modifiers);
        }
        self.harness.input_mut().events.push(Event::ModifiersChanged(Modifiers::NONE));
        self.wait_until_idle();
    }

    pub fn click_at(&mut self, pos: Pos2, modifiers: Modifiers) {
        self.gesture(&[pos], modifiers, 1);
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2, modifiers: Modifiers) {
        self.gesture(&[from, from.lerp(to, 0.5), to], modifiers, 1);
    }

    /// Clicks the words of a node.
    pub fn click(&mut self, text: &str) {
        self.click_at(self.place_of(text), Modifiers::NONE);
    }

    pub fn double_click(&mut self, text: &str) {
        self.gesture(&[self.place_of(text)], Modifiers::NONE, 2);
    }

    /// Clicks the widget with this accessible name.
    pub fn click_widget(&mut self, name: &str) {
        let pos = self.harness.get_all_by_label(name).last().unwrap().rect().center();
        self.click_at(pos, Modifiers::NONE);
    }

    pub fn wheel(&mut self, pos: Pos2, notches: f32) {
        self.point_at(pos);
        self.harness.event(wheel(notches));
        self.wait_until_idle();
    }

    pub fn picture(&self) -> DisplayList {
        self.harness.state().as_ref().unwrap().canvas_frame.as_ref().unwrap().build_display_list()
    }

    fn label(&self, text: &str) -> Option<Label> {
        self.picture().labels.into_iter().find(|label| label.text == text)
    }

    /// Whether the graph shows these very words.
    pub fn sees(&self, text: &str) -> bool {
        self.label(text).is_some()
    }

    /// What a text field holds.
    pub fn text_of(&self, name: &str) -> String {
        self.harness.get_by_label(name).value().unwrap_or_default()
    }

    /// Whether any widget holds these words.
    pub fn reads(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    pub fn place_of(&self, text: &str) -> Pos2 {
        let all = || self.picture().labels.into_iter().map(|label| label.text).collect::<Vec<_>>();
        let Some(label) = self.label(text) else { panic!("{text:?} is not among {:?}", all()) };
        pos2(label.at[0] + text.chars().count() as f32 * label.size * ADVANCE as f32 / 2.0, label.at[1])
    }

    /// The colours of the borders round some words, from the inside.
    pub fn borders_of(&self, text: &str) -> Vec<Color> {
        let pos = self.place_of(text);
        let holds = |[left, top, right, bottom]: [f32; 4]| {
            (left..right).contains(&pos.x) && (top..bottom).contains(&pos.y)
        };
        self.picture().shapes.iter().filter(|shape| holds(shape.sides)).map(|shape| shape.stroke).collect()
    }

    /// How the node with some words is lit.
    pub fn light_of(&self, text: &str) -> &'static str {
        let lights = [
            (Theme::DARK.selected, "selected"),
            (Theme::DARK.upstream, "upstream"),
            (Theme::DARK.downstream, "downstream"),
        ];
        lights
            .into_iter()
            .find(|(color, _)| self.borders_of(text).contains(color))
            .map_or("unlit", |(_, name)| name)
    }
}

pub fn wheel(notches: f32) -> Event {
    Event::MouseWheel {
        unit: egui::MouseWheelUnit::Line,
        delta: egui::vec2(0.0, notches),
        source: egui::MouseWheelSource::Wheel,
        phase: egui::TouchPhase::Move,
        modifiers: Modifiers::NONE,
    }
}

/// Two branches that meet: `exponential` and `sine` on one, `negate` on the other, and a call after them.
pub const FORK: &str = r#"func.func @main(%x: tensor<4xf32>, %y: tensor<8xf32>) -> tensor<4xf32> {
  %e = stablehlo.exponential %x : tensor<4xf32> loc("act"("model.py":2:5))
  %s = stablehlo.sine %e : tensor<4xf32>
  %n = stablehlo.negate %y : tensor<8xf32>
  %d = stablehlo.dot_general %s, %n, contracting_dims = [0] x [0] : (tensor<4xf32>, tensor<8xf32>) -> tensor<4xf32>
  %c = call @helper(%d) : (tensor<4xf32>) -> tensor<4xf32>
  return %c : tensor<4xf32>
}
func.func private @helper(%a: tensor<4xf32>) -> tensor<4xf32> {
  %t = stablehlo.tanh %a : tensor<4xf32>
  return %t : tensor<4xf32>
}"#;
