//! `weir stats`: how big a file is, and what is in it.

use std::cmp::Reverse;
use std::io::{self, Write};

use serde::Serialize;

use super::Input;
use super::output::{Out, print, print_json};
use crate::analysis::Function;
use crate::ir::{Diagnostic, EntityRef, Module, printable};
use crate::profile::{Meanings, Role};

/// How many rows of each table the text shows. JSON has all.
const MAX_ROWS: usize = 15;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Stats<'m> {
    file: &'m str,
    bytes: usize,
    lines: u32,
    ops: usize,
    aux_ops: usize,
    values: usize,
    operands: usize,
    blocks: usize,
    regions: usize,
    locations: usize,
    functions: Vec<Count<'m>>,
    names: Vec<Count<'m>>,
    diagnostics: &'m [Diagnostic],
}

#[derive(Serialize)]
struct Count<'m> {
    name: &'m str,
    ops: usize,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let document = args.input.load()?;
    let (module, meanings) = (&*document.module, &document.meanings);
    let stats = Stats::new(module, meanings);
    if args.json { print_json(&stats) } else { print(|out| stats.write(out)) }
}

impl<'m> Stats<'m> {
    fn new(module: &'m Module, meanings: &Meanings) -> Self {
        let mut names: Vec<_> =
            module.names().map(|name| Count { name: module.name_text(name), ops: 0 }).collect();
        module.ops().for_each(|op| names[module.name_id(op).index()].ops += 1);
        let function = |function: Function| {
            Some(Count { name: module.symbol(function.op()?)?, ops: function.ops(module).len() })
        };
        let mut functions: Vec<_> = Function::all(module).into_iter().filter_map(function).collect();
        for counts in [&mut names, &mut functions] {
            counts.sort_by_key(|count| (Reverse(count.ops), count.name));
        }
        Self {
            file: module.source_name(),
            bytes: module.text().len(),
            lines: module.line_count(),
            ops: module.op_count(),
            aux_ops: module.ops().filter(|&op| meanings.role(op) == Role::Aux).count(),
            values: module.value_count(),
            operands: module.ops().map(|op| module.operands(op).len()).sum(),
            blocks: module.block_count(),
            regions: module.region_count(),
            locations: module.loc_count(),
            functions,
            names,
            diagnostics: module.diagnostics(),
        }
    }

    fn write(&self, out: &mut Out) -> io::Result<()> {
        writeln!(out, "{}", printable(self.file))?;
        let totals = [
            ("bytes", self.bytes),
            ("lines", self.lines as usize),
            ("ops", self.ops),
            ("aux ops", self.aux_ops),
            ("values", self.values),
            ("operands", self.operands),
            ("blocks", self.blocks),
            ("regions", self.regions),
            ("locations", self.locations),
            ("diagnostics", self.diagnostics.len()),
        ];
        totals.iter().try_for_each(|(what, total)| writeln!(out, "{total:>10}  {what}"))?;
        write_table(out, "Ops by function", &self.functions)?;
        write_table(out, "Ops by name", &self.names)
    }
}

fn write_table(out: &mut Out, title: &str, counts: &[Count<'_>]) -> io::Result<()> {
    if !counts.is_empty() {
        writeln!(out, "\n{title}")?;
    }
    let (shown, rest) = counts.split_at(counts.len().min(MAX_ROWS));
    shown.iter().try_for_each(|count| writeln!(out, "{:>10}  {}", count.ops, printable(count.name)))?;
    if !rest.is_empty() {
        writeln!(out, "{:>10}  ({} more)", rest.iter().map(|count| count.ops).sum::<usize>(), rest.len())?;
    }
    Ok(())
}
