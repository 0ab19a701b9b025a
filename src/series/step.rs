//! The steps of a series, and their headers.

use std::sync::Arc;

/// Whether a dump was printed before or after its pass ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum When {
    /// The pass has not run yet.
    Before,
    /// The pass has run.
    After,
}

/// What the line above a dump says. A file that is only IR has at most a `pass`, from its name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// The pass as a pipeline names it, such as `cse`; else its class.
    pub pass: Option<String>,
    /// The pass's class, such as `CSEPass`.
    pub class: String,
    /// The pass's options, without their braces.
    pub options: String,
    /// Whether the pass had run.
    pub when: Option<When>,
    /// Whether the pass failed, or the compiler [crashed](Step::crashed) after the dump.
    pub failed: bool,
    /// What the pass ran on, where the dump shows the whole module.
    pub target: Option<Target>,
    /// The same, where the header names it whatever the dump shows.
    pub focus: Option<Target>,
    /// There is no dump, because the pass changed nothing.
    pub unchanged: bool,
    /// The pass printed the dump itself, between two of its stages. `pass` is the stage.
    pub is_internal: bool,
    /// The dump is the input of a pipeline, and belongs to no pass.
    pub is_start: bool,
    /// The pass ran on a component of the call graph. It dumps all functions of that, and may change others.
    pub may_change_callers: bool,
}

/// A part of a module, as a header names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// Its op name.
    pub kind: String,
    /// Its symbol.
    pub symbol: Option<String>,
}

/// One snapshot of a series.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// The pass.
    pub header: Arc<Header>,
    /// The path to what the pass ran on, such as `@executable`, `@variant`, `builtin.module`, `@f`.
    /// It is empty for the whole module.
    pub scope: Arc<[String]>,
    /// It belongs to another program, compiled in the middle of the main one.
    pub side: bool,
    /// The log has not shown a whole module yet, so the snapshot holds only what it has shown.
    pub partial: bool,
    /// Neither names nor content settled where the fragment belongs.
    pub guess: bool,
    /// The log ends, or another header comes, before the dump is complete.
    pub cut: bool,
    /// The compiler crashed before it printed another dump.
    pub crashed: bool,
    /// The number of its program, from 0.
    pub program: usize,
    /// It is the first snapshot of its program, so it has no `previous`.
    pub starts_program: bool,
    /// The snapshot that this one follows from. The main line passes over side programs.
    pub previous: Option<usize>,
    /// The snapshot that follows from this one.
    pub next: Option<usize>,
}

impl Step {
    pub(super) fn new(header: Header) -> Self {
        Self { header: Arc::new(header), ..Self::default() }
    }

    /// The pass's name, or `""`.
    pub fn pass(&self) -> &str {
        self.header.pass.as_deref().unwrap_or_default()
    }

    /// The scope as one string, or `None` for the whole module.
    pub fn scope_text(&self) -> Option<String> {
        (!self.scope.is_empty()).then(|| self.scope.join("::"))
    }
}
