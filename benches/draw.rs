//! Making views of a 100k-op training step, the steps of exploring it, and exporting it.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use divan::Bencher;
use weir::analysis::hierarchy::Item;
use weir::analysis::{Document, Function, Query};
use weir::app::{AppConfig, AppState, Command, FilePurpose, ViewCommand, ViewState};
use weir::export::{Export, Part, Target};
use weir::geometry::Size;
use weir::graph::{Filter, Graph, Subject};
use weir::input::NativeFileSystem;
use weir::ir::Progress;
use weir::layout::Wrap;
use weir::profile::Profiles;
use weir::scene::{Style, Theme, build_diagram};
use weir::task::{Cancellation, ThreadExecutor};
use weir::workspace::timeline::Timeline;
use weir::workspace::view::{Options, SceneContext, Timings, View, ViewRequest, build_scene};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/data/train_100k.stablehlo.mlir.zst");

static DOCUMENT: LazyLock<Arc<Document>> = LazyLock::new(|| {
    let module = weir::formats::read(weir::input::read(Path::new(PATH)).unwrap()).unwrap();
    Document::new(module, &Profiles::builtin()).into()
});

fn main() {
    LazyLock::force(&DOCUMENT);
    divan::Divan::default().sample_count(15).config_with_args().main();
}

/// The model as the window has it once it is open.
fn open_app(flat: bool) -> AppState {
    let view_options = Options { flat, show_aux: flat, ..Options::default() };
    let config = AppConfig::new(Arc::new(ThreadExecutor::default()), Arc::new(NativeFileSystem));
    let mut state = AppState::new(AppConfig { view_options, ..config });
    run_command(&mut state, Command::UseFiles(FilePurpose::Document, vec![PATH.into()]));
    state
}

/// Applies a command, and waits for its jobs.
fn run_command(state: &mut AppState, command: impl Into<Command>) {
    state.apply_command(command.into());
    while state.is_busy() {
        state.update(1.0);
        std::thread::yield_now();
    }
    assert!(state.notices.is_empty());
}

fn get_view(state: &AppState) -> &ViewState {
    &state.project.as_ref().unwrap().view
}

/// A matrix product in the middle of the backward pass, whose chain is most of the model.
fn busy_op() -> Item {
    Item::Op("op:dot_general loc:transpose(jvp(layer88".parse::<Query>().unwrap().ops(&DOCUMENT)[0])
}

#[divan::bench]
fn first_picture() -> impl Sized {
    View::open(DOCUMENT.clone(), &Options::default(), &mut Timings::default()).unwrap()
}

#[divan::bench]
fn flat_layout(bencher: Bencher) {
    let subject = Subject::new(DOCUMENT.clone(), Function::chief(&DOCUMENT.module), true);
    let graph = Graph::build(
        subject.into(),
        &Filter { show_aux: true, ..Filter::default() },
        None,
        &Cancellation::default(),
    )
    .unwrap();
    let diagram = build_diagram(&graph, Style::default(), Wrap::Never, &Cancellation::default()).unwrap();
    bencher.bench(|| diagram.lay_out());
}

#[divan::bench]
fn open_or_close_a_group(bencher: Bencher) {
    let mut state = open_app(false);
    run_command(&mut state, ViewCommand::GoTo(vec![busy_op()]));
    let layer = get_view(&state).displayed().view.subject.hierarchy.ancestors(busy_op()).nth(2).unwrap();
    bencher.bench_local(|| {
        let node = get_view(&state).displayed().built.graph.node_of(Item::Group(layer)).unwrap();
        run_command(&mut state, ViewCommand::Activate(node));
    });
}

#[divan::bench]
fn pick(bencher: Bencher) {
    let state = open_app(true);
    let view = get_view(&state);
    let mut random = fastrand::Rng::with_seed(0);
    let beside_a_node =
        || random.choice(&view.displayed().built.scene.drawing.boxes).unwrap().grown(10).origin();
    let points: Vec<_> = std::iter::repeat_with(beside_a_node).take(1000).collect();
    let mut points = points.into_iter().cycle();
    bencher.bench_local(|| points.next().map(|point| view.pick(point)));
}

#[divan::bench(args = [false, true])]
fn select_and_trace(bencher: Bencher, flat: bool) {
    let mut state = open_app(flat);
    let op = busy_op();
    get_view(&state).displayed().view.subject.flow();
    bencher.bench_local(|| run_command(&mut state, ViewCommand::Select(vec![op])));
}

#[divan::bench(args = ["d", "softmax", "op:dot type:f32", "loc:layer7", "attr:dims", "/%1[0-9]+ =/"])]
fn search_keystroke(bencher: Bencher, text: &str) {
    let mut state = open_app(true);
    bencher.bench_local(|| run_command(&mut state, Command::Search(text.to_owned())));
}

#[divan::bench]
fn subgraph_step(bencher: Bencher) {
    let mut state = open_app(false);
    run_command(&mut state, ViewCommand::Select(vec![busy_op()]));
    run_command(&mut state, ViewCommand::ShowNeighbours);
    bencher.bench_local(|| {
        let last_node = get_view(&state).displayed().built.graph.nodes.keys().next_back().unwrap();
        run_command(&mut state, ViewCommand::Activate(last_node));
    });
}

/// From the file to its scene, folded or with every op as a node. No export may take over twice as long.
#[divan::bench(args = [false, true])]
fn open(flat: bool) -> Export {
    let progress = Progress::default();
    let timeline = Timeline::open(&[PATH.into()], Profiles::builtin(), &progress).unwrap();
    let options = Options { flat, show_aux: flat, ..Options::default() };
    let request = ViewRequest::open(&timeline, 0, &options, &mut Timings::default(), &progress).unwrap();
    let mut context = SceneContext::new(timeline.into(), Default::default(), Size::new(1920, 1080));
    let update = build_scene(request, &context, &progress).unwrap();
    update.apply_to(&mut context);
    Export::new(update.displayed, context, Theme::DARK, Arc::new(ThreadExecutor::default()))
}

/// From the scene to a file. The text formats have every op selected.
#[divan::bench(consts = [false, true], args = ["svg", "dot", "html", "json", "png", "mlir", "txt"])]
fn export<const FLAT: bool>(bencher: Bencher, extension: &str) {
    let mut export = open(FLAT);
    export.options.size = Some(export.context.viewport.size);
    if matches!(extension, "mlir" | "txt") {
        let view = &export.displayed.view;
        export.displayed.selection.items =
            view.function().ops(&view.document().module).map(Item::Op).collect();
        export.options.part = Part::Selection;
    }
    let directory = tempfile::tempdir().unwrap();
    let target = Target::new(directory.path().join("model").with_extension(extension)).unwrap();
    match export.write(&target, &Progress::default()) {
        Ok(_) => bencher.bench_local(|| export.write(&target, &Progress::default()).unwrap()),
        Err(error) => eprintln!("skipped: {error:#}"),
    }
}
