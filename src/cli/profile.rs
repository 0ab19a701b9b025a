//! `weir profile`: whether a profile is valid, and what its rules match.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::output::{Out, complain, print, print_json};
use super::{Input, TROUBLE};
use crate::input::NativeFileSystem;
use crate::ir::{EntityRef, Module, Op, printable};
use crate::profile::{self, Meanings, Problem, Role};
use crate::workspace::profiles::{ProfileSource, load_profiles};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Report every error in some profiles
    Check {
        /// The profiles, the lowest of the stack first
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Show the rules that match each op, your rules that match nothing, and the ops that no rule knows
    Explain(Input),
    /// Print the JSON Schema of a profile
    Schema,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    match args.action {
        Action::Check { files } => return check(&files, args.json),
        Action::Schema => print(|out| writeln!(out, "{:#}", profile::schema()))?,
        Action::Explain(input) => {
            let document = input.load()?;
            let (module, meanings) = (&*document.module, &document.meanings);
            let explanation = Explanation::new(module, meanings);
            if args.json { print_json(&explanation) } else { print(|out| explanation.write(out)) }?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

#[derive(Serialize)]
struct Checked {
    file: String,
    problems: Vec<Problem>,
}

fn check(files: &[PathBuf], json: bool) -> anyhow::Result<ExitCode> {
    // A broken file in the config folder may be the very one that is being checked.
    let mut stack = load_profiles(&NativeFileSystem, &[]).unwrap_or_else(|_| profile::Profiles::builtin());
    let mut checked = Vec::new();
    for path in files {
        let mut problems = Vec::new();
        match ProfileSource::read(&NativeFileSystem, path)?.add_to(&stack) {
            Ok(extended) => stack = extended,
            Err(error) => problems = error.downcast::<profile::Error>()?.problems,
        }
        checked.push(Checked { file: path.display().to_string(), problems });
    }
    let is_valid = checked.iter().all(|file| file.problems.is_empty());
    if json {
        print_json(&serde_json::json!({ "profiles": checked }))?;
    } else {
        for Checked { file, problems } in checked {
            match problems.is_empty() {
                true => print(|out| writeln!(out, "{}: valid", printable(&file)))?,
                false => complain(&profile::Error { file, problems }.to_string()),
            }
        }
    }
    Ok(if is_valid { ExitCode::SUCCESS } else { TROUBLE.into() })
}

#[derive(Serialize)]
struct Explanation<'m> {
    ops: Vec<Explained<'m>>,
    /// The user's rules only: most built-in ones are for other dialects.
    unused_rules: Vec<String>,
    /// How many ops there are of each name that no profile knows.
    unknown_ops: BTreeMap<&'m str, usize>,
}

#[derive(Serialize)]
struct Explained<'m> {
    line: u32,
    name: &'m str,
    role: Role,
    label: Option<&'m str>,
    category: Option<&'m str>,
    /// The label of the pattern that the op is part of.
    pattern: Option<String>,
    rules: Vec<String>,
}

impl<'m> Explanation<'m> {
    fn new(module: &'m Module, meanings: &'m Meanings) -> Self {
        let profiles = meanings.profiles();
        let explained = |op: Op| Explained {
            line: module.line(op),
            name: module.name(op),
            role: meanings.role(op),
            label: meanings.label(op),
            category: meanings.category(op),
            pattern: None,
            rules: meanings.rules(op).map(|rule| profiles.describe(rule)).collect(),
        };
        let mut ops: Vec<_> = module.ops().map(explained).collect();
        let mut used: FxHashSet<_> = module.ops().flat_map(|op| meanings.rules(op)).collect();
        for found in module
            .ops()
            .flat_map(|op| module.op_blocks(op))
            .flat_map(|block| meanings.patterns(module, block))
        {
            used.insert(found.rule);
            for op in found.ops {
                let entry = &mut ops[op.index()];
                entry.pattern = Some(found.label.to_string());
                entry.rules.push(profiles.describe(found.rule));
            }
        }
        let unused = profiles.rules().filter(|&rule| !profiles.is_builtin(rule) && !used.contains(&rule));
        let mut unknown_ops = BTreeMap::new();
        for op in module.ops().filter(|&op| !meanings.is_known(op) && ops[op.index()].pattern.is_none()) {
            *unknown_ops.entry(module.name(op)).or_default() += 1;
        }
        Self { ops, unused_rules: unused.map(|rule| profiles.describe(rule)).collect(), unknown_ops }
    }

    fn write(&self, out: &mut Out) -> io::Result<()> {
        for op in &self.ops {
            let role = format!("{:?}", op.role).to_lowercase();
            let pattern = op.pattern.as_ref().map(|label| format!("in {label}"));
            let facts: Vec<_> =
                [Some(&*role), op.label, op.category, pattern.as_deref()].into_iter().flatten().collect();
            let rules = if op.rules.is_empty() { "no rule".into() } else { op.rules.join(", ") };
            let text = format!("{:<32} {:<32} {rules}", op.name, facts.join(", "));
            writeln!(out, "{:>7}  {}", op.line, printable(&text))?;
        }
        let unknown: Vec<_> =
            self.unknown_ops.iter().map(|(name, count)| format!("{name} ({count})")).collect();
        for (title, rows) in
            [("Your rules that matched nothing", &self.unused_rules), ("Ops that no rule knows", &unknown)]
        {
            writeln!(out, "\n{title}:{}", if rows.is_empty() { " none" } else { "" })?;
            rows.iter().try_for_each(|row| writeln!(out, "  {}", printable(row)))?;
        }
        Ok(())
    }
}
