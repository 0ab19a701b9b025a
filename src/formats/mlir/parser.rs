//! The parser's state, and the statements above the level of one op: files, regions and blocks.

use rustc_hash::FxHashMap;

use super::lexer::{Lexer, Token, unescaped, unquoted};
use super::location::Aliases;
use super::lookahead::{Cursor, Start};
use super::scope::{Mention, Scope};
use super::stop::Stop;
use crate::formats::error::LimitError;
use crate::formats::token::TokenKind::{self, Punctuation};
use crate::ir::{Block, Builder, Op, Progress, Region, Span, Value, clip};

/// How deep regions may nest. Each level takes a few frames of the stack.
const MAX_REGION_DEPTH: usize = 256;
/// How many statements are read between looks at the [`Progress`].
const PROGRESS_INTERVAL: u32 = 1024;

pub(super) struct Parser<'t> {
    pub text: &'t str,
    pub at: Cursor<'t>,
    /// The last token that was consumed.
    pub previous: Token,
    pub builder: Builder,
    pub scope: Scope<'t>,
    pub locations: Aliases<'t>,
    /// The `%` names in the ops that are being read, the innermost op's last.
    pub mentions: Vec<Mention>,
    /// Their open brackets, in the same way.
    pub brackets: Vec<Token>,
    /// Space for one op's operands.
    pub operands: Vec<Value>,
    /// The regions that are open, the innermost last.
    pub regions: Vec<OpenRegion<'t>>,
    progress: &'t Progress,
    statement_count: u32,
    dump_count: u32,
    reported_end: bool,
}

/// What the op that owns a region means for the statements in it.
pub(super) struct Owner<'t> {
    pub op: Op,
    pub indentation: usize,
    /// The dialect of ops that are written without one.
    pub dialect: &'t str,
    /// Whether it is a module's body, where `@name` defines a symbol rather than refers to one.
    pub holds_symbols: bool,
}

pub(super) struct OpenRegion<'t> {
    pub owner: Owner<'t>,
    region: Region,
    has_block: bool,
    labels: FxHashMap<&'t str, Label>,
}

