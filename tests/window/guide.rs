//! Walks through `docs/guide.md`. `UPDATE_PICTURES=1` writes its screenshots, and the README's, anew.

use std::sync::Arc;

use egui::{Event, Key, Modifiers};
use weir::analysis::Metric;
use weir::analysis::hierarchy::Item;
use weir::app::{
    AppConfig, AppState, Command, FilePurpose, OutlineTab, Panel, Project, SessionCommand, TimelineCommand,
    ViewCommand,
};
use weir::geometry::Size;
use weir::input::NativeFileSystem;
use weir::render::{Gpu, Offscreen};
use weir::task::ManualExecutor;
use weir::ui::{App, Headless};

use crate::common::{data, repository};
use crate::pictures::Image;
use crate::{gpu, is_updating};

const ZOOM_OUT: ViewCommand = ViewCommand::Zoom { factor: 1.0 / 1.5, offset: [0.0; 2] };

struct Reader(Headless);

impl Reader {
    fn opening(path: &std::path::Path) -> Option<Self> {
        let executor = Arc::new(ManualExecutor::default());
        let mut config = AppConfig::new(executor.clone(), Arc::new(NativeFileSystem));
        // Only a screenshot needs the chips' counts.
        config.prefetch.summaries = is_updating();
        let app = App::new(&egui::Context::default(), AppState::new(config));
        let mut reader = Self(Headless::new(app, Offscreen::new(gpu()?, Size::new(1440, 860), executor)));
        reader.0.wait_until_idle().unwrap();
        reader.apply(Command::UseFiles(FilePurpose::Document, vec![path.to_owned()]));
        Some(reader)
    }

    fn project(&self) -> &Project {
        self.0.app.state.project.as_ref().unwrap()
    }

    fn apply(&mut self, command: impl Into<Command>) {
        self.0.app.apply_command(command);
        self.0.wait_until_idle().unwrap();
    }

    fn search(&mut self, query: &str) {
        self.apply(Command::FocusSearch);
        let enter = |pressed| Event::Key {
            key: Key::Enter,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        for events in [vec![Event::Text(query.to_owned())], vec![enter(true), enter(false)]] {
            self.0.run_frame(events).unwrap();
            self.0.wait_until_idle().unwrap();
        }
    }

    #[track_caller]
    fn sees(&self, picture: &str, words: &[&str]) {
        let labels: Vec<String> = self
            .0
            .app
            .canvas_frame
            .as_ref()
            .unwrap()
            .build_display_list()
            .labels
            .into_iter()
            .map(|label| label.text)
            .collect();
        if is_updating() {
            Image::of(&self.0.target).save(&repository(&format!("docs/images/{picture}.png")));
        }
        assert!(
            words.iter().all(|word| labels.iter().any(|label| label.contains(word))),
            "{words:?} in {labels:?}"
        );
    }
}

#[test]
fn the_first_picture_of_a_training_step() {
    let Some(mut reader) = Reader::opening(&repository("benches/data/train_100k.stablehlo.mlir.zst")) else {
        return;
    };
    reader.sees("overview", &["forward", "backward", "layer ×176"]);
    reader.search("op:dot_general loc:layer7 loc:scores");
    reader.apply(ZOOM_OUT);
    reader.sees("readme", &["scores", "softmax"]);
}

#[test]
fn where_does_this_tensor_come_from() {
    let Some(mut reader) = Reader::opening(&data("models/detector_1k.stablehlo.mlir.zst")) else { return };
    reader.search("op:concatenate loc:sppf");
    reader.sees("origin", &["concatenate", "reduce_window"]);
}

#[test]
fn what_consumes_this_convolution() {
    let Some(mut reader) = Reader::opening(&data("models/detector_1k.stablehlo.mlir.zst")) else { return };
    reader.search("op:convolution loc:p3/box/out");
    reader.apply(ViewCommand::ShowNeighbours);
    reader.sees("consumers", &["convolution", "subtract", "reduce"]);
}

#[test]
fn where_did_my_convolution_go() {
    let Some(mut reader) = Reader::opening(&data("series/iree.after-all.locs.log.zst")) else { return };
    reader.search("convolution");
    reader.apply(SessionCommand::AddProbe);
    reader.apply(Command::Escape);
    reader.apply(Command::Escape);
    let step = *reader.project().probes.trails[0].events.keys().next_back().unwrap();
    reader.apply(TimelineCommand::GoToProbe { probe: 0, step });
    reader.sees("track", &["convolution"]);
    let view = &reader.project().view.displayed().view;
    assert!(view.function().title(&view.document().module).contains("dispatch_1"));
}

#[test]
fn which_pass_made_this_allocation() {
    let Some(mut reader) = Reader::opening(&data("series/iree.failure.log.zst")) else { return };
    reader.search("op:alloca");
    reader.apply(TimelineCommand::Blame);
    assert_eq!(reader.project().get_current_snapshot(), 951);
    reader.sees("blame", &["alloca"]);
}

#[test]
fn why_is_there_a_pad_here() {
    let Some(mut reader) = Reader::opening(&data("models/tiny.linalg.mlir.zst")) else { return };
    reader.apply(Command::TogglePanel(Panel::Outline));
    reader.apply(Command::TogglePanel(Panel::Source));
    reader.search("op:tensor.pad");
    reader.sees("pad", &["pad", "conv"]);
}

#[test]
fn where_is_the_arithmetic() {
    let Some(mut reader) = Reader::opening(&data("models/detector_1k.stablehlo.mlir.zst")) else { return };
    reader.search("op:convolution loc:p3/cls/cv2");
    reader.apply(ViewCommand::CloseParent);
    reader.apply(ViewCommand::CloseParent);
    reader.apply(ViewCommand::SetHeat(Some(Metric::Arithmetic)));
    reader.apply(Command::Escape);
    reader.apply(Command::Escape);
    reader.apply(Command::TogglePanel(Panel::Details));
    reader.apply(Command::ShowTab(OutlineTab::Cost));
    reader.apply(ZOOM_OUT);
    reader.sees("heat", &["Arithmetic", "cv2"]);
}

#[test]
fn what_did_this_loop_become() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["harris.stmt.zst", "harris.s"] {
        std::fs::copy(
            data(&format!("formats/{}.zst", name.trim_end_matches(".zst"))),
            folder.path().join(name),
        )
        .unwrap();
    }
    let Some(mut reader) = Reader::opening(&folder.path().join("harris.stmt.zst")) else { return };
    reader.apply(ViewCommand::SetHeat(Some(Metric::Arithmetic)));
    let op = reader
        .0
        .app
        .state
        .project
        .as_ref()
        .unwrap()
        .view
        .displayed()
        .document()
        .module
        .op_at_line(74)
        .unwrap();
    reader.apply(ViewCommand::GoTo(vec![Item::Op(op)]));
    reader.sees("structure", &["for"]);
}

#[test]
fn the_window_looks_the_same_on_a_new_device() {
    let Some(mut reader) = Reader::opening(&data("models/detector_1k.stablehlo.mlir.zst")) else { return };
    let picture = |reader: &mut Reader| {
        reader.0.wait_until_idle().unwrap();
        let mut pixels = Vec::new();
        reader.0.target.read_rows(|row| pixels.extend_from_slice(row)).unwrap();
        pixels
    };
    let before = picture(&mut reader);
    reader.0.move_to(Offscreen::new(
        &Gpu::headless().unwrap(),
        reader.0.target.size(),
        reader.0.app.state.config.executor.clone(),
    ));
    assert!(picture(&mut reader) == before);
}
