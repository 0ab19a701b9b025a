//! `weir diff`: what changed, op by op.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anstyle::Style;
use anyhow::Context;
use serde::Serialize;

use super::Input;
use super::input::report_diagnostics;
use super::output::{
    ADDED, CHANGED, FAINT, Out, REMOVED, STRONG, print, print_json, status_of_comparison, styled,
    write_change_groups,
};
use crate::analysis::Document;
use crate::ir::{Module, Op, UndecodedKind, clip};
use crate::matching::{
    Change, ChangeGroup, ChangedLines, Correspondence, Counts, DiffLine, Method, ModuleChange, Overrides,
    Pair, Reason, Removal, Side, TokenChange, compare, find_changed_definitions, get_line_without_remarks,
    group_changes, token_diff, unified_diff,
};

/// How much of an op a line of the list shows.
const WIDTH: usize = 160;
/// How many ops of a split or a merge it names.
const MAX_NAMED: usize = 6;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The snapshot to compare with [default: the previous one]
    #[arg(long, value_name = "N|PASS")]
    base: Option<String>,
    /// List the changes op by op, and print no text diff
    #[arg(long, conflicts_with = "text")]
    ops: bool,
    /// Print only the text diff
    #[arg(long)]
    text: bool,
    /// How many unchanged lines the text diff shows around a change
    #[arg(short = 'U', long, value_name = "N", default_value_t = 3)]
    context: u32,
    /// Print JSON
    #[arg(long, conflicts_with_all = ["ops", "text"])]
    json: bool,
}

#[derive(Serialize)]
struct Listing {
    groups: Vec<ChangeGroup>,
    pairs: Vec<PairEntry>,
    added: Vec<u32>,
    removed: Vec<u32>,
    removals: Vec<RemovalEntry>,
    module_changes: Vec<ModuleChangeEntry>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct ModuleChangeEntry {
    description: String,
    before: Vec<u32>,
    after: Vec<u32>,
}

#[derive(Serialize)]
struct PairEntry {
    before: Vec<u32>,
    after: Vec<u32>,
    change: Change,
    method: Method,
    confidence: f32,
    moved: bool,
}

#[derive(Serialize)]
struct RemovalEntry {
    line: u32,
    reason: Reason,
    beside: Option<u32>,
}

struct Comparison<'d> {
    before: &'d Document,
    after: &'d Document,
    matched: Arc<Correspondence>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (before, after, matched, titles) = if let ([a, b], None) = (&args.input.paths[..], &args.base)
        && let [a, b] = [a, b].map(std::slice::from_ref)
        && let Some([a, b]) = open_two(&args.input, a, b)?
    {
        let (before, after) = (a.document()?, b.document()?);
        let titles = [&before, &after].map(|document| document.module.source_name().to_owned());
        let matched = compare(&before, &after, &Overrides::default()).into();
        (before, after, matched, titles)
    } else {
        let opened = args.input.open()?;
        let (timeline, index) = (&opened.timeline, opened.index());
        let base = args.base.as_ref().map(|name| timeline.find_snapshot(name)).transpose()?;
        let base = base.or(opened.find_base()?).with_context(|| match timeline.steps().len() {
            1 => "there is nothing to compare with; name two files, or a series".to_owned(),
            _ if index > 0 => {
                format!("nothing comes before snapshot {index} in its program; name a base with --base")
            }
            _ => format!("nothing comes before snapshot {index}; name a later one with --snapshot"),
        })?;
        let [before, after] = timeline.get_comparable_documents([base, index], &Default::default())?;
        report_diagnostics(&before.module);
        report_diagnostics(&after.module);
        (
            before,
            after,
            timeline.correspondence(base, index)?,
            [base, index].map(|index| format!("snapshot {index}: {}", timeline.describe_cause(index))),
        )
    };
    let comparison = Comparison { matched, before: &before, after: &after };
    if args.json {
        print_json(&comparison.listing())?;
    } else {
        print(|out| comparison.write(out, &args, &titles))?;
    }
    Ok(status_of_comparison(comparison.matched.counts() != Counts::default()))
}

/// Two paths are compared in the order given, at `--snapshot` of each if they are series. Two
/// single files with `--snapshot` are one series instead.
fn open_two(
    input: &Input,
    a: &[std::path::PathBuf],
    b: &[std::path::PathBuf],
) -> anyhow::Result<Option<[super::input::Opened; 2]>> {
    match input.open_only(a) {
        Err(_) if input.snapshot.is_some() && input.open().is_ok() => Ok(None),
        first => Ok(Some([first?, input.open_only(b)?])),
    }
}

impl ModuleChangeEntry {
    fn new(change: &ModuleChange) -> Self {
        let ChangedLines { before, after } = match change {
            ModuleChange::Text(lines) => lines.clone(),
            ModuleChange::Undecoded(_) | ModuleChange::Structure => ChangedLines::default(),
        };
        Self { description: change.to_string(), before, after }
    }
}

