//! Which `%` names an op defines and which it uses, and what each use refers to.
//!
//! A name cannot be defined again while it is visible. So in the header before a region, a name
//! that is visible is an operand, and one that is not is an argument of the region, unless it turns
//! out to be a use of something that is defined further down.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Lexer, Token};
use super::lookahead::Cursor;
use super::parser::Parser;
use super::types::skip_type;
use crate::formats::names::Names;
use crate::formats::token::TokenKind::{self, Punctuation};
use crate::ir::{self, Block, Builder, Op, Span, Value, clip};

/// Stand-ins for values that are not defined yet count down from here.
const FIRST_STAND_IN: u32 = u32::MAX - 1;

/// One `%name` in an op's text, after its results.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub name: Span,
    /// The kinds of the tokens on each side.
    pub before: TokenKind,
    pub after: TokenKind,
    /// The innermost bracket around it.
    pub bracket: Option<u8>,
    /// It follows `as`, or is in a list that follows `@name` or `=`: the places of parameters.
    pub in_signature: bool,
    /// It follows `as`, comes before `in` or a location, or is in a list that comes before `in` or `=`.
    pub is_bound: bool,
    /// It stands where a result's type would.
    pub is_tied: bool,
    pub role: Role,
}

#[derive(Clone, Copy)]
pub(super) enum Role {
    Operand(Value),
    /// Nothing of this name is visible.
    Unseen,
    /// It defines a region's argument.
    Argument,
    /// It repeats the name of an argument, or of the operand that a result is tied to.
    Other,
}

impl Mention {
    fn is_typed_parameter(&self) -> bool {
        self.after == Punctuation(b':') && (self.in_signature || self.is_listed())
    }

    /// Whether it is an item of a list in brackets, rather than what an item is bound to.
    fn is_listed(&self) -> bool {
        self.bracket.is_some() && self.before != Punctuation(b'=')
    }

    pub fn is_unseen(&self) -> bool {
        matches!(self.role, Role::Unseen)
    }

    /// Whether it defines an argument, given that a region follows.
    fn defines(&self) -> bool {
        match self.role {
            Role::Unseen => {
                self.is_bound || self.is_typed_parameter() || self.after == Punctuation(b'=') && !self.is_tied
            }
            // A region that is isolated from above may reuse a visible name for a parameter.
            Role::Operand(_) => {
                self.in_signature && self.is_typed_parameter() && self.before != Punctuation(b'=')
            }
            Role::Argument | Role::Other => false,
        }
    }
}

#[derive(Clone, Copy)]
struct Binding {
    first: Value,
    count: u32,
}

/// A use of a name that was not visible.
struct ForwardUse {
    name: Span,
    /// What to make of it if nothing ever defines the name.
    fallback: Fallback,
    value: Option<Value>,
}

#[derive(Clone, Copy)]
enum Fallback {
    Undefined,
    /// It is no operand. See [`Leniency`].
    Dropped,
    /// It is an argument of the block. Outside a list that is less likely, and the body must use it.
    Argument {
        block: Block,
        body: Span,
        needs_use: bool,
    },
}

/// The state of a region's surroundings, to go back to when it closes.
#[derive(Clone, Copy, Default)]
pub(super) struct Level {
    names: usize,
    unresolved: usize,
}

pub(super) struct Scope<'t> {
    names: Names<'t, Binding, 1>,
    level: Level,
    forward_uses: Vec<ForwardUse>,
    /// Positions in `forward_uses`.
    unresolved: Vec<u32>,
}

impl<'t> Scope<'t> {
    pub fn new() -> Self {
        Self {
            names: Names::new(*b"%"),
            level: Level::default(),
            forward_uses: Vec::new(),
            unresolved: Vec::new(),
        }
    }

    /// The value that `%name` or `%name#1` stands for here.
    #[inline]
    pub fn lookup(&self, mention: &str) -> Option<Value> {
        let (name, member) = match mention.bytes().position(|byte| byte == b'#') {
            Some(hash) => (&mention[..hash], mention[hash + 1..].parse().ok()?),
            None => (mention, 0),
        };
        let binding = self.names.get(name).filter(|binding| member < binding.count)?;
        Some(Value::from_u32(binding.first.as_u32() + member))
    }

