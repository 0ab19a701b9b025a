//! `weir ops`: every op, with its uses.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use super::Input;
use super::output::{Out, print, print_json};
use crate::ir::{Diagnostic, Module, Op, printable};
use crate::profile::Meanings;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing<'m> {
    ops: Vec<Entry<'m>>,
    /// The ids of a producer and a consumer, each pair once.
    uses: Vec<[u32; 2]>,
    diagnostics: &'m [Diagnostic],
}

#[derive(Serialize)]
struct Entry<'m> {
    id: u32,
    line: u32,
    name: &'m str,
    results: usize,
    types: Vec<Cow<'m, str>>,
    parent: Option<u32>,
    loc: Option<String>,
    label: Option<&'m str>,
    detail: String,
    symbol: Option<&'m str>,
    callee: Option<u32>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let document = args.input.load()?;
    let (module, meanings) = (&*document.module, &document.meanings);
    if args.json {
        return print_json(&listing(module, meanings));
    }
    print(|out| module.ops().try_for_each(|op| write_op(out, module, meanings, op)))
}

fn listing<'m>(module: &'m Module, meanings: &'m Meanings) -> Listing<'m> {
    let entry = |op: Op| Entry {
        id: op.as_u32(),
        line: module.line(op),
        name: module.name(op),
        results: meanings.result_count(module, op),
        types: module.results(op).map(|result| meanings.type_of(module, result)).collect(),
        parent: module.parent(op).map(Op::as_u32),
        loc: module.loc(op).map(|loc| module.loc_text(loc)),
        label: meanings.label(op),
        detail: meanings.detail(module, op),
        symbol: module.symbol(op),
        callee: module.callee(op).map(Op::as_u32),
    };
    let mut uses = Vec::new();
    for op in module.ops() {
        let producers = module.operands(op).iter().filter_map(|&operand| module.producer(operand));
        uses.extend(producers.map(|producer| [producer.as_u32(), op.as_u32()]));
    }
    uses.sort_unstable();
    uses.dedup();
    Listing { ops: module.ops().map(entry).collect(), uses, diagnostics: module.diagnostics() }
}

/// One line: where the op is, what it is, and the lines that use its results.
fn write_op(out: &mut Out, module: &Module, meanings: &Meanings, op: Op) -> io::Result<()> {
    let depth = module.ancestors(op).count();
    let mut parts = vec![module.name(op).to_owned()];
    parts.extend(meanings.label(op).map(|label| format!("({label})")));
    parts.push(module.symbol(op).map_or_else(|| meanings.detail(module, op), |symbol| format!("@{symbol}")));
    let users = module.results(op).flat_map(|result| module.users(result));
    let mut lines: Vec<_> = users.map(|user| module.line(user.op)).collect();
    lines.sort_unstable();
    lines.dedup();
    if !lines.is_empty() {
        parts.push(format!("-> {}", lines.iter().map(u32::to_string).collect::<Vec<_>>().join(", ")));
    }
    parts.retain(|part| !part.is_empty());
    writeln!(out, "{:>7}  {}{}", module.line(op), "  ".repeat(depth), printable(&parts.join(" ")))
}