impl Comparison<'_> {
    fn listing(&self) -> Listing {
        let (old, new) = (&self.before.module, &self.after.module);
        let lines = |module: &Module, ops: &[Op]| ops.iter().map(|&op| module.line(op)).collect();
        let pair = |pair: &Pair| PairEntry {
            before: lines(old, &pair.before),
            after: lines(new, &pair.after),
            change: pair.change,
            method: pair.method,
            confidence: pair.confidence(),
            moved: pair.moved,
        };
        let removal = |it: &Removal| RemovalEntry {
            line: old.line(it.op),
            reason: it.reason,
            beside: it.beside.map(|op| new.line(op)),
        };
        let removals: Vec<_> = self.matched.removed().iter().map(removal).collect();
        Listing {
            groups: self.group_changes(),
            pairs: self.matched.pairs().iter().map(pair).collect(),
            added: lines(new, self.matched.added()),
            removed: removals.iter().map(|removal| removal.line).collect(),
            removals,
            module_changes: self.matched.module_changes().iter().map(ModuleChangeEntry::new).collect(),
            notes: self.describe_form_mismatch().into_iter().collect(),
        }
    }

    fn group_changes(&self) -> Vec<ChangeGroup> {
        group_changes(self.before, self.after, &self.matched, Side::Before)
    }

    /// Explains the ops that count as changed because they are in generic form on one side only.
    fn describe_form_mismatch(&self) -> Option<String> {
        let (old, new) = (&self.before.module, &self.after.module);
        let differs_in_form = |pair: &&Pair| {
            let (before, after) = (pair.before[0], pair.after[0]);
            old.is_generic(before) != new.is_generic(after) && old.name(before) == new.name(after)
        };
        let op_count = self.matched.pairs().iter().filter(differs_in_form).count();
        (op_count > 0).then(|| {
            format!(
                "the forms differ: {op_count} of the ops are in generic form on one side and in custom form on the \
                 other, and count as changed; print both sides with --mlir-print-op-generic"
            )
        })
    }

    fn write(&self, out: &mut Out, args: &Args, [old, new]: &[String; 2]) -> io::Result<()> {
        let counts = self.matched.counts();
        if !args.text && counts != Counts::default() {
            write_change_groups(out, &self.group_changes())?;
            writeln!(out)?;
        }
        writeln!(out, "{}\n{}", styled(STRONG, format!("--- {old}")), styled(STRONG, format!("+++ {new}")))?;
        let has_hunks = !args.ops && counts != Counts::default() && self.write_text(out, args.context)?;
        // A difference that the text does not show is listed even with `--text`.
        if !args.text || !has_hunks && counts != Counts::default() {
            writeln!(out)?;
            self.write_ops(out)?;
            writeln!(out, "{} added, {} removed, {} changed", counts.added, counts.removed, counts.changed)?;
        }
        if let Some(note) = self.describe_form_mismatch() {
            writeln!(out, "note: {note}")?;
        }
        Ok(())
    }

    /// Writes lines that are outside the ops, with no context, and returns whether there are any.
    fn write_changed_lines(&self, out: &mut Out, title: &str, lines: &ChangedLines) -> io::Result<bool> {
        if lines.before.is_empty() && lines.after.is_empty() {
            return Ok(false);
        }
        let format_range = |lines: &[u32]| format!("{},{}", lines.first().unwrap_or(&0), lines.len());
        let header =
            format!("@@ -{} +{} @@ {title}", format_range(&lines.before), format_range(&lines.after));
        writeln!(out, "{}", styled(FAINT, header))?;
        let removed = lines.before.iter().map(|&line| DiffLine::Removed(line));
        for line in removed.chain(lines.after.iter().map(|&line| DiffLine::Added(line))) {
            self.write_line(out, line)?;
        }
        Ok(true)
    }

    fn write_line(&self, out: &mut Out, line: DiffLine) -> io::Result<()> {
        let (style, sign, document, number) = match line {
            DiffLine::Same(_, line) => (Style::new(), ' ', self.after, line),
            DiffLine::Removed(line) => (REMOVED, '-', self.before, line),
            DiffLine::Added(line) => (ADDED, '+', self.after, line),
        };
        let text = format!("{sign}{}", get_line_without_remarks(&document.module, number));
        writeln!(out, "{}", styled(style, clip(text.trim_end(), 10 * WIDTH)))
    }

    /// Writes the text diff, and returns whether it has any line.
    fn write_text(&self, out: &mut Out, context: u32) -> io::Result<bool> {
        let (old, new) = (&*self.before.module, &*self.after.module);
        let mut has_lines =
            self.write_changed_lines(out, "definitions", &find_changed_definitions(old, new))?;
        for change in self.matched.module_changes() {
            if let ModuleChange::Text(lines) = change {
                has_lines |= self.write_changed_lines(out, "outside the ops", lines)?;
            }
        }
        for hunk in unified_diff((old, None), (new, None), &self.matched, context) {
            has_lines = true;
            let (before, after) = (&hunk.before, &hunk.after);
            let around = new.outwards(new.op_at_line(after.start));
            let symbol = around
                .filter_map(|op| new.symbol(op))
                .next()
                .map_or(String::new(), |name| format!(" @{name}"));
            let place =
                format!("@@ -{},{} +{},{} @@{symbol}", before.start, before.len(), after.start, after.len());
            writeln!(out, "{}", styled(FAINT, place))?;
            for line in hunk.lines {
                self.write_line(out, line)?;
            }
        }
        Ok(has_lines)
    }

    fn write_ops(&self, out: &mut Out) -> io::Result<()> {
        let (old, new) = (&*self.before.module, &*self.after.module);
        for removal in self.matched.removed() {
            let beside = removal.beside.map(|op| named(new, &[op])).unwrap_or_default();
            let why = match removal.reason {
                Reason::Duplicate => format!("duplicate of {beside}"),
                Reason::Replaced => format!("replaced by {beside}"),
                Reason::Folded => format!("folded away before {beside}"),
                Reason::Dead => "dead".into(),
            };
            writeln!(
                out,
                "{}: {}",
                styled(REMOVED, format!("removed   {}", named(old, &[removal.op]))),
                styled(Style::new(), why)
            )?;
        }
        for &op in self.matched.added() {
            writeln!(out, "{}", styled(ADDED, format!("added     {}", named(new, &[op]))))?;
        }
        for pair in self.matched.changed_pairs() {
            let change = if pair.change == Change::Same {
                "moved".into()
            } else {
                format!("{:?}", pair.change).to_lowercase()
            };
            let ops = format!(
                "{change:<10}{} → {}",
                named(old, pair.ops(Side::Before)),
                named(new, pair.ops(Side::After))
            );
            writeln!(
                out,
                "{} {}",
                styled(CHANGED, ops),
                styled(FAINT, format!("({}, {:.2})", pair.method.name(), pair.confidence()))
            )?;
            if pair.change == Change::Changed && old.name(pair.before[0]) == new.name(pair.after[0]) {
                writeln!(out, "{:10}{}", "", self.tokens(pair.before[0], pair.after[0]))?;
            }
        }
        for change in self.matched.module_changes() {
            writeln!(out, "{}", styled(CHANGED, format!("changed   module: {change}")))?;
        }
        Ok(())
    }

    /// Why an op is changed whose tokens are all the same.
    fn describe_hidden_change(&self, old: Op, new: Op) -> String {
        let (before, after) = (&self.before.module, &self.after.module);
        match after.undecoded_part(new).or(before.undecoded_part(old)).map(|part| part.kind) {
            Some(UndecodedKind::Properties) => "undecoded properties differ".into(),
            Some(kind) => format!("undecoded bytes differ: {kind}"),
            None if after.regions(new).is_empty() => "what a name in it refers to differs".into(),
            None => "its block arguments, other text between its ops, or what a name in it refers to differs"
                .into(),
        }
    }

    /// The token diff, marked as `git diff --word-diff` does, with long unchanged runs cut.
    fn tokens(&self, old: Op, new: Op) -> String {
        let tokens = token_diff(self.before, old, self.after, new, &self.matched);
        if tokens.iter().all(|token| token.is_kept()) {
            return self.describe_hidden_change(old, new);
        }
        let run = |run: &[crate::matching::Token]| {
            let text: String = run.iter().map(|token| token.text.as_str()).collect();
            let (gap, length) = (&text[text.trim_end().len()..], text.chars().count());
            match run[0].change {
                TokenChange::Removed => styled(REMOVED, format!("[-{}-]{gap}", clip(text.trim_end(), WIDTH))),
                TokenChange::Added => styled(ADDED, format!("{{+{}+}}{gap}", clip(text.trim_end(), WIDTH))),
                _ if length <= WIDTH / 2 => styled(Style::new(), text),
                _ => styled(
                    Style::new(),
                    clip(&text, WIDTH / 4)
                        .chars()
                        .chain(text.chars().skip(length - WIDTH / 4))
                        .collect::<String>(),
                ),
            }
        };
        tokens
            .chunk_by(|a, b| a.change == b.change || a.is_kept() && b.is_kept())
            .take(WIDTH / 4)
            .map(run)
            .collect()
    }
}

/// The names and lines of the first few ops.
pub fn named(module: &Module, ops: &[Op]) -> String {
    let mut names: Vec<_> =
        ops.iter().take(MAX_NAMED).map(|&op| format!("{}:{}", module.name(op), module.line(op))).collect();
    names.extend((ops.len() > MAX_NAMED).then(|| format!("and {} more", ops.len() - MAX_NAMED)));
    names.join(", ")
}
