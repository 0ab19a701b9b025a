//! `weir track`: where an op came from, and where it went.

use std::io::{self, Write};

use anyhow::Context;
use serde::Serialize;

use super::Input;
use super::diff::named;
use super::output::{CHANGED, Out, STRONG, print, print_json, styled};
use super::progress::with_bar;
use crate::analysis::Document;
use crate::ir::{Module, Op, Progress, printable};
use crate::matching::{Direction, Event, Lineage};
use crate::workspace::timeline::{Blame, Stop, Timeline};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The line of the snapshot that the op is on
    #[arg(long, value_name = "L")]
    line: Option<u32>,
    /// Only say which passes brought it in and last changed it
    #[arg(long)]
    blame: bool,
    /// Also list the support ops that each pass made: initial values, casts, loops, loads and stores
    #[arg(long, conflicts_with = "blame")]
    support: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'t> {
    snapshot: usize,
    line: u32,
    text: String,
    blame: Origin<'t>,
    /// In order of time.
    trail: Vec<Station<'t>>,
    /// Where the trail ends: in the last snapshot, or in the first one with no descendant. It is `None` with `--blame`.
    #[serde(rename = "final")]
    end: Option<Descendants>,
    /// The last snapshot that has descendants. It differs from `end` once a kernel is serialized, for example.
    last_seen: Option<Descendants>,
}

/// The op's descendants in one snapshot.
#[derive(Serialize)]
struct Descendants {
    snapshot: usize,
    /// The principals and the movements.
    lines: Vec<u32>,
    movements: Vec<u32>,
    call_sites: Vec<u32>,
    /// One row of text for each function that holds descendants.
    #[serde(skip)]
    rows: Vec<String>,
}

/// The trail in one direction.
struct Trace<'t> {
    stations: Vec<Station<'t>>,
    /// The last stop that has ops.
    last_seen: Stop,
    /// The stop with no ops, if the trail ends before the series does.
    empty_stop: Option<Stop>,
}

#[derive(Serialize)]
struct Origin<'t> {
    /// The first snapshot that has the op's work.
    first_seen: usize,
    line: u32,
    introduced: Option<Cause<'t>>,
    made_from: Option<String>,
    packaged_by: Vec<Cause<'t>>,
    /// The name of the op in the snapshot `first_seen`.
    name: String,
    #[serde(rename = "type")]
    ty: Option<Cause<'t>>,
    attributes: serde_json::Map<String, serde_json::Value>,
}

#[derive(Serialize)]
struct Cause<'t> {
    snapshot: usize,
    pass: &'t str,
    scope: Option<String>,
    /// The first step whose pass can have made the change.
    earliest_cause: usize,
}

/// A pass that did something to the tracked ops, and the lines that they are on before and after it.
#[derive(Serialize)]
struct Station<'t> {
    #[serde(flatten)]
    cause: Cause<'t>,
    events: Vec<Event>,
    before: Vec<u32>,
    after: Vec<u32>,
    /// The lines of the support ops that the pass made. They are only known for passes after the tracked snapshot.
    support: Vec<u32>,
    #[serde(skip)]
    ops: String,
    #[serde(skip)]
    support_ops: String,
}

