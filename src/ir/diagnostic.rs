//! What a reader could not understand, and how it is shown.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::{Module, Span, printable};

/// How many bytes of a long line are quoted on each side of the fault.
const CONTEXT_BYTES: usize = 400;

/// A fault in the text. Reading went on after it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Diagnostic {
    /// The 1-based line.
    pub line: u32,
    /// The 1-based column, in bytes, as compilers count it.
    pub column: u32,
    /// What is wrong.
    pub message: String,
    /// The text at fault.
    #[serde(skip)]
    pub span: Span,
}

impl Module {
    /// Adds diagnostics at places in the text, such as the faults of the binary that it was printed from.
    pub fn add_faults(&mut self, faults: Vec<(Span, String)>) {
        for (span, message) in faults {
            let line = self.line_at(span.start);
            let column = span.start - self.line_span(line).start + 1;
            self.diagnostics.push(Diagnostic { line, column, message, span });
        }
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    }
}

impl Diagnostic {
    /// The message as a compiler would print it, with the source line and a caret under the fault.
    pub fn render(&self, module: &Module) -> String {
        let line = module.slice(module.line_span(self.line));
        let at = line.floor_char_boundary(self.column as usize - 1);
        let from = line.floor_char_boundary(at.saturating_sub(CONTEXT_BYTES));
        let excerpt = &line[from..line.floor_char_boundary(at + CONTEXT_BYTES)];
        let marked = at - from..excerpt.floor_char_boundary(at - from + self.span.range().len());
        let snippet = Snippet::source(excerpt)
            .line_start(self.line as usize)
            .annotation(AnnotationKind::Primary.span(marked));
        let title = format!("{}:{}:{}: {}", module.source_name(), self.line, self.column, self.message);
        Renderer::plain().render(&[Level::ERROR.primary_title(printable(&title)).element(snippet)])
    }
}
