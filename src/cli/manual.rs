//! `weir completions` and `weir man`: the help, in the forms that shells and `man` read.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::{Generator, Shell};
use clap_mangen::Man;

use super::Cli;
use super::output::{Out, print};

fn built_command() -> clap::Command {
    let mut command = Cli::command().bin_name("weir").disable_help_subcommand(true);
    command.build();
    command
}

pub fn completions(shell: Shell) -> anyhow::Result<()> {
    // Some generators panic if a write fails.
    let mut script = Vec::new();
    shell.try_generate(&built_command(), &mut script)?;
    print(|out| out.write_all(&script))
}

/// One page, with a section for each command.
pub fn page() -> anyhow::Result<()> {
    let command = built_command();
    let man = Man::new(command.clone());
    print(|out| {
        man.render_title(out)?;
        man.render_name_section(out)?;
        man.render_synopsis_section(out)?;
        man.render_options_section(out)?;
        command.get_subcommands().try_for_each(|command| write_command(out, command))
    })
}

fn write_command(out: &mut Out, command: &clap::Command) -> io::Result<()> {
    let (man, mut sections) = (Man::new(command.clone()), Vec::new());
    man.render_synopsis_section(&mut sections)?;
    man.render_description_section(&mut sections)?;
    man.render_options_section(&mut sections)?;
    writeln!(out, ".SH {}", command.get_bin_name().unwrap_or_default().to_uppercase())?;
    for line in String::from_utf8_lossy(&sections).lines() {
        writeln!(out, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
    }
    command.get_subcommands().try_for_each(|inner| write_command(out, inner))
}
