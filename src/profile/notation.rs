//! What the profile's two small notations, expressions and formulas, read their text with.

/// On failure, what was expected.
pub(super) type Parsed<T> = Result<T, &'static str>;

pub(super) struct Cursor<'t> {
    pub rest: &'t str,
    /// What a word may hold besides letters and digits.
    word_signs: &'static str,
}

impl<'t> Cursor<'t> {
    /// Has `parse` read all of `text`, or says where it stopped.
    pub fn whole<T>(
        text: &'t str,
        word_signs: &'static str,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Result<T, String> {
        let mut at = Self { rest: text, word_signs };
        let parsed =
            parse(&mut at).and_then(|root| at.rest.trim().is_empty().then_some(root).ok_or("the end"));
        parsed.map_err(|expected| {
            let column = text[..text.len() - at.rest.trim_start().len()].chars().count() + 1;
            format!("expected {expected} at character {column} of the expression")
        })
    }

    pub fn eat(&mut self, punctuation: char) -> bool {
        self.rest.trim_start().strip_prefix(punctuation).map(|rest| self.rest = rest).is_some()
    }

    pub fn word(&mut self) -> Parsed<&'t str> {
        let rest = self.rest.trim_start();
        let length = rest.find(|c: char| !c.is_alphanumeric() && !self.word_signs.contains(c));
        let (word, rest) = rest.split_at(length.unwrap_or(rest.len()));
        self.rest = rest;
        if word.is_empty() { Err("a name") } else { Ok(word) }
    }
}
