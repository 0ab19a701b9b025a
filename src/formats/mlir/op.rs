//! Scans one op, in either form: its results and name, then tokens until the next op starts.
//!
//! A fault costs one diagnostic, and the scan goes on, so that a broken op keeps its results, its
//! regions and as many operands as can be found.

use smallvec::SmallVec;

use super::head::UNKNOWN_NAME;
use super::lexer::{Lexer, Token};
use super::parser::{Owner, Parser};
use super::scope::{Doubt, Leniency, Mention, Role};
use super::stop::Stop;
use super::types::TypeMarks;
use crate::formats::token::TokenKind::{self, Punctuation};
use crate::ir::{Op, OpParts, Region, Span, Successor, Value};

/// How far a closing bracket looks for its opening one, past others that are left open.
pub(super) const MAX_UNCLOSED: usize = 8;

/// What is known of the op that is being scanned.
pub(super) struct Scan<'t> {
    op: Op,
    pub first_token: Token,
    pub indentation: usize,
    pub name_end: u32,
    written_name: &'t str,
    omitted_dialect: &'t str,
    is_generic: bool,
    has_results: bool,
    pub is_broken: bool,
    /// Where its entries start in the parser's stacks.
    pub first_mention: usize,
    pub first_bracket: usize,
    /// Where the mentions since its last region start.
    header_mention: usize,
    /// The offset of the last `(` that opened a list of parameters.
    signature: Option<u32>,
    /// The arguments that its last region had from the header, while a next region may share them.
    shared_arguments: Vec<Span>,
    doubt: Option<Doubt>,
    marks: TypeMarks,
    marks_after_region: TypeMarks,
    /// The `@name` that comes before all operands.
    symbol: Option<Token>,
    is_function: bool,
    has_visibility: bool,
    regions: SmallVec<Region, 2>,
    successors: Vec<Successor>,
    /// The offset of the `(` that holds the last successor's operands.
    successor_list: Option<u32>,
}

impl<'t> Parser<'t> {
    /// Reads the statement that is current, which should be an op. It always consumes something.
    pub fn op(&mut self) -> Result<(), Stop> {
        let first_token = self.at.token;
        let results = self.result_names()?;
        let is_generic = self.at.token.kind == TokenKind::String;
        let name = self.op_name(!results.is_empty() || first_token.kind != TokenKind::Value);
        if name.is_none() && !self.unreadable_op(first_token, !results.is_empty()) {
            return Ok(());
        }
        let (dialect, word) = name.unwrap_or(("", UNKNOWN_NAME));
        let name_id = match dialect {
            "" => self.builder.intern(word),
            _ => self.builder.intern_short(dialect, word),
        };
        let op = self.builder.begin_op(name_id, first_token.span.start);
        let values: SmallVec<Value, 2> =
            results.iter().map(|&(name, count)| self.builder.add_results(op, name, count)).collect();
        let mut scan = Scan {
            op,
            first_token,
            indentation: self.indentation(first_token.span.start),
            name_end: self.previous.span.end,
            written_name: word,
            omitted_dialect: dialect,
            is_generic,
            has_results: !results.is_empty(),
            is_broken: name.is_none(),
            first_mention: self.mentions.len(),
            first_bracket: self.brackets.len(),
            header_mention: self.mentions.len(),
            signature: None,
            shared_arguments: Vec::new(),
            doubt: None,
            marks: TypeMarks::default(),
            marks_after_region: TypeMarks::default(),
            symbol: None,
            is_function: false,
            has_visibility: false,
            regions: SmallVec::new(),
            successors: Vec::new(),
            successor_list: None,
        };
        while !self.ends_op(&mut scan) {
            self.op_token(&mut scan)?;
        }
        self.finish_op(scan);
        // Results are not visible in the op's own regions, which may reuse their names.
        for (&(name, count), first) in results.iter().zip(values) {
            self.define(name, first, count);
        }
        Ok(())
    }

    /// Reports the op's first fault. `{}` in `problem` stands for the token.
    pub fn fault(&mut self, scan: &mut Scan<'_>, token: Token, problem: &str) {
        if !std::mem::replace(&mut scan.is_broken, true) {
            self.builder.report(token.span, problem.replace("{}", &self.describe(token)));
        }
    }

    /// The innermost bracket that the op has open.
    #[inline]
    pub fn open_bracket(&self, scan: &Scan<'_>) -> Option<Token> {
        self.brackets[scan.first_bracket..].last().copied()
    }

