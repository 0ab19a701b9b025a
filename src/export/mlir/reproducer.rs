//! The IR before a pass, with that pass in the form that MLIR's own crash reproducers have.

use anyhow::{Context, ensure};

use super::{MODULE, ensure_decoded, name_in_text};
use crate::ir::{Module, printable};
use crate::series::Header;

/// A file for `mlir-opt --run-reproducer`. `nesting` has the names of the op that the pass ran on, and of those
/// round it, from the inside out.
pub fn reproducer(before: &Module, header: &Header, nesting: &[&str]) -> anyhow::Result<String> {
    let is_mlir = before.top_level().next().and_then(|op| name_in_text(before, op)).is_some();
    ensure!(is_mlir, "only MLIR's passes can be reproduced; the snapshot before this pass is its input");
    ensure_decoded(before)?;
    let pass = header.pass.as_deref().filter(|&pass| header.when.is_some() && pass != header.class);
    let pass = pass.context("the dump's header does not give the pass's flag")?;
    let flag =
        if header.options.is_empty() { pass.to_owned() } else { format!("{pass}{{{}}}", header.options) };

    let is_rooted = nesting.last() == Some(&MODULE) && before.top_level().count() == 1;
    let holders = nesting.iter().chain((!is_rooted).then_some(&MODULE));
    let pipeline = holders.fold(flag, |inner, holder| format!("{holder}({inner})"));
    let pipeline = printable(&pipeline);
    let caveat = match header.options.is_empty() {
        true => "// The log gave no options for it. If it had any, add them to the pipeline at the end.\n",
        false => "",
    };
    Ok(format!(
        "// The IR before {class}. Run the pass with --run-reproducer, or with\n\
         // --pass-pipeline='{pipeline}'\n{caveat}{text}\n\n\
         {{-#\n  external_resources: {{\n    mlir_reproducer: {{\n      pipeline: \"{quoted}\",\n      \
         disable_threading: true,\n      verify_each: true\n    }}\n  }}\n#-}}\n",
        class = printable(&header.class),
        text = before.text().trim(),
        quoted = pipeline.replace('\\', "\\\\").replace('"', "\\\""),
    ))
}
