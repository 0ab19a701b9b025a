//! `weir passes`: what each pass did.

use std::io::{self, Write};

use anstyle::Style;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Input;
use super::output::{ADDED, CHANGED, FAINT, Out, REMOVED, STRONG, print, print_json, styled, warn};
use super::progress::for_snapshots;
use crate::ir::clip;
use crate::series::{Step, When};
use crate::task::catch_panic;
use crate::workspace::timeline::{Summary, Timeline};

/// How much of a step's output the table shows.
const OUTPUT_LINES: usize = 3;
const MAX_PASS_WIDTH: usize = 50;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Only list the dumps, which is fast
    #[arg(long)]
    list: bool,
    /// Leave out the passes that changed nothing, and side programs
    #[arg(long, conflicts_with = "list")]
    changed: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Entry<'t> {
    index: usize,
    pass: Option<&'t str>,
    when: Option<When>,
    scope: Option<String>,
    failed: bool,
    side: bool,
    #[serde(flatten)]
    details: Option<Details<'t>>,
}

#[derive(Serialize)]
struct Details<'t> {
    partial: bool,
    ops: usize,
    added: usize,
    removed: usize,
    changed: usize,
    same: Option<bool>,
    guess: bool,
    /// The step whose pass made these changes.
    cause: usize,
    /// The name of that pass, if the log shows it.
    cause_pass: Option<&'t str>,
    /// The first step whose pass can have made them.
    earliest_cause: usize,
    starts_program: bool,
    truncated: bool,
    options: &'t str,
    output: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let opened = args.input.open()?;
    let (timeline, steps) = (&opened.timeline, opened.timeline.steps());
    if let [only] = steps
        && only.header.when.is_none()
    {
        opened.document()?;
    }
    let is_selected = |&index: &usize| {
        opened.snapshot.is_none_or(|named| named == index) && !(args.changed && steps[index].side)
    };
    let selected: Vec<_> = (0..steps.len()).filter(is_selected).collect();
    let mut entries: Vec<_> = selected.iter().map(|&index| Entry::new(index, &steps[index])).collect();
    if !args.list {
        let summaries =
            for_snapshots("Matching", &selected, |index| catch_panic(|| Ok(timeline.summary(index)?)));
        for (entry, summary) in entries.iter_mut().zip(summaries) {
            let summary = summary.inspect_err(|cause| warn(&format!("snapshot {}: {cause}", entry.index)));
            entry.details = Some(Details::new(timeline, entry.index, summary.unwrap_or_default())?);
        }
    }
    entries.retain(|entry| {
        !args.changed || entry.failed || entry.details.as_ref().is_some_and(|it| it.same != Some(true))
    });
    if args.json {
        return print_json(&serde_json::json!({ "snapshots": entries }));
    }
    let pass_lengths = entries.iter().map(|entry| steps[timeline.cause(entry.index)].pass().len());
    let table = Table::new(timeline, pass_lengths.max().unwrap_or(0).min(MAX_PASS_WIDTH));
    print(|out| entries.iter().try_for_each(|entry| table.write_row(out, entry)))
}

impl<'t> Details<'t> {
    fn new(
        timeline: &'t Timeline,
        index: usize,
        Summary { ops, counts, same }: Summary,
    ) -> anyhow::Result<Self> {
        let step = &timeline.steps()[index];
        let cause = timeline.get_cause(index);
        Ok(Self {
            partial: step.partial,
            ops,
            added: counts.added,
            removed: counts.removed,
            changed: counts.changed,
            same,
            guess: step.guess,
            cause: cause.step,
            cause_pass: timeline.steps()[cause.step].header.pass.as_deref().filter(|_| cause.has_run),
            earliest_cause: cause.earliest,
            starts_program: step.starts_program,
            truncated: step.cut,
            options: &step.header.options,
            output: timeline.has_output(index).then(|| timeline.output(index)).transpose()?,
        })
    }

    /// The counts, in columns.
    fn columns(&self) -> String {
        let count = |style, sign, count: usize| {
            styled(style, format!("{:>7}", if count > 0 { format!("{sign}{count}") } else { String::new() }))
        };
        let changes = match self.same {
            Some(true) => styled(FAINT, format!("{:>21}", "same")),
            _ if self.added + self.removed + self.changed == 0 => styled(
                FAINT,
                format!(
                    "{:>21}",
                    if self.same.is_some() {
                        "differs"
                    } else if self.partial || self.starts_program {
                        "first seen"
                    } else {
                        "unknown"
                    }
                ),
            ),
            _ => {
                count(ADDED, '+', self.added)
                    + &count(REMOVED, '-', self.removed)
                    + &count(CHANGED, '~', self.changed)
            }
        };
        format!("{:>8} ops{changes}", self.ops)
    }
}

