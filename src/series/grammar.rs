//! The seam between logs in general and one compiler's way of printing them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::step::{Header, Target};

/// What the headers of all grammars hold, so that one search finds them.
pub const LANDMARK: &str = "IR Dump ";
/// How far the printers indent each level.
pub(super) const INDENT: usize = 2;
/// The line that marks a function of which only one loop is known.
pub(super) const INCOMPLETE_COMMENT: &str =
    "; Only this loop was dumped, and it does not fit the last dump of the function.";

/// How one family of compilers prints dumps.
pub trait Grammar: Send + Sync {
    /// What a line says, if it is a header.
    fn header(&self, line: &str) -> Option<Header>;

    /// Takes apart the text between one header and the next.
    fn body<'t>(&self, header: &Header, text: &'t str) -> Body<'t>;

    /// Appends `fragment`, the text of a part, to `out`, spelt as it must be in place of `replaced`.
    fn fit(&self, fragment: &str, replaced: &str, indent: usize, out: &mut String);

    /// A dump's outermost part and the definitions around it that it needs, under names that no
    /// other dump uses. `tag` is unique to the dump.
    fn detach<'t>(&self, text: &'t str, part: Range<usize>, tag: usize) -> (Cow<'t, str>, String);

    /// Whether a fragment refers to definitions that it does not print, by numbers that hold only for its own dump.
    /// [`detach`](Self::detach) then masks those numbers.
    fn has_numbered_references(&self) -> bool {
        false
    }

    /// Masks such numbers in the parts of `module` whose symbols are in the sorted list `symbols`. Lines and ops stay
    /// where they are.
    fn mask_references(&self, module: String, _symbols: &[Arc<str>]) -> String {
        module
    }

    /// The end of `text_before`, if it describes the part that follows.
    fn find_preface<'t>(&self, _text_before: &'t str) -> &'t str {
        ""
    }

    /// The name that a line outside the outermost part defines.
    fn name_defined<'t>(&self, _line: &'t str) -> Option<&'t str> {
        None
    }

    /// Every word of a text that may be such a name.
    fn names_used<'t>(&self, _text: &'t str) -> Vec<&'t str> {
        Vec::new()
    }

    /// The text of the part `symbol` with an [excerpt](Body::is_excerpt) worked into it. `part` is empty
    /// if the log has not shown it.
    fn amend(&self, _part: &str, excerpt: &str, _symbol: &str) -> String {
        excerpt.into()
    }
}

/// What lies between two headers.
#[derive(Default)]
pub struct Body<'t> {
    /// The IR, from the line after the header. Lines that are not IR are left blank.
    pub text: Cow<'t, str>,
    /// What was dumped, then the parts inside it, each before its own. Empty if there is no IR.
    pub parts: Vec<Part>,
    /// The lines that interrupt the IR.
    pub interruptions: String,
    /// What follows the IR.
    pub rest: &'t str,
    /// The IR stops short.
    pub is_cut: bool,
    /// The dump is printed in a way that only a whole program is.
    pub is_whole: bool,
    /// The dump shows only some of its part, such as one loop of a function, and does not name it.
    pub is_excerpt: bool,
    /// There is no IR, and none is missing: the pass was skipped, or it works on something else.
    pub is_bare: bool,
    /// The report of a crash follows the IR.
    pub has_crash: bool,
}

/// Something in a dump that a pass can run on.
#[derive(Clone, Debug, Default)]
pub struct Part {
    /// How many parts are around it.
    pub depth: u32,
    /// Its op name.
    pub kind: String,
    /// Its symbol.
    pub symbol: Option<String>,
    /// Whether a program can be of this kind.
    pub is_module: bool,
    /// Its whole lines in [`Body::text`].
    pub span: Range<usize>,
    /// Where in the text a new part inside it would go.
    pub inner_end: usize,
    /// The width of its indentation, and of that inside it.
    pub indents: (usize, usize),
    /// Its lines in the text, from 0.
    pub lines: Range<u32>,
    /// For a part with no symbol and no parts, the symbols that it refers to, sorted.
    pub mentions: Vec<String>,
}

impl Part {
    /// The name of a part of this kind with `symbol`.
    pub(super) fn to_target(&self, symbol: &str) -> Target {
        Target { kind: self.kind.clone(), symbol: Some(symbol.into()) }
    }
}

/// Whether `text` has a function of which only one loop is known.
pub fn is_incomplete(text: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), INCOMPLETE_COMMENT.as_bytes()).is_some()
}
