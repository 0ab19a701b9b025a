//! A [`Builder`] for readers that think in slices of their text rather than in spans.

use rustc_hash::FxHashMap;

use crate::ir::{Builder, Mention, Name, Op, OpParts, Progress, Span, Value, clip};

/// How many bytes are read between two looks at the [`Progress`].
const PROGRESS_STEP: usize = 1 << 18;

pub(super) struct Emitter<'t> {
    pub builder: Builder,
    pub text: &'t str,
    /// What the names of ops start with.
    prefix: String,
    names: FxHashMap<&'t str, Name>,
    /// The strings that were added to the text.
    added: FxHashMap<Box<str>, Span>,
    next_report: usize,
}

impl<'t> Emitter<'t> {
    pub fn new(text: &'t str, prefix: impl Into<String>) -> Self {
        let (names, added, next_report) = Default::default();
        Self { builder: Builder::new(text.len()), text, prefix: prefix.into(), names, added, next_report }
    }

    /// Where a slice lies in the text. Any other string is added to the module, once.
    #[inline]
    pub fn span(&mut self, string: &str) -> Span {
        let start = (string.as_ptr() as usize).wrapping_sub(self.text.as_ptr() as usize);
        if start < self.text.len() {
            Span::new(start, start + string.len())
        } else if string.is_empty() {
            Span::new(self.text.len(), self.text.len())
        } else {
            self.add(string)
        }
    }

    fn add(&mut self, string: &str) -> Span {
        if let Some(&span) = self.added.get(string) {
            return span;
        }
        *self.added.entry(string.into()).or_insert(self.builder.add_text(string))
    }

    /// The text from the start of one of its slices to the end of a later one.
    pub fn join(&mut self, first: &'t str, last: &'t str) -> &'t str {
        &self.text[self.span(first).start as usize..self.span(last).end as usize]
    }

    /// Starts an op where the slice `at` does.
    #[inline]
    pub fn begin(&mut self, mnemonic: &'t str, at: &'t str) -> Op {
        let intern = || self.builder.intern(&[&self.prefix, mnemonic].concat());
        let name = *self.names.entry(mnemonic).or_insert_with(intern);
        let start = self.span(at).start;
        self.builder.begin_op(name, start)
    }

    /// Ends an op where the slice `at` does.
    #[inline]
    pub fn end(&mut self, op: Op, at: &'t str, parts: OpParts<'_>) {
        let end = self.span(at).end;
        self.builder.end_op(op, OpParts { end, is_generic: true, ..parts });
    }

    #[inline]
    pub fn result(&mut self, op: Op, name: &str, ty: Span) -> Value {
        let name = self.span(name);
        let value = self.builder.add_results(op, name, 1);
        self.builder.set_type(value, ty);
        value
    }

    #[inline]
    pub fn attribute(&mut self, op: Op, key: &str, value: &str) {
        let (key, value) = (self.span(key), self.span(value));
        self.builder.add_attribute(op, key, value);
    }

    /// Starts an op with the full name `name` where the slice `at` does.
    pub fn begin_named(&mut self, name: &str, at: &'t str) -> Op {
        let (name, start) = (self.builder.intern(name), self.span(at).start);
        self.builder.begin_op(name, start)
    }

    /// Excludes a slice of the text from all fingerprints.
    #[inline]
    pub fn ignore(&mut self, slice: &'t str) {
        let span = self.span(slice);
        self.builder.ignore(span);
    }

    /// Makes `text` count towards the op's fingerprint, with the names in it.
    pub fn mention_text(&mut self, op: Op, text: &'t str) {
        let span = self.span(text);
        self.builder.add_mention(op, Mention::Text(span));
    }

    pub fn symbol(&mut self, op: Op, name: &str) {
        let name = self.span(name);
        self.builder.set_symbol(op, name);
    }

    /// Records a fault. `{}` in the message stands for the slice.
    pub fn report(&mut self, at: &'t str, message: &str) {
        let span = self.span(at);
        self.builder.report(span, message.replace("{}", &format!("`{}`", clip(at, 40))));
    }

    /// Reports that reading has come to the slice `at`, and returns whether it should go on.
    #[inline]
    pub fn proceeds(&mut self, at: &'t str, progress: &Progress) -> bool {
        let offset = self.span(at).start as usize;
        if offset < self.next_report {
            return true;
        }
        self.next_report = offset + PROGRESS_STEP;
        progress.set(offset as f32 / self.text.len() as f32);
        !progress.is_cancelled()
    }
}
