//! Names the programs of a catalog, and selects one.

use super::catalog::{Catalog, OutputLocation, ParsedDump};
use super::error::Error;
use crate::ir::Progress;
use crate::series::clean;

/// How many programs an error message lists.
const MAX_LISTED_PROGRAMS: usize = 12;

impl Catalog {
    /// The catalog of one program, given by its number from 0 or by one of its names.
    pub fn select_program(&self, name: &str, progress: &Progress) -> Result<Self, Error> {
        let mut selected = Self {
            inputs: self.inputs.clone(),
            directories: self.directories.clone(),
            warnings: self.warnings.clone(),
            ..Self::default()
        };
        let candidates = self.find_programs(name);
        let Some(&program) = candidates.first() else {
            return Err(Error::NoSuchProgram { name: name.into(), programs: self.describe_programs() });
        };
        if candidates.len() > 1 {
            selected.warnings.push(format!(
                "the programs {candidates:?} are all named `{name}`; the first is used, and a number selects another"
            ));
        }
        for (index, step) in self.series.steps().iter().enumerate() {
            if step.program != program {
                continue;
            }
            progress.cancellation().check()?;
            let chunk = self.chunks[index].clone();
            if step.header.when.is_none() {
                selected.add_file(chunk, self.series.hash(index));
                continue;
            }
            if index == 0 {
                let location = self.outputs.first().filter(|it| it.step == 0).map(|it| it.location.clone());
                selected.unclaimed = location.filter(|it| matches!(it, OutputLocation::Preamble(_)));
            }
            let bytes = self.read_chunk(&chunk)?;
            let text = clean(&bytes);
            let dump = ParsedDump::parse(&text).ok_or_else(|| self.make_rewritten_error(index))?;
            selected.add_dump(chunk, self.dump_numbers[index], dump);
        }
        selected.finish();
        Ok(selected)
    }

    /// The first step of each program.
    fn list_program_starts(&self) -> Vec<usize> {
        let steps = self.series.steps();
        (0..steps.len()).filter(|&index| steps[index].starts_program).collect()
    }

    /// The numbers of the programs that `name` selects. A program's first name takes precedence over its others.
    fn find_programs(&self, name: &str) -> Vec<usize> {
        let starts = self.list_program_starts();
        if let Ok(number) = name.parse::<usize>() {
            return if number < starts.len() { vec![number] } else { Vec::new() };
        }
        let name = name.trim_start_matches('@');
        let get_rank =
            |&start: &usize| self.series.get_program_names(start).iter().position(|own| own == name);
        let ranks: Vec<_> = starts.iter().map(get_rank).collect();
        let is_first_name = ranks.contains(&Some(0));
        (0..starts.len())
            .filter(|&number| ranks[number].is_some_and(|rank| rank == 0 || !is_first_name))
            .collect()
    }

    fn describe_programs(&self) -> Vec<String> {
        let starts = self.list_program_starts();
        let mut descriptions = Vec::new();
        for (number, &start) in starts.iter().enumerate().take(MAX_LISTED_PROGRAMS) {
            descriptions.push(match self.series.get_program_names(start).first() {
                Some(name) => format!("{number} ({name})"),
                None => number.to_string(),
            });
        }
        if starts.len() > MAX_LISTED_PROGRAMS {
            descriptions.push(format!("up to {}", starts.len() - 1));
        }
        descriptions
    }
}
