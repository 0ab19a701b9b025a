//! Records what each temporary (`t12`) in a statement stands for. Fingerprints ignore their names, and the
//! operands of a statement are neither complete nor in text order.

use rustc_hash::FxHashMap;

use super::Reader;
use crate::formats::scanner::{is_word_byte, run_length};
use crate::ir::{Mention, Op};

impl<'t> Reader<'t> {
    /// Adds the mentions of `op`, whose text is `text`. The names that the op defines must not be bound yet.
    pub(super) fn mention_temporaries(&mut self, op: Op, text: &'t str) {
        let bytes = text.as_bytes();
        // For each name that a `let` in `text` binds, the index of that mention.
        let mut bindings = FxHashMap::default();
        let starts = memchr::memchr_iter(b't', bytes).filter(|&start| {
            let continues_word =
                bytes[..start].last().is_some_and(|&byte| is_word_byte(byte) && byte != b'$');
            !continues_word && bytes.get(start + 1).is_some_and(u8::is_ascii_digit)
        });
        for (start, index) in starts.zip(0..) {
            let name = &text[start..start + run_length(&text[start..], 1, is_word_byte)];
            if text[..start].trim_end().ends_with("let") {
                bindings.insert(name, index);
                continue;
            }
            let inner = bindings.get(name).copied().map(Mention::Index);
            let outer = self.names.get(name).and_then(|meaning| meaning.value).map(Mention::Value);
            if inner.is_none() && outer.is_none() {
                self.out.mention_text(op, name);
            }
            for mention in inner.into_iter().chain(outer) {
                self.out.builder.add_mention(op, mention);
            }
        }
    }
}
