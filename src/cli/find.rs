//! `weir find`: the ops that match a query, and the passes in which they come and go.

use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;

use super::Input;
use super::output::{ADDED, Out, REMOVED, print, print_json, styled, warn};
use super::progress::for_snapshots;
use crate::analysis::Query;
use crate::ir::printable;
use crate::task::catch_panic;
use crate::workspace::timeline::Timeline;

#[derive(clap::Args)]
pub struct Args {
    /// Text, or terms such as `op:dot_general type:f32 -loc:/layer[0-3]/`
    #[arg(allow_hyphen_values = true)]
    query: Query,
    #[command(flatten)]
    input: Input,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Found<'t> {
    /// The snapshot that the hits are in: the one that was named, else the first with any.
    snapshot: usize,
    hits: Vec<Hit<'t>>,
    /// The first and last snapshots with hits, where a series was searched.
    first: Option<usize>,
    last: Option<usize>,
    /// The snapshots in which the number of hits changes.
    changes: Vec<Count<'t>>,
}

#[derive(Serialize)]
struct Hit<'m> {
    line: u32,
    name: &'m str,
    text: String,
}

#[derive(Serialize)]
struct Count<'t> {
    snapshot: usize,
    pass: &'t str,
    hits: usize,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut opened = args.input.open()?;
    let is_search_of_series = opened.snapshot.is_none() && opened.timeline.steps().len() > 1;
    let counts = if is_search_of_series { count_hits(&opened.timeline, &args.query) } else { Vec::new() };
    let first = counts.iter().find(|count| count.hits > 0).map(|count| count.snapshot);
    let last = counts.iter().rfind(|count| count.hits > 0).map(|count| count.snapshot);
    let reaches_truncation = opened
        .timeline
        .find_truncation()
        .is_some_and(|complete_count| opened.snapshot.is_none_or(|snapshot| snapshot >= complete_count));
    opened.snapshot = opened.snapshot.or(first);
    let timeline = &opened.timeline;
    let document = opened.document()?;
    let module = &document.module;
    let hit = |op| Hit {
        line: module.line(op),
        name: module.name(op),
        text: document.first_line(op, 160).into_owned(),
    };
    let mut changes: Vec<Count<'_>> = Vec::new();
    for count in counts {
        if count.hits != changes.last().map_or(0, |last| last.hits) {
            changes.push(count);
        }
    }
    let found = Found {
        snapshot: opened.index(),
        hits: args.query.ops(&document).into_iter().map(hit).collect(),
        first,
        last,
        changes,
    };
    if reaches_truncation && let Err(error) = timeline.check_complete() {
        anyhow::ensure!(!found.hits.is_empty(), "{error}, and nothing before that matches");
        warn(&format!("{error}; there may be more hits"));
    }
    if args.json { print_json(&found) } else { print(|out| found.write(out, timeline)) }?;
    Ok(ExitCode::from(u8::from(found.hits.is_empty())))
}

/// Each snapshot of the main line, and its number of hits.
fn count_hits<'t>(timeline: &'t Timeline, query: &Query) -> Vec<Count<'t>> {
    let main: Vec<_> = (0..timeline.steps().len()).filter(|&index| !timeline.steps()[index].side).collect();
    let counts = for_snapshots("Searching", &main, |index| {
        catch_panic(|| Ok(timeline.tally(index, |document| query.ops(document).len())?))
    });
    let mut hits = 0;
    let mut totals = Vec::new();
    for (snapshot, tally) in main.into_iter().zip(counts) {
        match tally {
            // What a truncated dump lacks was not removed by its pass.
            Ok(tally) if timeline.find_truncation() == Some(snapshot) => hits = hits.max(tally.after(hits)),
            Ok(tally) => hits = tally.after(hits),
            Err(cause) => warn(&format!("snapshot {snapshot}: {cause}")),
        }
        totals.push(Count { snapshot, pass: timeline.get_cause_step(snapshot).pass(), hits });
    }
    totals
}

impl Found<'_> {
    fn write(&self, out: &mut Out, timeline: &Timeline) -> io::Result<()> {
        let mut earlier = 0;
        for &Count { snapshot, hits, .. } in &self.changes {
            let step = hits as i64 - std::mem::replace(&mut earlier, hits) as i64;
            let step = styled(if step > 0 { ADDED } else { REMOVED }, format!("{step:>+7}"));
            writeln!(
                out,
                "{snapshot:>6}{hits:>7} hits{step}  {}",
                printable(&timeline.describe_cause(snapshot))
            )?;
        }
        if let Some((first, last)) = self.first.zip(self.last) {
            writeln!(out, "\nFirst in snapshot {first}, last in {last}. In the first:")?;
        }
        self.hits.iter().try_for_each(|hit| writeln!(out, "{}: {}", hit.line, printable(&hit.text)))
    }
}
