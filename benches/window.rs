//! Whole frames of the window at 1920x1080 with every panel open, on a flat 100k-op training step.

use std::path::Path;
use std::sync::Arc;

use divan::Bencher;
use weir::analysis::{Costs, Document, Metric, Query};
use weir::app::{AppConfig, AppState, Command, FilePurpose, Panels, Settings, ViewCommand, ViewState};
use weir::geometry::Size;
use weir::input::NativeFileSystem;
use weir::profile::Profiles;
use weir::render::{Gpu, Offscreen};
use weir::task::ThreadExecutor;
use weir::ui::{App, Headless};
use weir::workspace::view::Options;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/data/train_100k.stablehlo.mlir.zst");

fn main() {
    divan::Divan::default().sample_count(100).sample_size(1).config_with_args().main();
}

/// A window on the training step, with every op shown and the usual panels and the source open.
fn open_window() -> Headless {
    let executor = Arc::new(ThreadExecutor::default());
    let panels = Panels { outline: true, details: true, source: true, ..Panels::default() };
    let config = AppConfig {
        view_options: Options { flat: true, show_aux: true, ..Options::default() },
        settings: Settings { panels, ..Settings::default() },
        ..AppConfig::new(executor.clone(), Arc::new(NativeFileSystem))
    };
    let app = App::new(&egui::Context::default(), AppState::new(config));
    let mut window =
        Headless::new(app, Offscreen::new(&Gpu::headless().unwrap(), Size::new(1920, 1080), executor));
    window.app.apply_command(Command::UseFiles(FilePurpose::Document, vec![PATH.into()]));
    window.wait_until_idle().unwrap();
    window
}

fn get_view(window: &Headless) -> &ViewState {
    &window.app.state.project.as_ref().unwrap().view
}

fn set_zoom(window: &mut Headless, zoom: f64) {
    let factor = zoom / get_view(window).camera.target.camera.zoom;
    window.app.apply_command(ViewCommand::Zoom { factor, offset: [0.0; 2] });
    window.wait_until_idle().unwrap();
}

/// The cost of every op, with nothing known beforehand.
#[divan::bench(sample_count = 20)]
fn cost(bencher: Bencher) {
    let module = weir::formats::read(weir::input::read(Path::new(PATH)).unwrap()).unwrap();
    let document = Document::new(module, &Profiles::builtin());
    bencher.bench_local(|| Costs::new(&document));
}

/// From the key to the frame that shows the next heat, in the graph and in the gutter.
#[divan::bench(args = [0.0005, 0.75], sample_count = 30)]
fn switch_heat(bencher: Bencher, zoom: f64) {
    let mut window = open_window();
    window.app.apply_command(ViewCommand::SetHeat(Some(Metric::Arithmetic)));
    set_zoom(&mut window, zoom);
    let mut metrics = Metric::BUILTIN.into_iter().cycle().skip(1);
    bencher.bench_local(|| {
        let metric = metrics.next().unwrap();
        window.app.apply_command(ViewCommand::SetHeat(Some(metric.clone())));
        window.run_frame(Vec::new()).unwrap();
        while get_view(&window).is_busy() {
            window.run_frame(Vec::new()).unwrap();
        }
        let labels = window.app.canvas_frame.as_ref().unwrap().to_params().build_legend().labels;
        assert_eq!(labels[0].text, metric.title());
    });
}

/// The camera pans on every frame, through the updates, with one of them selected and traced.
#[divan::bench(args = [0.0005, 0.1, 0.36, 0.75])]
fn frame_at_zoom(bencher: Bencher, zoom: f64) {
    let mut window = open_window();
    let hit =
        "op:sqrt loc:adamw/layer88".parse::<Query>().unwrap().items(get_view(&window).displayed().document())
            [0];
    window.app.apply_command(ViewCommand::GoTo(vec![hit]));
    window.wait_until_idle().unwrap();
    set_zoom(&mut window, zoom);
    let mut angle = 0.0f64;
    bencher.bench_local(|| {
        angle += 0.1;
        window.app.apply_command(ViewCommand::Drag([30.0 * angle.cos(), 30.0 * angle.sin()]));
        window.run_frame(Vec::new()).unwrap();
    });
}