impl<'t> Entry<'t> {
    fn new(index: usize, step: &'t Step) -> Self {
        let header = &step.header;
        Self {
            index,
            pass: header.pass.as_deref(),
            when: header.when,
            scope: step.scope_text(),
            failed: header.failed,
            side: step.side,
            details: None,
        }
    }
}

/// The text form. Each row names the pass whose effect the snapshot shows.
struct Table<'t> {
    timeline: &'t Timeline,
    pass_width: usize,
    has_several_programs: bool,
    /// The steps whose pass is named on the row of a later snapshot.
    deferred_steps: FxHashSet<usize>,
}

impl<'t> Table<'t> {
    fn new(timeline: &'t Timeline, pass_width: usize) -> Self {
        let steps = timeline.steps();
        let deferred = (0..steps.len()).filter(|&index| timeline.cause(index) != index);
        Self {
            timeline,
            pass_width,
            has_several_programs: steps.iter().any(|step| step.program > 0),
            deferred_steps: deferred.map(|index| timeline.cause(index)).collect(),
        }
    }

    fn write_row(&self, out: &mut Out, entry: &Entry<'_>) -> io::Result<()> {
        let cause = self.timeline.cause(entry.index);
        let step = &self.timeline.steps()[cause];
        let is_faint = entry.side || entry.details.as_ref().is_some_and(|details| details.same == Some(true));
        let when = match entry.when {
            Some(When::Before) if cause == entry.index => "before ",
            Some(_) => "after  ",
            None => "",
        };
        let pass = format!("{when}{:width$}", step.pass(), width = self.pass_width);
        let columns = entry.details.as_ref().map_or(String::new(), Details::columns);
        let mut line =
            format!("{:>6}{columns}  {}", entry.index, styled(if is_faint { FAINT } else { STRONG }, pass));
        if let Some(scope) = step.scope_text() {
            line +=
                &format!("  {}", styled(Style::new(), scope + &self.timeline.describe_other_scopes(cause)));
        }
        if entry.failed {
            line += &format!("  {}", styled(REMOVED.bold(), "FAILED"));
        }
        for note in self.list_notes(entry) {
            line += &format!("  {}", styled(FAINT, format!("({note})")));
        }
        writeln!(out, "{}", line.trim_end())?;
        if let Some(details) = &entry.details {
            if cause != entry.index
                && let Ok(output) = self.timeline.output(cause)
            {
                write_output(out, &output)?;
            }
            if !self.deferred_steps.contains(&entry.index)
                && let Some(output) = &details.output
            {
                write_output(out, output)?;
            }
        }
        Ok(())
    }

    fn list_notes(&self, entry: &Entry<'_>) -> Vec<String> {
        let step = &self.timeline.steps()[entry.index];
        let mut notes = Vec::new();
        if entry.details.as_ref().is_some_and(|details| details.same == Some(false)) {
            notes.extend(self.timeline.describe_other_causes(entry.index));
        }
        // The pass is named on no other row. In a log that ends here, it is the one that was running.
        if self.timeline.cause(entry.index) != entry.index && !self.deferred_steps.contains(&entry.index) {
            notes.push(format!("before {}", step.pass()));
        }
        if step.header.is_internal {
            notes.push(format!("inside {}", step.header.class));
        }
        if step.starts_program && self.has_several_programs {
            notes.push(match self.timeline.get_program_name(entry.index) {
                Some(name) => format!("program {}: {name}", step.program),
                None => format!("program {}", step.program),
            });
        }
        let flags = [
            (step.side, "side program"),
            (step.partial, "partial"),
            (step.guess, "position guessed"),
            (step.cut, "truncated"),
            (step.crashed, "the compiler crashed after this dump"),
        ];
        notes.extend(flags.into_iter().filter(|&(is_set, _)| is_set).map(|(_, note)| note.to_owned()));
        notes
    }
}

fn write_output(out: &mut Out, output: &str) -> io::Result<()> {
    for line in output.lines().take(OUTPUT_LINES) {
        writeln!(out, "{:8}{}", "", styled(FAINT, format!("| {}", clip(line, 160))))?;
    }
    Ok(())
}
