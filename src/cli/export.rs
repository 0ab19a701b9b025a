//! `weir export`: the view as a file.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};

use super::input::{Input, report_diagnostics, without_lines};
use super::output::warn;
use super::progress::with_bar;
use super::view::ViewArgs;
use crate::analysis::hierarchy::Item;
use crate::analysis::{Function, Query};
use crate::export::{Export, ExportOptions, Format, Part, Target};
use crate::graph::EdgeKind;
use crate::ir::{Op, Progress};
use crate::scene::Theme;
use crate::task::{Executor, ThreadExecutor};
use crate::workspace::open::Workspace;
use crate::workspace::probes::trace_probes;
use crate::workspace::session::NamedView;
use crate::workspace::view::{
    NavigationTarget, SceneContext, SnapshotChoice, SnapshotTarget, Timings, View, ViewRequest, build_scene,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The file to write. Its extension gives the format: .png, .svg, .html, .dot, .json, .gif for an animation
    /// of the passes, .mlir for the snapshot's text or a selection as a function, or .txt for ops as they stand
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Select the ops that match a query, as `weir find` takes it
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    select: Option<Query>,
    /// Select the ops that start on these lines of the snapshot, such as 12,20-31
    #[arg(long, value_name = "LINES", value_delimiter = ',', value_parser = parse_lines)]
    lines: Vec<RangeInclusive<u32>>,
    /// One of a session's named views, by its name or its number from 1
    #[arg(long = "view", value_name = "NAME", conflicts_with = "snapshot")]
    named_view: Option<String>,
    /// How much to export [default: the selection if there is one, what a named view shows, or else the whole]
    #[arg(long, value_enum)]
    part: Option<Part>,
    /// Write the IR before the snapshot's pass, and that pass, for `mlir-opt --run-reproducer`
    #[arg(long, conflicts_with_all = ["select", "lines", "part"])]
    reproduce: bool,
    /// The most passes in a .html or a .gif besides the first [default: 200 and 24]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// Leave the edges of values out of a .dot
    #[arg(long)]
    no_data_edges: bool,
    /// Leave the edges of branches and of buffer order out of a .dot
    #[arg(long)]
    no_control_edges: bool,
    #[command(flatten)]
    view: ViewArgs,
}

fn parse_lines(text: &str) -> Result<RangeInclusive<u32>, std::num::ParseIntError> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Ok(first.parse()?..=last.parse()?)
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut target = Target::new(args.output.clone())?;
    target.inputs = without_lines(&args.input.paths);
    if args.reproduce {
        ensure!(target.format == Format::Mlir, "a reproducer is a .mlir file");
        target.format = Format::Reproducer;
    }
    ensure!(
        target.format == Format::Dot || !(args.no_data_edges || args.no_control_edges),
        "only a .dot file can leave edges out"
    );
    let executor: Arc<dyn Executor> = Arc::new(ThreadExecutor::default());
    #[cfg(feature = "gpu")]
    let pending_gpu = matches!(target.format, Format::Png | Format::Gif)
        .then(|| crate::render::Gpu::start_headless(&executor));
    let export = args.prepare(&mut target, executor);
    // A process that ends while a driver is starting can crash, so an error waits for it too.
    #[cfg(feature = "gpu")]
    let gpu = pending_gpu.map(|gpu| gpu.wait()).transpose();
    let Some(export) = export? else { return Ok(()) };
    #[cfg(feature = "gpu")]
    let export = Export { gpu: gpu?, ..export };
    for warning in with_bar("Exporting", |progress| export.write(&target, progress))? {
        warn(&warning);
    }
    // The process ends now, and freeing a large model first would take a tenth of its time.
    std::mem::forget(export);
    Ok(())
}

