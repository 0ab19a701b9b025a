//! The command line, with one file for each command.

#[cfg(feature = "gpu")]
mod bench;
mod cost;
mod diff;
mod diverge;
mod export;
mod find;
mod input;
mod manual;
mod ops;
mod output;
mod passes;
mod profile;
mod progress;
mod stats;
mod track;
mod view;
#[cfg(feature = "gpu")]
mod window;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::task::catch_panic;
use input::Input;

/// The exit status for wrong usage, unreadable input or a limit that was passed.
const TROUBLE: u8 = 2;

/// A fast GPU viewer for compiler IR.
#[derive(Parser)]
#[command(name = "weir", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[cfg(feature = "gpu")]
    #[command(flatten)]
    window: window::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Show how big a file is and what is in it
    Stats(stats::Args),
    /// List every op with its uses
    Ops(ops::Args),
    /// Write the view as a picture, a page, DOT or JSON, or a selection as MLIR
    Export(export::Args),
    /// List the passes of a log, and what each did
    Passes(passes::Args),
    /// Show what changed between two files, or in one pass
    Diff(diff::Args),
    /// Show where an op came from and where it went
    Track(track::Args),
    /// Find the first pass at which two runs differ
    Diverge(diverge::Args),
    /// List the ops that match a query, and the passes in which they come and go
    Find(find::Args),
    /// Show where the arithmetic and the memory traffic are
    Cost(cost::Args),
    /// Measure how fast a file opens and draws on this machine
    #[cfg(feature = "gpu")]
    Bench(bench::Args),
    /// Check a profile, explain which rules match, or print the schema
    Profile(profile::Args),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    #[cfg(feature = "gpu")]
    let start = std::time::Instant::now();
    let cli = Cli::parse();
    let to_success = |()| ExitCode::SUCCESS;
    let run = || match cli.command {
        Some(Command::Stats(args)) => stats::run(args).map(to_success),
        Some(Command::Ops(args)) => ops::run(args).map(to_success),
        Some(Command::Passes(args)) => passes::run(args).map(to_success),
        Some(Command::Diff(args)) => diff::run(args),
        Some(Command::Track(args)) => track::run(args).map(to_success),
        Some(Command::Diverge(args)) => diverge::run(args),
        Some(Command::Find(args)) => find::run(args),
        Some(Command::Cost(args)) => cost::run(args).map(to_success),
        Some(Command::Export(args)) => export::run(args).map(to_success),
        #[cfg(feature = "gpu")]
        Some(Command::Bench(args)) => bench::run(args, start).map(to_success),
        Some(Command::Profile(args)) => profile::run(args),
        Some(Command::Completions { shell }) => manual::completions(shell).map(to_success),
        Some(Command::Man) => manual::page().map(to_success),
        #[cfg(feature = "gpu")]
        None => window::run(cli.window).map(to_success),
        #[cfg(not(feature = "gpu"))]
        None => Err(anyhow::anyhow!("this weir was built with no window; `weir --help` lists its commands")),
    };
    catch_panic(run).unwrap_or_else(|error| {
        output::complain(&format!("error: {error:#}"));
        ExitCode::from(TROUBLE)
    })
}
