//! Files that describe the IR further: the user's measurements, and the assembly.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{bail, ensure};

use super::file_names::has_extension;
use crate::analysis::assembly::Assembly;
use crate::analysis::numbers::Table;
use crate::analysis::{Combine, Metric};
use crate::input::{self, FileSystem};

const ASSEMBLY_EXTENSIONS: [&str; 3] = ["s", "ptx", "asm"];

/// The user's measurements.
#[derive(Clone)]
pub struct DataFile {
    /// The rows.
    pub table: Arc<Table>,
    /// The absolute path of the file.
    pub path: PathBuf,
    /// The content key of the snapshot that the rows' lines and SSA names refer to. `None` until it is attached.
    pub snapshot_key: Option<u64>,
}

/// The files that are attached to a timeline.
#[derive(Clone, Default)]
pub struct Attachments {
    /// The user's measurements.
    pub data: Option<DataFile>,
    /// The code that the IR became.
    pub assembly: Option<Arc<Assembly>>,
}

impl Attachments {
    /// Reads the files that are named.
    pub fn read(
        file_system: &dyn FileSystem,
        data_path: Option<&Path>,
        assembly_path: Option<&Path>,
    ) -> anyhow::Result<Self> {
        let mut attachments = Self::default();
        if let Some(path) = data_path {
            let table = Table::read(&input::read_from(file_system, path)?)?.into();
            attachments.data =
                Some(DataFile { table, path: file_system.resolve_path(path), snapshot_key: None });
        }
        if let Some(path) = assembly_path {
            let source = input::read_from(file_system, path)?;
            ensure!(
                source.binary.is_none(),
                "{} is not text; `objdump -d` or the compiler's `-S` gives assembly",
                source.name
            );
            attachments.assembly = Some(Assembly::new(source).into());
        }
        Ok(attachments)
    }

    /// Replaces each file for which `other` has one of the same kind.
    pub fn merge(&mut self, other: Self) {
        if other.data.is_some() {
            self.data = other.data;
        }
        if other.assembly.is_some() {
            self.assembly = other.assembly;
        }
    }

    /// The paths of the files.
    pub fn list_paths(&self) -> Vec<PathBuf> {
        let assembly_path = self.assembly.iter().map(|assembly| PathBuf::from(&assembly.name));
        self.data.iter().map(|data| data.path.clone()).chain(assembly_path).collect()
    }

    /// The warnings from reading the measurements.
    pub fn get_warnings(&self) -> &[String] {
        self.data.as_ref().map_or(&[], |data| &data.table.warnings)
    }

    /// The names of the measurements' columns.
    pub fn get_columns(&self) -> &[String] {
        self.data.as_ref().map_or(&[], |data| &data.table.columns)
    }

    /// The heat that measurements get when they are loaded: their first column.
    pub fn get_default_metric(&self) -> Option<Metric> {
        Some(Metric::Column(self.get_columns().first()?.clone(), Combine::Sum))
    }

    /// The built-in metrics, then one for each column, combined as the `current` metric is.
    pub fn list_metrics(&self, current: Option<&Metric>) -> Vec<Metric> {
        let combine = if let Some(&Metric::Column(_, combine)) = current { combine } else { Combine::Sum };
        let columns = self.get_columns().iter().map(|name| Metric::Column(name.clone(), combine));
        Metric::BUILTIN.into_iter().chain(columns).collect()
    }

    /// The built-in metric or the column that `name` names.
    pub fn parse_metric(&self, name: &str) -> anyhow::Result<Metric> {
        let metric = Metric::named(name);
        if let Metric::Column(column, _) = &metric
            && !self.get_columns().contains(column)
        {
            let columns = match self.get_columns() {
                [] => "or a column of --data".to_owned(),
                columns => columns.join(", "),
            };
            bail!("unknown metric `{name}`; expected one of arithmetic, traffic, intensity, {columns}");
        }
        Ok(metric)
    }
}

/// Whether the extension of `path` is that of assembly.
pub fn is_assembly_file(path: &Path) -> bool {
    has_extension(path, &ASSEMBLY_EXTENSIONS)
}

/// Whether a file holds measurements: by its extension, or for JSON by its structure.
pub fn is_data_file(file_system: &dyn FileSystem, path: &Path) -> bool {
    if has_extension(path, &["json"]) {
        return input::read_from(file_system, path).is_ok_and(|source| Table::is_in(&source.text));
    }
    has_extension(path, &["csv", "tsv", "xlsx", "xls", "ods"])
}

/// The assembly beside a file of IR: `f.s` or `f.ptx` for `f.stmt`, `f.conceptual.stmt` or `f.ll.zst`.
pub fn find_adjacent_assembly(file_system: &dyn FileSystem, ir_path: &Path) -> Option<PathBuf> {
    if !file_system.is_file(ir_path) {
        return None;
    }
    let mut stem = ir_path.to_owned();
    loop {
        for extension in ASSEMBLY_EXTENSIONS {
            let candidate = stem.with_added_extension(extension);
            if candidate != ir_path && file_system.is_file(&candidate) {
                return Some(candidate);
            }
        }
        stem.extension()?;
        stem.set_extension("");
    }
}
