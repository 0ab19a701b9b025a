//! `weir diverge`: the first pass at which two runs differ.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::Input;
use super::output::{STRONG, print, print_json, status_of_comparison, styled, warn, write_change_groups};
use super::progress::with_bar;
use crate::ir::printable;
use crate::matching::{Overrides, Side, compare, group_changes};
use crate::workspace::timeline::Error;

#[derive(clap::Args)]
pub struct Args {
    /// A log or a directory of dumps
    a: PathBuf,
    /// Another run
    b: PathBuf,
    /// One program of each run, by its name or its number from 0 [default: all]
    #[arg(long, value_name = "NAME|N")]
    program: Option<String>,
    /// A profile to put on top of the built-in ones
    #[arg(long, value_name = "FILE")]
    profile: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let input =
        Input { paths: vec![args.a, args.b], snapshot: None, program: args.program, profile: args.profile };
    let paths = &input.paths;
    let runs = [input.open_only(&paths[..1])?.timeline, input.open_only(&paths[1..])?.timeline];
    let outcome = match with_bar("Comparing", |progress| runs[0].diverge(&runs[1], progress)) {
        Err(error @ Error::Truncated { .. }) => {
            anyhow::bail!("{error}, and the runs do not differ before that")
        }
        outcome => outcome?,
    };
    for error in runs.iter().filter_map(|run| run.check_complete().err()) {
        warn(&format!("{error}, after the first difference"));
    }
    let Some(found) = outcome else {
        if args.json {
            print_json(&json!({ "index": null, "pass": null }))?;
        } else {
            print(|out| writeln!(out, "The runs do not differ."))?;
        }
        return Ok(ExitCode::SUCCESS);
    };
    let (run, index) = (&runs[found.run], found.snapshots[found.run]);
    if args.json {
        let (step, only_in) = (run.get_cause_step(index), found.is_extra.then_some(["a", "b"][found.run]));
        let [a, b] = found.snapshots;
        print_json(
            &json!({ "index": index, "pass": step.header.pass, "scope": step.scope_text(), "a": a, "b": b, "only_in": only_in,
                "earliest_cause": run.get_cause(index).earliest }),
        )?;
        return Ok(status_of_comparison(true));
    }
    let (a, b) = (runs[0].document(found.snapshots[0])?, runs[1].document(found.snapshots[1])?);
    let matched = compare(&a, &b, &Overrides::default());
    let counts = matched.counts();
    print(|out| {
        let only = if found.is_extra {
            format!(", which only {} runs there", paths[found.run].display())
        } else {
            String::new()
        };
        writeln!(
            out,
            "The runs first differ at snapshot {index}: {}{}",
            styled(STRONG, run.describe_cause(index)),
            printable(&only)
        )?;
        for ((path, run), index) in paths.iter().zip(&runs).zip(found.snapshots) {
            let step = run.get_cause_step(index);
            let options = if step.header.options.is_empty() {
                String::new()
            } else {
                format!("{{{}}}", step.header.options)
            };
            writeln!(
                out,
                "{}",
                printable(&format!("  {}, snapshot {index}: {}{options}", path.display(), step.pass()))
            )?;
        }
        writeln!(
            out,
            "From the first to the second: {} added, {} removed, {} changed",
            counts.added, counts.removed, counts.changed
        )?;
        write_change_groups(out, &group_changes(&a, &b, &matched, Side::Before))
    })?;
    Ok(status_of_comparison(true))
}