    /// Consumes one token of an op, or a whole region.
    #[inline]
    fn op_token(&mut self, scan: &mut Scan<'t>) -> Result<(), Stop> {
        let (before, bracket) = (self.previous, self.open_bracket(scan));
        let list_end = match self.at.token.kind {
            Punctuation(b'{') if self.is_region(scan, bracket) => return self.op_region(scan),
            Punctuation(b'(') => {
                scan.shared_arguments.clear();
                self.at.rest.skip_inert_list(b')')
            }
            Punctuation(b'[') => self.at.rest.skip_inert_list(b']'),
            _ => None,
        };
        if let Some(closer) = list_end {
            self.at.token = closer;
            self.advance();
            return Ok(());
        }
        let token = self.advance();
        let outside = bracket.is_none();
        match token.kind {
            TokenKind::Value => self.mention(scan, before, bracket),
            TokenKind::Block => self.successor(scan),
            TokenKind::Symbol
                if outside && scan.symbol.is_none() && self.mentions.len() == scan.first_mention =>
            {
                let is_whole_symbol = !before.is(b':') && !self.at.token.is(b':') || self.is_typed_symbol();
                scan.symbol = is_whole_symbol.then_some(token);
                scan.is_function = self.at.token.is(b'(') || self.at.token.kind == TokenKind::Parameters;
                scan.has_visibility = ["public", "private", "nested"].contains(&self.slice(before.span));
            }
            TokenKind::Word | TokenKind::Parameters if scan.is_generic && !scan.has_results => {
                self.generic_symbol(scan)
            }
            Punctuation(b':' | b'=') | TokenKind::Arrow | TokenKind::FatArrow if outside => {
                scan.marks.note(before.kind, token, self.at.token.kind);
            }
            Punctuation(b'(') => {
                if outside && matches!(before.kind, TokenKind::Symbol | Punctuation(b'=')) {
                    scan.signature = Some(token.span.start);
                }
                self.brackets.push(token);
            }
            Punctuation(b'[' | b'{') => self.brackets.push(token),
            Punctuation(b'<') if !self.at.token.is(b'=') => self.brackets.push(token),
            Punctuation(b'>') if bracket.is_some_and(|open| open.is(b'<')) => _ = self.brackets.pop(),
            Punctuation(b')') => self.close_bracket(scan, b'('),
            Punctuation(b']') => self.close_bracket(scan, b'['),
            Punctuation(b'}') => self.close_bracket(scan, b'{'),
            // Between angle brackets a dialect may write any character.
            TokenKind::Invalid if !bracket.is_some_and(|open| open.is(b'<')) => {
                let is_string =
                    self.slice(token.span).starts_with(['"', '@']) && token.span.range().len() > 1;
                self.fault(
                    scan,
                    token,
                    if is_string { "this string is not closed" } else { "unexpected {}" },
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// Tells `@global : T` from the first part of `@outer::@inner`.
    fn is_typed_symbol(&self) -> bool {
        self.at.token.is(b':') && !self.at.rest.next_is(b':')
    }

    fn mention(&mut self, scan: &Scan<'_>, before: Token, bracket: Option<Token>) {
        let name = self.previous.span;
        let list = bracket.map(|open| open.span.start);
        let (follows_as, is_retyped) = (self.at.rest.is_word(before, "as"), self.at.is_word("as"));
        // After `->`, names outside braces are results: `-> %a`, `-> (T, %b as U)`.
        let is_tied = scan.marks.arrow.is_some_and(|arrow| {
            let in_result_list = bracket.is_none_or(|open| open.is(b'(') && open.span.start <= arrow + 1);
            before.kind == TokenKind::Arrow
                || in_result_list && (is_retyped || before.is(b',') || before.is(b'('))
        });
        self.mentions.push(Mention {
            name,
            before: before.kind,
            after: self.at.token.kind,
            bracket: bracket.map(|open| self.text.as_bytes()[open.span.start as usize]),
            in_signature: list.is_some() && list == scan.signature || follows_as,
            is_bound: follows_as || self.at.is_word("in") || self.at.is_location(),
            is_tied,
            role: match self.scope.lookup(self.slice(name)) {
                _ if is_tied && is_retyped => Role::Other,
                Some(value) => Role::Operand(value),
                None => Role::Unseen,
            },
        });
    }

    fn successor(&mut self, scan: &mut Scan<'_>) {
        let Some(block) = self.block_named(self.previous.span) else {
            return self.fault(scan, self.previous, "there is no region here to hold {}");
        };
        let position = self.mentions.len() - scan.first_mention;
        scan.successors.push(Successor { block, operands: position..position });
        scan.successor_list = self.at.token.is(b'(').then_some(self.at.token.span.start);
    }

    /// Generic form defines a symbol with `sym_name = "…"`, among properties or attributes.
    fn generic_symbol(&mut self, scan: &mut Scan<'_>) {
        let token = self.previous;
        let Some(key) = memchr::memmem::find(self.slice(token.span).as_bytes(), b"sym_name") else { return };
        let mut after = Lexer::at(self.text, token.span.start + (key + "sym_name".len()) as u32);
        if after.next().is(b'=') {
            scan.symbol = Some(after.next()).filter(|name| name.kind == TokenKind::String);
        }
    }

    fn close_bracket(&mut self, scan: &mut Scan<'_>, opener: u8) {
        let mut open = self.brackets[scan.first_bracket..].iter().rev().take(MAX_UNCLOSED);
        let Some(unclosed) = open.position(|open| open.is(opener)) else {
            return self.fault(scan, self.previous, "{} closes nothing");
        };
        let position = self.brackets.len() - unclosed - 1;
        let open = self.brackets[position];
        self.abandon_brackets(scan, position + 1);
        self.brackets.pop();
        if scan.successor_list == Some(open.span.start)
            && let Some(successor) = scan.successors.last_mut()
        {
            successor.operands.end = self.mentions.len() - scan.first_mention;
        }
        self.bind_list(open, scan.header_mention);
    }

    /// Drops the open brackets from a position of the stack on, and reports the innermost.
    fn abandon_brackets(&mut self, scan: &mut Scan<'_>, position: usize) {
        // A `<` that stands apart is a comparison.
        let stands_apart = |open: &&Token| self.text[open.span.start as usize..].starts_with("< ");
        match self.brackets[position..].iter().rfind(|open| !stands_apart(open)) {
            Some(&open) if self.at.token.kind == TokenKind::End && !scan.is_broken => {
                self.report_early_end(open)
            }
            Some(&open) => self.fault(scan, open, "this {} is not closed"),
            None => {}
        }
        self.brackets.truncate(position);
    }

    fn is_region(&self, scan: &Scan<'_>, bracket: Option<Token>) -> bool {
        let suits_region = match bracket {
            Some(_) if self.previous.is(b'<') => return false,
            Some(open) => scan.is_generic && open.is(b'(') && self.brackets.len() == scan.first_bracket + 1,
            None => {
                !scan.is_generic
                    && !self.previous.is(b'=')
                    && !self.at.rest.is_word(self.previous, "attributes")
            }
        };
        suits_region && scan.is_generic || self.at.opens_region(suits_region)
    }

    fn op_region(&mut self, scan: &mut Scan<'t>) -> Result<(), Stop> {
        // Types between two regions belong to the second: `} count(…) -> (index) {`.
        if !scan.regions.is_empty() {
            scan.marks = scan.marks_after_region;
        }
        let holds_symbols =
            (scan.symbol.is_some() || scan.written_name.ends_with("module")) && !scan.is_function;
        let dialect = match scan.omitted_dialect {
            "" => scan.written_name.split('.').next().unwrap_or_default(),
            omitted => omitted,
        };
        let region_start = self.at.token.span.start;
        let owner = Owner { op: scan.op, indentation: scan.indentation, dialect, holds_symbols };
        let region = self.region(owner, |parser| {
            let is_labelled = parser.at.token.kind == TokenKind::Block;
            if scan.is_generic {
                return;
            } else if is_labelled && parser.at.rest.next_is(b'(') {
                return parser.drop_header_arguments(scan.header_mention);
            }
            let names = parser.header_arguments(scan.header_mention);
            if !names.is_empty() {
                scan.shared_arguments = names;
            }
            let is_first = scan.regions.is_empty();
            let is_doubtful =
                is_first && parser.mentions[scan.header_mention..].iter().any(Mention::is_unseen);
            if scan.shared_arguments.is_empty() && (is_labelled || !is_doubtful) {
                return;
            }
            let block = parser.begin_entry_block();
            scan.shared_arguments.iter().for_each(|&name| parser.define_argument(block, name));
            if is_doubtful {
                scan.doubt = Some(Doubt { block, region_start });
            }
            // Only one more region shares them, or a few bytes could define many values.
            if !is_first {
                scan.shared_arguments.clear();
            }
        })?;
        scan.regions.push(region);
        scan.header_mention = self.mentions.len();
        scan.marks_after_region = scan.marks;
        Ok(())
    }

    fn finish_op(&mut self, mut scan: Scan<'_>) {
        if self.brackets.len() > scan.first_bracket {
            let first = scan.first_bracket;
            self.abandon_brackets(&mut scan, first);
        }
        let end = self.previous.span.end;
        self.assign_result_types(scan.op, scan.marks, scan.is_generic);
        let in_module = self.regions.last().is_none_or(|open| open.owner.holds_symbols);
        let defines_symbol = scan.is_generic || in_module || scan.has_visibility || !scan.regions.is_empty();
        let symbol = scan.symbol.filter(|_| defines_symbol && !scan.has_results);
        if let Some(symbol) = symbol {
            let name = self.string_value(symbol);
            self.builder.set_symbol(scan.op, name);
        }
        let is_declaration =
            scan.symbol.is_some() && scan.regions.is_empty() && (symbol.is_some() || !scan.is_function);
        let leniency = match (scan.is_broken, is_declaration) {
            (true, _) => Leniency::All,
            (_, true) => Leniency::Parameters,
            _ => Leniency::None,
        };
        self.collect_operands(scan.op, scan.first_mention, leniency, scan.doubt);
        let location =
            if self.at.is_location() { self.consume_location(self.at.token.span.start) } else { None };
        let loc = location.map(|location| self.builder.add_location(location));
        let parts = OpParts {
            end,
            is_generic: scan.is_generic,
            operands: &self.operands,
            regions: &scan.regions,
            successors: &scan.successors,
            loc,
        };
        self.builder.end_op(scan.op, parts);
    }
}