    pub fn enter(&mut self) -> Level {
        let inner = Level { names: self.names.mark(), unresolved: self.unresolved.len() };
        std::mem::replace(&mut self.level, inner)
    }

    /// Resolves the forward uses that the closing region can, and leaves the rest to its parent.
    pub fn leave(&mut self, outer: Level, text: &str) {
        let mut kept = self.level.unresolved;
        for position in self.level.unresolved..self.unresolved.len() {
            let index = self.unresolved[position];
            match self.lookup(&text[self.forward_uses[index as usize].name.range()]) {
                Some(value) => self.forward_uses[index as usize].value = Some(value),
                None => {
                    self.unresolved[kept] = index;
                    kept += 1;
                }
            }
        }
        self.unresolved.truncate(kept);
        self.names.undo(self.level.names);
        self.level = outer;
    }

    /// Settles the names that nothing in the chunk defined. In a file that is cut short they may
    /// well be defined in the part that is missing, and are not reported.
    pub fn end_chunk(&mut self, text: &str, builder: &mut Builder, is_cut_short: bool) {
        self.leave(Level::default(), text);
        self.unresolved.sort_by_key(|&index| self.forward_uses[index as usize].name.start);
        let mut offsets = FxHashMap::<&str, Vec<u32>>::default();
        for &index in &self.unresolved {
            let name = self.forward_uses[index as usize].name;
            offsets.entry(&text[name.range()]).or_default().push(name.start);
        }
        let is_used_in = |name: &str, body: Span| {
            let before = |limit| offsets[name].partition_point(|&offset| offset < limit);
            before(body.start) < before(body.end)
        };
        let mut settled = FxHashMap::<&str, (Value, u32)>::default();
        for index in self.unresolved.drain(..) {
            let forward = &mut self.forward_uses[index as usize];
            let name = &text[forward.name.range()];
            let known =
                settled.get(name).filter(|(_, end)| forward.name.start < *end).map(|&(value, _)| value);
            match (forward.fallback, known) {
                (Fallback::Dropped, _) => {}
                (_, Some(value)) => forward.value = Some(value),
                (Fallback::Argument { block, body, needs_use }, None)
                    if !needs_use || is_used_in(name, body) =>
                {
                    settled.insert(name, (builder.add_argument(block, forward.name, None), body.end));
                }
                (_, None) => {
                    let value = builder.add_undefined(forward.name);
                    forward.value = Some(value);
                    settled.insert(name, (value, u32::MAX));
                    if !is_cut_short {
                        builder.report(forward.name, format!("value `{}` is not defined", clip(name, 40)));
                    }
                }
            }
        }
    }

    /// Replaces every stand-in, once all chunks have ended.
    pub fn patch_forward_uses(&self, builder: &mut Builder) {
        if !self.forward_uses.is_empty() {
            builder.patch_operands(|value| {
                match self.forward_uses.get((FIRST_STAND_IN - value.as_u32()) as usize) {
                    Some(forward) => forward.value,
                    None => Some(value),
                }
            });
        }
    }

    fn stand_in(&mut self, name: Span, fallback: Fallback) -> Value {
        let index = self.forward_uses.len() as u32;
        self.forward_uses.push(ForwardUse { name, fallback, value: None });
        self.unresolved.push(index);
        Value::from_u32(FIRST_STAND_IN - index)
    }
}

/// Which of an op's names may stay undefined without a diagnostic.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leniency {
    None,
    /// Those in brackets: a declaration names its parameters, and has no body to define them in.
    Parameters,
    /// The op has its diagnostic already.
    All,
}

/// The block whose arguments an op's header may name without marking them.
#[derive(Clone, Copy)]
pub(super) struct Doubt {
    pub block: Block,
    /// The offset of the region's `{`.
    pub region_start: u32,
}

impl<'t> Parser<'t> {
    /// Makes `count` values from `first` on visible under a name.
    pub fn define(&mut self, name: Span, first: Value, count: u32) {
        let text = self.slice(name);
        if self.scope.names.define(text, Binding { first, count }, self.scope.level.names) {
            self.builder.report(name, format!("value `{}` is defined twice", clip(text, 40)));
        }
    }

