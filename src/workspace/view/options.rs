//! The view options of the command line.

use anyhow::Context;

use crate::analysis::{Document, Function};
use crate::scene::Style;

/// What the user asks to see.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The function's name. By default it is `main`, else the largest.
    pub function: Option<String>,
    /// Each op of the function's own body as one node.
    pub flat: bool,
    /// Show constants, broadcasts and the like.
    pub show_aux: bool,
    /// Join each op to the next in the text.
    pub order_edges: bool,
    /// Whether a long drawing continues in columns. By default it does where that helps.
    pub wrap: Option<bool>,
    /// How many levels of groups are open. By default, as many as stay readable.
    pub depth: Option<u32>,
    /// Only the op on this line, and what lies within this many steps of it.
    pub around: Option<(u32, u32)>,
    /// How it is drawn.
    pub style: Style,
}

impl Options {
    /// Whether the options choose the function, by its name or by a line in it.
    pub fn names_function(&self) -> bool {
        self.function.is_some() || self.around.is_some()
    }

    /// The function that these options name.
    pub fn function(&self, document: &Document) -> anyhow::Result<Function> {
        let module = &document.module;
        match (&self.function, self.around) {
            (_, Some((line, _))) => {
                let op = module
                    .op_at_line(line)
                    .with_context(|| format!("{}:{line}: there is no op here", module.source_name()))?;
                Ok(Function::holding(module, &Function::all(module), op))
            }
            (Some(name), _) => Function::named(module, name).with_context(|| {
                let mut titles: Vec<String> = Function::all(module).iter().map(|f| f.title(module)).collect();
                titles.sort_by_key(|title| strsim::levenshtein(title.trim_start_matches('@'), name));
                let more = if titles.len() > 8 { ", …" } else { "" };
                titles.truncate(8);
                format!(
                    "{} has no function `{name}`; it has {}{more}",
                    module.source_name(),
                    titles.join(", ")
                )
            }),
            _ => Ok(Function::chief(module)),
        }
    }
}