struct Label {
    block: Block,
    first_mention: Span,
    defined: bool,
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, progress: &'t Progress) -> Self {
        Self {
            text,
            at: Cursor::new(Lexer::at(text, 0)),
            previous: Token { kind: TokenKind::End, span: Span::default(), starts_line: true },
            builder: Builder::new(text.len()),
            scope: Scope::new(),
            locations: Aliases::new(),
            mentions: Vec::new(),
            brackets: Vec::new(),
            operands: Vec::new(),
            regions: Vec::new(),
            progress,
            statement_count: 0,
            dump_count: 0,
            reported_end: false,
        }
    }

    pub fn file(mut self) -> Result<Builder, Stop> {
        loop {
            self.between_statements()?;
            match self.at.token.kind {
                TokenKind::End => break,
                TokenKind::Resources => _ = self.advance(),
                TokenKind::Attribute | TokenKind::Type if self.at.rest.next_is(b'=') => self.alias(),
                _ => self.op()?,
            }
        }
        self.end_chunk();
        self.scope.patch_forward_uses(&mut self.builder);
        Ok(self.builder)
    }

    #[inline(always)]
    pub fn advance(&mut self) -> Token {
        self.previous = self.at.advance();
        self.previous
    }

    /// Consumes the token if it is this punctuation.
    #[inline]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.at.token.is(punctuation);
        if found {
            self.advance();
        }
        found
    }

    pub fn slice(&self, span: Span) -> &'t str {
        &self.text[span.range()]
    }

    /// A token as a message quotes it.
    pub fn describe(&self, token: Token) -> String {
        match token.kind {
            TokenKind::End => "the end of the file".into(),
            _ => format!("`{}`", clip(self.slice(token.span).lines().next().unwrap_or_default(), 40)),
        }
    }

    /// The name in a string or symbol token, with its escapes decoded.
    pub fn string_value(&mut self, token: Token) -> Span {
        let span = unquoted(self.text, token);
        match unescaped(self.slice(span)) {
            std::borrow::Cow::Borrowed(_) => span,
            decoded => self.builder.add_text(&decoded),
        }
    }

    /// The number of blanks that come directly before an offset.
    pub fn indentation(&self, offset: u32) -> usize {
        let before = &self.text.as_bytes()[..offset as usize];
        before.iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    /// Reports that the text stops inside something. All that is open then has the same cause.
    pub fn report_early_end(&mut self, opener: Token) {
        if !std::mem::replace(&mut self.reported_end, true) {
            let message = format!("the file ends before this {} is closed", self.describe(opener));
            self.builder.report(opener.span, message);
        }
    }

    /// Whether the file was found to be cut short.
    pub fn is_cut_short(&self) -> bool {
        self.reported_end
    }

    fn count_statement(&mut self) -> Result<(), Stop> {
        if self.statement_count.is_multiple_of(PROGRESS_INTERVAL) {
            self.progress.set(self.at.token.span.start as f32 / self.text.len() as f32);
            if self.progress.is_cancelled() {
                return Err(Stop::Cancelled);
            }
        }
        self.statement_count += 1;
        Ok(())
    }

    /// Acts on the comments before a top-level statement: chunk separators and dump headers.
    fn between_statements(&mut self) -> Result<(), Stop> {
        let gap = &self.text[self.previous.span.end as usize..self.at.token.span.start as usize];
        if gap.len() > "// -----".len() {
            for line in gap.lines().map(str::trim) {
                let is_header = line.starts_with("// -----// IR Dump") || line.starts_with("// *** IR Dump");
                self.dump_count += u32::from(is_header);
                if line.strip_prefix("// -----").is_some_and(|rest| !rest.starts_with('-')) {
                    self.end_chunk();
                    self.builder.begin_chunk();
                }
            }
        }
        if self.dump_count > 1 { Err(Stop::PassLog) } else { self.count_statement() }
    }

    fn end_chunk(&mut self) {
        self.scope.end_chunk(self.text, &mut self.builder, self.reported_end);
        self.end_location_aliases();
    }

    /// `#name = …` or `!name = …`.
    fn alias(&mut self) {
        let name = self.advance();
        self.advance();
        if self.at.is_location() {
            return self.location_alias(name);
        }
        let start = self.at.token.span.start;
        let mut depth = 0;
        while self.at.token.kind != TokenKind::End {
            if self.at.token.starts_line && !self.previous.is(b'=') {
                let needed = if depth > 0 { Start::Certain } else { Start::Likely };
                let defines_alias = self.at.token.kind == TokenKind::Attribute && self.at.rest.next_is(b'=');
                if defines_alias || self.at.start(self.previous.is(b',')) >= needed {
                    break;
                }
            }
            let token = self.advance();
            depth += token.nesting();
        }
        if depth != 0 {
            self.builder.report(name.span, "the brackets in this alias do not match");
        }
        let value = Span { start: start.min(self.previous.span.end), end: self.previous.span.end };
        self.builder.add_alias(name.span, value);
    }

    /// Reads the region whose `{` is current. `declare` adds the arguments that the op's header names.
    pub fn region(&mut self, owner: Owner<'t>, declare: impl FnOnce(&mut Self)) -> Result<Region, Stop> {
        let open = self.advance();
        if self.regions.len() == MAX_REGION_DEPTH {
            let reason = format!("regions nest more than {MAX_REGION_DEPTH} deep");
            return Err(Stop::Limit(LimitError { offset: open.span.start, reason }));
        }
        let region = self.builder.begin_region(owner.op, open.span.start);
        self.regions.push(OpenRegion { owner, region, has_block: false, labels: Default::default() });
        let outer = self.scope.enter();
        declare(self);
        loop {
            self.count_statement()?;
            match self.at.token.kind {
                TokenKind::End => break self.report_early_end(open),
                Punctuation(b'}') => {
                    self.advance();
                    break;
                }
                TokenKind::Block => self.label(),
                _ => {
                    if self.regions.last().is_some_and(|open| !open.has_block) {
                        self.begin_entry_block();
                    }
                    self.op()?;
                }
            }
        }
        self.scope.leave(outer, self.text);
        self.end_labels();
        self.builder.end_region(region, self.previous.span.end);
        Ok(region)
    }

    /// Starts the first block of the innermost region, where the text gives it no label.
    pub fn begin_entry_block(&mut self) -> Block {
        let open = self.regions.last_mut().expect("a region is open");
        open.has_block = true;
        let block = self.builder.declare_block(open.region);
        self.builder.begin_block(block, Span::default());
        block
    }

    /// The block that a `^name` stands for in the innermost region.
    pub fn block_named(&mut self, name: Span) -> Option<Block> {
        self.label_named(name).map(|label| label.block)
    }

    fn label_named(&mut self, name: Span) -> Option<&mut Label> {
        let open = self.regions.last_mut()?;
        let declare =
            || Label { block: self.builder.declare_block(open.region), first_mention: name, defined: false };
        Some(open.labels.entry(&self.text[name.range()]).or_insert_with(declare))
    }

    /// `^name(%a: T, …):`
    fn label(&mut self) {
        let name = self.advance();
        let label = self.label_named(name.span).expect("a region is open");
        let (mut block, is_repeat) = (label.block, std::mem::replace(&mut label.defined, true));
        let open = self.regions.last_mut().expect("a region is open");
        open.has_block = true;
        if is_repeat {
            block = self.builder.declare_block(open.region);
            self.builder.report(name.span, format!("block {} is defined twice", self.describe(name)));
        }
        self.builder.begin_block(block, name.span);
        self.builder.ignore(name.span);
        let mut depth = i32::from(self.eat(b'('));
        while depth > 0 && !(self.at.token.starts_line && self.at.start(true) == Start::Certain) {
            let token = self.advance();
            depth += token.nesting();
            if token.kind == TokenKind::Value {
                self.define_argument(block, token.span);
                self.builder.ignore(token.span);
            }
        }
        if !self.eat(b':') {
            self.builder.report(name.span, format!("expected `:` after the label {}", self.describe(name)));
        }
    }

    /// Closes the innermost region's labels. A block that was only named is added empty.
    fn end_labels(&mut self) {
        let open = self.regions.pop().expect("a region is open");
        let mut missing: Vec<_> = open.labels.into_iter().filter(|(_, label)| !label.defined).collect();
        missing.sort_by_key(|(_, label)| label.block);
        for (name, label) in missing {
            self.builder.begin_block(label.block, label.first_mention);
            if !self.reported_end {
                self.builder
                    .report(label.first_mention, format!("block `{}` is not defined", clip(name, 40)));
            }
        }
    }
}