impl<'t> Cause<'t> {
    fn of(timeline: &'t Timeline, snapshot: usize) -> Self {
        let step = timeline.get_cause_step(snapshot);
        Self {
            snapshot,
            pass: step.pass(),
            scope: step.scope_text(),
            earliest_cause: timeline.get_cause(snapshot).earliest,
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let opened = args.input.open()?;
    let (timeline, snapshot, document) = (&opened.timeline, opened.index(), opened.document()?);
    let line = args.line.or(opened.line).context("name the op with --line, or as PATH:LINE")?;
    let op = document
        .module
        .op_at_line(line)
        .with_context(|| format!("there is no op on line {line} of snapshot {snapshot}"))?;
    let blame =
        with_bar("Blaming", |progress| timeline.blame(snapshot, op, progress))?.context("cancelled")?;
    let mut trail = Vec::new();
    let mut end = None;
    let mut last_seen = None;
    if !args.blame {
        let trace = |direction| {
            with_bar("Tracking", |progress| trace_op(timeline, snapshot, op, direction, progress))
        };
        trail = trace(Direction::Backward)?.stations;
        trail.reverse();
        let forward = trace(Direction::Forward)?;
        trail.extend(forward.stations);
        end = Some(Descendants::new(timeline, forward.empty_stop.as_ref().unwrap_or(&forward.last_seen))?);
        last_seen = Some(Descendants::new(timeline, &forward.last_seen)?);
    }
    let (line, text) = (document.module.line(op), document.first_line(op, 160).into_owned());
    let report =
        Report { snapshot, line, text, blame: Origin::new(timeline, &blame)?, trail, end, last_seen };
    if args.json {
        print_json(&report)
    } else {
        print(|out| report.write(out, timeline, &blame, args.support))
    }
}

fn trace_op<'t>(
    timeline: &'t Timeline,
    snapshot: usize,
    op: Op,
    direction: Direction,
    progress: &Progress,
) -> anyhow::Result<Trace<'t>> {
    let mut stations = Vec::new();
    let mut last_seen = Stop { snapshot, ops: vec![op], lineage: Lineage::new(&[op]), ..Stop::default() };
    let length = if direction == Direction::Forward { timeline.steps().len() - snapshot } else { snapshot };
    for stop in timeline.trail(snapshot, &[op], direction) {
        let stop = stop?;
        progress.set(stop.snapshot.abs_diff(snapshot) as f32 / length as f32);
        if !stop.events.is_empty() {
            stations.push(Station::new(timeline, &last_seen, &stop)?);
        }
        if stop.ops.is_empty() {
            return Ok(Trace { stations, last_seen, empty_stop: Some(stop) });
        }
        last_seen = stop;
    }
    Ok(Trace { stations, last_seen, empty_stop: None })
}

fn list_lines(module: &Module, ops: &[Op]) -> Vec<u32> {
    ops.iter().map(|&op| module.line(op)).collect()
}

impl<'t> Station<'t> {
    /// The station for the move from the stop `from` to the stop `to`, in either direction.
    fn new(timeline: &'t Timeline, from: &Stop, to: &Stop) -> anyhow::Result<Self> {
        let is_forward = from.snapshot < to.snapshot;
        let [earlier, later] = if is_forward { [from, to] } else { [to, from] };
        let document = timeline.document(later.snapshot)?;
        let support = if is_forward { &to.support[..] } else { &[] };
        Ok(Self {
            cause: Cause::of(timeline, to.step),
            events: to.events.clone(),
            before: list_lines(&timeline.document(earlier.snapshot)?.module, &earlier.ops),
            after: list_lines(&document.module, &later.ops),
            support: list_lines(&document.module, support),
            ops: name_outermost_ops(&document, &later.lineage.principals),
            support_ops: named(&document.module, support),
        })
    }
}

/// The names and lines of the first few `ops`, without those in the opaque body of another. `ops` is in text order.
fn name_outermost_ops(document: &Document, ops: &[Op]) -> String {
    let is_outermost = |&op: &Op| document.whole(op) == op || ops.binary_search(&document.whole(op)).is_err();
    let outermost: Vec<Op> = ops.iter().copied().filter(is_outermost).collect();
    named(&document.module, &document.chief_first(&outermost))
}

