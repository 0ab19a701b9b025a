//! The file that an export goes to: its format, and the inputs that it must not replace.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::mlir;
use super::options::Part;
use crate::series::When;
use crate::workspace::file_names::has_extension;
use crate::workspace::timeline::Timeline;

/// What an export makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A picture.
    Png,
    /// A drawing with real text.
    Svg,
    /// A page to explore.
    Html,
    /// A graph for Graphviz.
    Dot,
    /// Boxes and routes.
    Json,
    /// An animation of the passes.
    Gif,
    /// The snapshot's text, or a part of it as a function.
    Mlir,
    /// The snapshot's text, or a part of it as it stands.
    Text,
    /// The IR before the snapshot's pass, with that pass.
    Reproducer,
}

impl Format {
    /// The formats that a file's name can ask for.
    pub const BY_EXTENSION: [(&str, Self); 8] = [
        ("png", Self::Png),
        ("svg", Self::Svg),
        ("html", Self::Html),
        ("dot", Self::Dot),
        ("json", Self::Json),
        ("gif", Self::Gif),
        ("mlir", Self::Mlir),
        ("txt", Self::Text),
    ];
}

/// Where an export goes.
#[derive(Clone, Debug)]
pub struct Target {
    /// The file.
    pub path: PathBuf,
    /// What it is to hold.
    pub format: Format,
    /// Files that were read, besides the timeline's own. The export refuses to replace one.
    pub inputs: Vec<PathBuf>,
}

impl Target {
    /// A file in the format that its extension names.
    pub fn new(path: PathBuf) -> anyhow::Result<Self> {
        let Some((_, format)) =
            Format::BY_EXTENSION.into_iter().find(|(name, _)| has_extension(&path, &[name]))
        else {
            let names = Format::BY_EXTENSION.map(|(name, _)| name).join(", .");
            bail!("cannot tell the format of {}: its name must end in one of .{names}", path.display());
        };
        Ok(Self { path, format, inputs: Vec::new() })
    }

    /// Writes the file through the file system of `timeline`, unless it is an input.
    pub(super) fn write(
        &self,
        timeline: &Timeline,
        write_contents: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let file_system = timeline.file_system();
        if file_system.get_kind(&self.path).is_some() {
            let output_path = file_system.resolve_path(&self.path);
            let dumps =
                timeline.inputs().iter().map(|input| &input.path).chain(&self.inputs).map(PathBuf::as_path);
            for input in dumps.chain(timeline.profiles().files().iter().map(Path::new)) {
                // Standard input can be a file too.
                let input = if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
                ensure!(
                    file_system.resolve_path(input) != output_path,
                    "{} is an input too",
                    self.path.display()
                );
            }
        }
        file_system.write_file(&self.path, Box::new(write_contents))
    }

    /// Whether [`write_snapshot`](Self::write_snapshot) is all that it takes to export `part`.
    pub fn needs_no_view(&self, part: Part) -> bool {
        self.format == Format::Reproducer
            || part == Part::Whole && matches!(self.format, Format::Mlir | Format::Text)
    }

    /// Writes the text of the snapshot at `index`, or the reproducer of its pass.
    pub fn write_snapshot(&self, timeline: &Timeline, index: usize) -> anyhow::Result<()> {
        if self.format == Format::Mlir && timeline.is_binary(index)? {
            mlir::ensure_decoded(&timeline.document(index)?.module)?;
        }
        let text = match self.format {
            Format::Reproducer => create_reproducer(timeline, index)?,
            _ => timeline.text(index)?,
        };
        self.write(timeline, |out| Ok(out.write_all(text.as_bytes())?))
    }
}

/// The reproducer of the pass that the header of the snapshot at `index` names.
fn create_reproducer(timeline: &Timeline, index: usize) -> anyhow::Result<String> {
    let step = &timeline.steps()[index];
    let input_index = match step.header.when {
        None => bail!("cannot create a reproducer: snapshot {index} has no pass header"),
        Some(When::Before) => Some(index),
        Some(When::After) => {
            step.previous.filter(|_| timeline.is_same(index).is_ok_and(|same| same.is_some()))
        }
    };
    let input_index = input_index.with_context(|| {
        format!("the log does not show the IR before {}; --mlir-print-ir-before-all prints it", step.pass())
    })?;
    let module = &timeline.document(index)?.module;
    let nesting: Vec<&str> = module.outwards(timeline.scope_op(index)?).map(|op| module.name(op)).collect();
    mlir::reproducer(&timeline.document(input_index)?.module, &step.header, &nesting)
}