impl Args {
    /// Builds the scene that the arguments describe. An export that needs none is written at once.
    fn prepare(&self, target: &mut Target, executor: Arc<dyn Executor>) -> anyhow::Result<Option<Export>> {
        let mut workspace = self.input.open_workspace(&self.input.paths)?;
        let named_view = self.find_named_view(&workspace)?;
        if let (Format::Reproducer, Some(name)) = (target.format, &self.input.snapshot) {
            workspace.position.snapshot = Some(workspace.timeline.find_pass_dump(name)?);
        } else if let Some(view) = &named_view {
            let step = workspace.store.find_step(view.at);
            workspace.position.snapshot =
                Some(step.with_context(|| format!("the snapshot of the view `{}` is missing", view.name))?);
        } else if target.format == Format::Gif {
            workspace.position.snapshot = workspace.get_requested_snapshot().or(Some(0));
        }
        let index = workspace.get_first_snapshot();
        let has_selection = self.select.is_some() || !self.lines.is_empty();
        let part = match self.part {
            Some(part) => part,
            None if has_selection => Part::Selection,
            None if named_view.is_some() => Part::Visible,
            None => Part::Whole,
        };
        target.inputs.extend(self.view.data.clone());
        if target.needs_no_view(part) {
            target.write_snapshot(&workspace.timeline, index)?;
            return Ok(None);
        }

        report_diagnostics(&workspace.timeline.document(index)?.module);
        let mut export = build_export(workspace, &self.view, named_view, executor)?;
        target.inputs.extend(export.context.attachments.list_paths());
        if has_selection {
            let mut request = ViewRequest::from_displayed(&export.displayed);
            request.go_to(self.find_selection(&export.displayed.view, export.is_pinned)?);
            export.apply_request(request)?;
        }
        let mut omitted_edges = Vec::new();
        if self.no_data_edges {
            omitted_edges.push(EdgeKind::Data);
        }
        if self.no_control_edges {
            omitted_edges.extend([EdgeKind::Control, EdgeKind::Memory]);
        }
        let size = if target.format == Format::Png { Some(self.view.picture_size()) } else { self.view.size };
        export.options = ExportOptions { part, size, max_steps: self.steps, omitted_edges };
        Ok(Some(export))
    }

    /// The view that `--view` names, by its name or else by its number from 1.
    fn find_named_view(&self, workspace: &Workspace) -> anyhow::Result<Option<NamedView>> {
        let Some(name) = &self.named_view else { return Ok(None) };
        let views = &workspace.store.session.views;
        let by_number = name.parse::<usize>().ok().and_then(|number| views.get(number.checked_sub(1)?));
        let view = views.iter().find(|view| view.name == *name).or(by_number).with_context(|| {
            let names: Vec<_> = views.iter().map(|view| &view.name).collect();
            format!("unknown view `{name}`; the session's views are {names:?}")
        })?;
        Ok(Some(view.clone()))
    }

    /// The ops that the arguments select in the function of `view`. If it has none and the view is not pinned, those in
    /// the first function that has any.
    fn find_selection(&self, view: &View, is_pinned: bool) -> anyhow::Result<Vec<Item>> {
        let document = view.document();
        let module = &*document.module;
        let functions = &view.subject.functions;
        let find_function = |op: Op| {
            let function = Function::holding(module, functions, op);
            (function.op() != Some(op) && functions.contains(&function)).then_some(function)
        };
        let is_listed =
            |op: Op| self.lines.is_empty() || self.lines.iter().any(|lines| lines.contains(&module.line(op)));
        let mut ops =
            self.select.as_ref().map_or_else(|| module.ops().collect(), |query| query.ops(document));
        ops.retain(|&op| is_listed(op) && find_function(op).is_some());
        let mut function = Some(view.function());
        if !is_pinned && ops.iter().all(|&op| find_function(op) != function) {
            function = ops.first().and_then(|&op| find_function(op));
        }
        ops.retain(|&op| find_function(op) == function);
        ensure!(!ops.is_empty(), "no op in a function matches the selection");
        Ok(ops.into_iter().map(Item::Op).collect())
    }
}

/// Builds the first picture of `workspace`, or `named_view`, with the session's probes and measurements.
pub fn build_export(
    mut workspace: Workspace,
    view_args: &ViewArgs,
    named_view: Option<NamedView>,
    executor: Arc<dyn Executor>,
) -> anyhow::Result<Export> {
    let progress = &Progress::default();
    let mut options = view_args.options();
    options.around = options.around.or(workspace.position.line.map(|line| (line, 2)));
    let attachments = view_args.read_attachments(None)?;
    let heat = view_args.parse_heat(&attachments)?;
    workspace.attach(attachments);
    let index = workspace.get_first_snapshot();
    let Workspace { timeline, store, attachments, mut warnings, .. } = workspace;

    let mut request = ViewRequest::open(&timeline, index, &options, &mut Timings::default(), progress)?;
    request.heat = heat.clone().or(attachments.get_default_metric());
    if let Some(mut view) = named_view {
        // A named view has a heat of its own, which an option overrides.
        view.heat = heat.map(|metric| metric.name()).or(view.heat);
        request.expansion = None;
        request.snapshot =
            Some(SnapshotTarget::new(SnapshotChoice::Index(index), NavigationTarget::Named(view.into())));
    }
    let mut context = SceneContext::new(timeline.clone(), attachments, view_args.picture_size());
    context.overlays.probes = trace_probes(&timeline, &store, &mut warnings, progress);
    for warning in &warnings {
        warn(warning);
    }
    let update = build_scene(request, &context, progress)?;
    update.apply_to(&mut context);
    let theme = view_args.theme().unwrap_or(Theme::DARK);
    Ok(Export {
        is_pinned: options.names_function(),
        ..Export::new(update.displayed, context, theme, executor)
    })
}
