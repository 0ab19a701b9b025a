//! Where an op ends. Nothing marks that in custom form, so it ends where the next one starts.
//!
//! Indentation is consulted only where the tokens leave it open, mostly after a fault.

use super::lookahead::Start;
use super::op::{MAX_UNCLOSED, Scan};
use super::parser::Parser;
use crate::formats::token::TokenKind::{self, Punctuation};

/// Words that join the parts of an op, and so do not start an op even at the start of a line.
const CONNECTIVES: &[&str] = &["to", "into", "as", "step", "in", "at"];

impl Parser<'_> {
    /// Whether the current token is no longer part of the op, or is its location.
    #[inline]
    pub fn ends_op(&mut self, scan: &mut Scan<'_>) -> bool {
        let (token, in_brackets) = (self.at.token, self.open_bracket(scan).is_some());
        match token.kind {
            Punctuation(b'}') if in_brackets => {
                let mut open = self.brackets[scan.first_bracket..].iter().rev().take(MAX_UNCLOSED);
                token.starts_line && !open.any(|open| open.is(b'{'))
            }
            Punctuation(b'}') => token.starts_line || !self.is_stray_brace(scan),
            TokenKind::Word if !in_brackets && self.at.is_location() => {
                self.previous.kind != TokenKind::Value || !self.at.is_location_of_argument()
            }
            _ if token.starts_line => self.line_ends_op(scan, in_brackets),
            // Line breaks mean nothing to MLIR, so an op can start in the middle of a line.
            _ if in_brackets || self.previous.is(b',') || self.previous.span.end == scan.name_end => false,
            TokenKind::Value => self.at.start(false) == Start::Certain,
            TokenKind::Word => self.at.is_word("return"),
            _ => false,
        }
    }

    fn line_ends_op(&mut self, scan: &mut Scan<'_>, in_brackets: bool) -> bool {
        let is_outdented = || self.indentation(self.at.token.span.start) <= scan.indentation;
        let start = self.at.start(self.previous.is(b','));
        let needs_more = matches!(self.previous.kind, Punctuation(b',' | b'=' | b':') | TokenKind::Arrow);
        if !in_brackets && !needs_more {
            return match start {
                Start::Certain | Start::Likely => true,
                Start::Possible => is_outdented() && !CONNECTIVES.contains(&self.at.text()),
                // Everywhere else this word comes between the parts of an op.
                Start::No if self.at.is_word("do") => {
                    is_outdented() && self.regions.last().is_some_and(|open| open.owner.dialect == "emitc")
                }
                Start::No => {
                    is_outdented() && (self.at.is_stray() || scan.is_broken && !self.at.token.is(b'{'))
                }
            };
        }
        // The last entry of a dictionary can be a dotted name too.
        let is_op = || self.at.token.kind != TokenKind::Attribute && !self.at.rest.next_is(b'}');
        let ends = start == Start::Certain || start == Start::Likely && is_outdented() && is_op();
        // A list of types is empty if that of the operands is.
        let may_be_empty = self.previous.is(b':') && self.mentions.len() == scan.first_mention;
        if ends && !in_brackets && !may_be_empty && !self.is_cut_short() {
            self.fault(scan, self.previous, "the op stops short after {}");
        }
        ends
    }

    /// Whether a `}` in the middle of an op's line is a slip: the line is indented as the body of a
    /// region is, and so is the next.
    fn is_stray_brace(&self, scan: &Scan<'_>) -> bool {
        let is_indented = self.regions.last().is_some_and(|open| open.owner.indentation < scan.indentation);
        let next_line_is_level = || {
            let mut lines = self.text[self.at.token.span.end as usize..].lines();
            let opens_region = lines.next().is_some_and(|rest| rest.contains('{') && !rest.contains('}'));
            let indentation = |line: &str| line.len() - line.trim_start().len();
            let next = lines.next().map(|line| (indentation(line), line.trim_start()));
            let owner = self.regions.last().map(|open| open.owner.indentation);
            next.is_some_and(|(depth, text)| {
                !opens_region && !text.is_empty() && depth == scan.indentation
                    || Some(depth) == owner && text.starts_with('}')
            })
        };
        scan.first_token.starts_line && is_indented && (scan.is_broken || next_line_is_level())
    }
}
