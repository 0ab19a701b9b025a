//! Indexing and summing up a pass log, and matching two snapshots of 100k ops.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use divan::Bencher;
use divan::counter::{BytesCount, ItemsCount};
use weir::analysis::Document;
use weir::input::Source;
use weir::ir::Progress;
use weir::matching::{Overrides, compare};
use weir::profile::Profiles;
use weir::workspace::timeline::Timeline;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static MODEL: LazyLock<String> = LazyLock::new(|| text("benches/data/train_100k.stablehlo.mlir.zst"));
static LOG: LazyLock<String> = LazyLock::new(|| text("tests/data/series/iree.failure.log.zst"));

fn main() {
    divan::Divan::default().sample_count(5).config_with_args().main();
}

fn text(path: &str) -> String {
    weir::input::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap().text
}

fn document(text: &str) -> Document {
    Document::new(weir::formats::read(Source::new("model.mlir", text)).unwrap(), &Profiles::builtin())
}

/// From the least work for the matcher to the most.
#[derive(Clone, Copy, Debug)]
enum Pass {
    Nothing,
    OneOp,
    EveryMultiply,
    EveryType,
    EveryName,
}

impl Pass {
    fn run(self, text: &str) -> String {
        match self {
            Self::Nothing => text.into(),
            Self::OneOp => text.replacen("stablehlo.multiply", "stablehlo.add", 1),
            Self::EveryMultiply => text.replace("stablehlo.multiply", "stablehlo.add"),
            Self::EveryType => text.replace("f32>", "f16>"),
            Self::EveryName => text.replace("stablehlo.", "mhlo."),
        }
    }
}

const PASSES: [Pass; 5] = [Pass::Nothing, Pass::OneOp, Pass::EveryMultiply, Pass::EveryType, Pass::EveryName];

/// The documents are fresh each time, since a module keeps its fingerprints.
fn bench_matching(bencher: Bencher, before: &str, pass: Pass) {
    let after = pass.run(before);
    bencher
        .counter(ItemsCount::new(document(before).module.op_count()))
        .with_inputs(|| (document(before), document(&after)))
        .bench_refs(|(before, after)| compare(before, after, &Overrides::default()));
}

#[divan::bench(args = PASSES)]
fn match_with_locations(bencher: Bencher, pass: Pass) {
    bench_matching(bencher, &MODEL, pass);
}

#[divan::bench(args = PASSES)]
fn match_without_locations(bencher: Bencher, pass: Pass) {
    let lines = MODEL.lines().filter(|line| !line.starts_with("#loc"));
    let location = regex::Regex::new(r#" loc\((#loc\d*|unknown|"[^"]*")\)"#).unwrap();
    bench_matching(
        bencher,
        &lines.map(|line| location.replace_all(line, "") + "\n").collect::<String>(),
        pass,
    );
}

/// Two snapshots of `size` ops that all read alike, so that nothing tells them apart. The time for
/// each op should not grow with the size.
#[divan::bench(args = [10_000, 100_000])]
fn match_lookalikes(bencher: Bencher, size: usize) {
    let chain = |name: &str, size: usize| {
        let ops = (1..size).map(|index| format!("%{index} = {name} %{}, %0 : f32\n", index / 2));
        document(&format!("func.func @f(%0: f32) {{\n{}}}", ops.collect::<String>()))
    };
    bencher
        .counter(ItemsCount::new(size))
        .with_inputs(|| (chain("a.op", size), chain("b.op", size * 9 / 10)))
        .bench_refs(|(before, after)| compare(before, after, &Overrides::default()));
}

fn saved(log: &str) -> (tempfile::TempDir, [PathBuf; 1]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("passes.log");
    std::fs::write(&path, log).unwrap();
    (folder, [path])
}

fn open(paths: &[PathBuf]) -> Timeline {
    Timeline::open(paths, Profiles::builtin(), &Progress::default()).unwrap()
}

fn sum_up(timeline: &Timeline) -> usize {
    (0..timeline.steps().len()).map(|index| timeline.summary(index).unwrap().counts.changed).sum()
}

#[divan::bench]
fn index_log(bencher: Bencher) {
    let (_folder, paths) = saved(&LOG);
    bencher.counter(BytesCount::of_str(&*LOG)).bench(|| open(&paths));
}

#[divan::bench]
fn sum_up_every_pass(bencher: Bencher) {
    let (_folder, paths) = saved(&LOG);
    bencher
        .counter(BytesCount::of_str(&*LOG))
        .with_inputs(|| open(&paths))
        .bench_refs(|timeline| sum_up(timeline));
}

#[divan::bench]
fn last_snapshot_cold(bencher: Bencher) {
    let (_folder, paths) = saved(&LOG);
    bencher
        .with_inputs(|| open(&paths))
        .bench_refs(|timeline| timeline.document(timeline.steps().len() - 1).unwrap());
}

/// A pass on each of `size` functions. The time for each should not grow with their number.
#[divan::bench(args = [1_000, 10_000])]
fn sum_up_many_functions(bencher: Bencher, size: usize) {
    let header = "// -----// IR Dump After CSE (cse) //----- //\n";
    let function =
        |index: usize, op: &str| format!("func.func @f{index}() {{\n  %0 = {op} : i32\n  return\n}}\n");
    let inside: String = (0..size).map(|index| function(index, "a.old")).collect();
    let module: String = inside.lines().map(|line| format!("  {line}\n")).collect();
    let fragments: String =
        (0..size).map(|index| format!("{header}{}\n", function(index, "a.new"))).collect();
    let (_folder, paths) = saved(&format!("{header}module {{\n{module}}}\n\n{fragments}"));
    bencher.counter(ItemsCount::new(size)).bench(|| sum_up(&open(&paths)));
}
