//! Writing to standard output and standard error, either of which may be a pipe that was closed.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::process::ExitCode;
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use anyhow::Context;

use crate::ir::printable;
use crate::matching::{ChangeGroup, format_change_groups};

const MAX_CHANGE_GROUPS: usize = 10;

pub const ADDED: Style = AnsiColor::Green.on_default();
pub const REMOVED: Style = AnsiColor::Red.on_default();
pub const CHANGED: Style = AnsiColor::Yellow.on_default();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// Buffered standard output.
pub type Out = BufWriter<StdoutLock<'static>>;

/// Runs `write` on standard output.
pub fn print(write: impl FnOnce(&mut Out) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        // A reader such as `head` closed the pipe. That does not change the command's exit status.
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Prints a value as one line of JSON.
pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    print(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

/// Writes lines to standard error, with control characters escaped.
pub fn complain(message: &str) {
    let lines: String = message.lines().map(|line| printable(line).into_owned() + "\n").collect();
    // If standard error is closed, there is nowhere left to say so.
    _ = io::stderr().write_all(lines.as_bytes());
}

/// The same for something that did not stop the command.
pub fn warn(message: &str) {
    complain(&format!("warning: {message}"));
}

/// `text` made printable, and styled if standard output is a terminal that wants colour.
pub fn styled(style: Style, text: impl AsRef<str>) -> String {
    static HAS_COLOR: LazyLock<bool> =
        LazyLock::new(|| anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never);
    let style = if *HAS_COLOR { style } else { Style::new() };
    format!("{style}{}{style:#}", printable(text.as_ref()))
}

/// The exit status of a command that looks for differences.
pub fn status_of_comparison(differs: bool) -> ExitCode {
    ExitCode::from(u8::from(differs))
}

/// Writes the largest of `groups`, one on each line.
pub fn write_change_groups(out: &mut Out, groups: &[ChangeGroup]) -> io::Result<()> {
    for line in format_change_groups(groups, MAX_CHANGE_GROUPS) {
        writeln!(out, "{}", printable(&line))?;
    }
    Ok(())
}
