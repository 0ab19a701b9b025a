//! `weir bench`: how fast a file opens and draws here, with the window's own renderer.

mod frames;
mod steps;

use std::io::{Read, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::input::{Input, report_diagnostics};
use super::output::{print, print_json};
use super::view::ViewArgs;
use crate::input::{FileSystem, NativeFileSystem};
use crate::ir::Progress;
use crate::render::{Gpu, Offscreen};
use crate::task::{Executor, ThreadExecutor, measure_time};
use crate::workspace::attachments::Attachments;
use crate::workspace::timeline::Timeline;
use crate::workspace::view::{DisplayedView, SceneContext, Timings, ViewRequest, build_scene};
use frames::FrameTimer;
use steps::measure_steps;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    view: ViewArgs,
}

#[derive(Serialize)]
struct Report {
    adapter: String,
    ops: usize,
    nodes: usize,
    edges: usize,
    peak_rss_mb: Option<u64>,
    #[serde(serialize_with = "as_map")]
    open_ms: Vec<(&'static str, f64)>,
    #[serde(serialize_with = "as_map")]
    frame_ms: Vec<(&'static str, Spread)>,
    step_ms: Option<Steps>,
}

#[derive(Serialize)]
struct Steps {
    cold: Spread,
    warm: Spread,
}

fn as_map<S: serde::Serializer, T: Serialize>(pairs: &[(&str, T)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

#[derive(Serialize)]
struct Spread {
    p50: f64,
    p99: f64,
}

impl Spread {
    fn of(mut times: Vec<Duration>) -> Self {
        times.sort_unstable();
        let percentile = |percent: usize| {
            times.get((times.len() * percent).div_ceil(100).max(1) - 1).copied().map_or(0.0, milliseconds)
        };
        Self { p50: percentile(50), p99: percentile(99) }
    }
}

fn milliseconds(time: Duration) -> f64 {
    (time.as_secs_f64() * 1e5).round() / 100.0
}

pub fn run(args: Args, start_time: Instant) -> anyhow::Result<()> {
    let executor: Arc<dyn Executor> = Arc::new(ThreadExecutor::default());
    let pending_gpu = Gpu::start_headless(&executor);
    let opened = open_scene(&args);
    // A process that ends while a driver is starting can crash, so an error waits for it too.
    let gpu = pending_gpu.wait();
    let OpenedScene { timeline, displayed, mut stages } = opened?;
    let mut target = Offscreen::new(&gpu?, args.view.picture_size(), executor);
    let size = target.size();
    let mut timer = FrameTimer { target: &mut target, displayed: &displayed };
    let mut first_frame = Duration::ZERO;
    measure_time(&mut first_frame, || timer.draw_first_frame())?;
    stages.extend([("first_frame", first_frame), ("total", start_time.elapsed())]);

    let mut report = Report {
        open_ms: stages.into_iter().map(|(stage, duration)| (stage, milliseconds(duration))).collect(),
        frame_ms: timer
            .measure_views()?
            .into_iter()
            .map(|(view, durations)| (view, Spread::of(durations)))
            .collect(),
        adapter: target.gpu().name(),
        ops: displayed.document().module.op_count(),
        nodes: displayed.built.graph.nodes.len(),
        edges: displayed.built.graph.edges.len(),
        peak_rss_mb: read_peak_rss_mb(),
        step_ms: None,
    };
    // A pipe cannot be read a second time.
    if timeline.steps().len() > 1
        && timeline.inputs().iter().all(|input| NativeFileSystem.is_file(&input.path))
    {
        let mut measure = |is_prefetched| {
            measure_steps(&timeline, args.view.options(), is_prefetched, &mut target).map(Spread::of)
        };
        report.step_ms = Some(Steps { cold: measure(false)?, warm: measure(true)? });
    }
    if args.json {
        return print_json(&report);
    }
    print(|out| {
        writeln!(out, "{} at {}x{}", report.adapter, size.width, size.height)?;
        writeln!(out, "{} ops as {} nodes and {} edges", report.ops, report.nodes, report.edges)?;
        report.peak_rss_mb.iter().try_for_each(|peak| writeln!(out, "{peak} MB at the peak"))?;
        writeln!(out, "\n{:<12}{:>9}", "Opening", "ms")?;
        report.open_ms.iter().try_for_each(|(step, time)| writeln!(out, "{step:<12}{time:>9.1}"))?;
        writeln!(out, "\n{:<12}{:>9}{:>9}", "Frames", "p50 ms", "p99 ms")?;
        let steps =
            report.step_ms.iter().flat_map(|steps| [("cold step", &steps.cold), ("warm step", &steps.warm)]);
        report
            .frame_ms
            .iter()
            .map(|(view, spread)| (*view, spread))
            .chain(steps)
            .try_for_each(|(view, Spread { p50, p99 })| writeln!(out, "{view:<12}{p50:>9.1}{p99:>9.1}"))
    })
}

struct OpenedScene {
    timeline: Arc<Timeline>,
    displayed: DisplayedView,
    /// The name and the duration of each stage of opening.
    stages: Vec<(&'static str, Duration)>,
}

fn open_scene(args: &Args) -> anyhow::Result<OpenedScene> {
    let progress = &Progress::default();
    let mut read = Duration::ZERO;
    let workspace = measure_time(&mut read, || args.input.open_workspace(&args.input.paths))?;
    let index = workspace.get_first_snapshot();
    let timeline = workspace.timeline;
    let mut parse = Duration::ZERO;
    report_diagnostics(&measure_time(&mut parse, || timeline.document(index))?.module);
    let mut request_timings = Timings::default();
    let request = ViewRequest::open(&timeline, index, &args.view.options(), &mut request_timings, progress)?;
    let context = SceneContext::new(timeline.clone(), Attachments::default(), args.view.picture_size());
    let update = build_scene(request, &context, progress)?;
    let Timings { graph, layout, scene } = update.timings;
    let stages = vec![
        ("read", read),
        ("parse", parse),
        ("graph", request_timings.graph + graph),
        ("layout", layout),
        ("scene", scene),
    ];
    Ok(OpenedScene { timeline, displayed: update.displayed, stages })
}

fn read_peak_rss_mb() -> Option<u64> {
    let mut status = String::new();
    NativeFileSystem.open("/proc/self/status".as_ref()).ok()?.read_to_string(&mut status).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kilobytes.parse::<u64>().ok()? / 1024)
}