    /// Adds an argument to a block, with the `: type {attributes} loc(…)` that may follow its name.
    pub fn define_argument(&mut self, block: Block, name: Span) {
        let mut at = Cursor::new(Lexer::at(self.text, name.end));
        let ty = if at.eat(b':') { skip_type(&mut at) } else { None };
        if at.token.is(b'{') {
            at.skip_plain_group();
        }
        let location = if at.is_location() { self.location(&mut at) } else { None };
        let loc = location.map(|(location, _)| self.builder.add_location(location));
        let value = self.builder.add_argument(block, name, loc);
        self.builder.set_type(value, ty.unwrap_or_default());
        self.define(name, value, 1);
    }

    /// Takes the arguments of the region that just opened out of the mentions from `first` on.
    pub fn header_arguments(&mut self, first: usize) -> Vec<Span> {
        let (text, mentions) = (self.text, &mut self.mentions[first..]);
        let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
        for mention in mentions.iter_mut().filter(|mention| mention.defines()) {
            if seen.insert(&text[mention.name.range()]) {
                names.push(mention.name);
                mention.role = Role::Argument;
            }
        }
        // A parameter's name comes again where a result is tied to it, or in another's type.
        for mention in mentions {
            if mention.is_unseen() && seen.contains(&text[mention.name.range()]) {
                mention.role = Role::Other;
            }
        }
        names
    }

    /// The same where a label defines the arguments, and the header only says which operand each is bound to.
    pub fn drop_header_arguments(&mut self, first: usize) {
        let is_bound = |mention: &&mut Mention| mention.is_unseen() && mention.after == Punctuation(b'=');
        self.mentions[first..].iter_mut().filter(is_bound).for_each(|mention| mention.role = Role::Argument);
    }

    /// Marks the names in the list that `open` began and that was just closed, if it binds them.
    pub fn bind_list(&mut self, open: Token, first: usize) {
        if open.is(b'(') && (self.at.token.is(b'=') || self.at.is_word("in")) {
            let inside = self.mentions[first..].iter_mut().rev();
            let plain = |mention: &&mut Mention| mention.name.start > open.span.start && !mention.is_bound;
            inside.take_while(plain).for_each(|mention| mention.is_bound = true);
        }
    }

    /// Turns the mentions from `first` on into `self.operands`, and forgets them.
    pub fn collect_operands(&mut self, op: Op, first: usize, leniency: Leniency, doubt: Option<Doubt>) {
        self.operands.clear();
        let mentions = &self.mentions[first..];
        let name = |mention: &Mention| &self.text[mention.name.range()];
        // A tied result names an operand for the second time.
        let may_repeat = |mention: &Mention| mention.is_tied || matches!(mention.role, Role::Other);
        let mut first_indices = FxHashMap::default();
        if mentions.iter().any(may_repeat) {
            for (mention, index) in mentions.iter().zip(0..).filter(|(mention, _)| !may_repeat(mention)) {
                first_indices.entry(name(mention)).or_insert(index);
            }
        }
        for mention in mentions {
            if may_repeat(mention)
                && let Some(&index) = first_indices.get(name(mention))
            {
                self.builder.add_mention(op, ir::Mention::Index(index));
                continue;
            }
            self.operands.push(match mention.role {
                Role::Argument => continue,
                Role::Other => {
                    let value = self.scope.lookup(name(mention));
                    self.builder
                        .add_mention(op, value.map_or(ir::Mention::Text(mention.name), ir::Mention::Value));
                    continue;
                }
                Role::Operand(value) => value,
                Role::Unseen => {
                    let fallback = match doubt {
                        Some(Doubt { block, region_start }) if mention.name.start < region_start => {
                            let body = Span { start: region_start, end: self.previous.span.end };
                            Fallback::Argument { block, body, needs_use: !mention.is_listed() }
                        }
                        _ if leniency == Leniency::All => {
                            self.builder.add_mention(op, ir::Mention::Text(mention.name));
                            Fallback::Dropped
                        }
                        _ if leniency == Leniency::Parameters && mention.bracket.is_some() => {
                            Fallback::Dropped
                        }
                        _ => Fallback::Undefined,
                    };
                    self.scope.stand_in(mention.name, fallback)
                }
            });
        }
        self.mentions.truncate(first);
    }
}