impl Descendants {
    fn new(timeline: &Timeline, stop: &Stop) -> anyhow::Result<Self> {
        let document = timeline.document(stop.snapshot)?;
        let module = &*document.module;
        let Lineage { principals, movements, call_sites } = &stop.lineage;
        let get_function = |&op: &Op| module.ancestors(op).find_map(|holder| module.symbol(holder));
        let mut rows = Vec::new();
        for (title, ops) in [("computed", principals), ("called", call_sites), ("data moved", movements)] {
            for group in ops.chunk_by(|a, b| get_function(a) == get_function(b)) {
                let function = get_function(&group[0]).map_or(String::new(), |name| format!(" in @{name}"));
                rows.push(format!("{title}{function}: {}", name_outermost_ops(&document, group)));
            }
        }
        Ok(Self {
            snapshot: stop.snapshot,
            lines: list_lines(module, &stop.ops),
            movements: list_lines(module, movements),
            call_sites: list_lines(module, call_sites),
            rows,
        })
    }

    fn write(&self, out: &mut Out) -> io::Result<()> {
        writeln!(out, "Last seen in snapshot {}:", self.snapshot)?;
        for row in &self.rows {
            writeln!(out, "    {}", printable(row))?;
        }
        writeln!(out)
    }
}

impl<'t> Origin<'t> {
    fn new(timeline: &'t Timeline, blame: &Blame) -> anyhow::Result<Self> {
        let ((first_seen, op), cause) = (blame.origin, |step| Cause::of(timeline, step));
        let source = blame.source.zip(timeline.find_previous(first_seen, &Progress::default())?);
        Ok(Self {
            first_seen,
            line: timeline.document(first_seen)?.module.line(op),
            introduced: blame.is_introduced.then(|| cause(first_seen)),
            made_from: source
                .map(|(op, previous)| timeline.document(previous).map(|it| named(&it.module, &[op])))
                .transpose()?,
            packaged_by: blame.packaging.iter().copied().map(cause).collect(),
            name: timeline.document(first_seen)?.module.name(op).into(),
            ty: blame.types.map(cause),
            attributes: blame
                .attributes
                .iter()
                .map(|(key, step)| (key.clone(), serde_json::json!(step.map(cause))))
                .collect(),
        })
    }
}

impl Report<'_> {
    fn write(
        &self,
        out: &mut Out,
        timeline: &Timeline,
        blame: &Blame,
        shows_support: bool,
    ) -> io::Result<()> {
        let pass = |snapshot| format!("{snapshot} {}", styled(STRONG, timeline.describe_cause(snapshot)));
        writeln!(out, "Snapshot {}, line {}: {}\n", self.snapshot, self.line, printable(&self.text))?;
        if let Some(last_seen) = &self.last_seen {
            last_seen.write(out)?;
        }
        let verb = if blame.is_introduced { "Brought in by" } else { "First seen at" };
        let source = self.blame.made_from.as_ref().map_or(String::new(), |source| format!(", from {source}"));
        writeln!(
            out,
            "{verb} {}, on line {}{}",
            pass(self.blame.first_seen),
            self.blame.line,
            printable(&source)
        )?;
        if let Some((&first, later)) = blame.packaging.split_first() {
            let name = printable(&self.blame.name);
            writeln!(out, "It was {name} until it was packaged by {}", pass(first))?;
            for &step in later {
                writeln!(out, "    and by {}", pass(step))?;
            }
        }
        let attributes = blame.attributes.iter().map(|(key, step)| (format!("`{key}`"), *step));
        for (what, step) in std::iter::once(("Its type".to_owned(), blame.types)).chain(attributes) {
            step.into_iter().try_for_each(|step| {
                writeln!(out, "{} was last changed by {}", printable(&what), pass(step))
            })?;
        }
        for station in &self.trail {
            let events: Vec<_> = station.events.iter().map(Event::to_string).collect();
            writeln!(out, "\n{}: {}", pass(station.cause.snapshot), styled(CHANGED, events.join(", ")))?;
            if !station.ops.is_empty() {
                writeln!(out, "    {}", printable(&station.ops))?;
            }
            if shows_support && !station.support.is_empty() {
                writeln!(out, "    support: {}", printable(&station.support_ops))?;
            }
        }
        Ok(())
    }
}
