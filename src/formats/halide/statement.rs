//! What one line says, before any of it becomes ops.

use smallvec::SmallVec;

use super::bounds::LoopForm;
use super::expression::{Parser, name};

const LOOPS: &[&str] =
    &["for", "parallel", "vectorized", "unrolled", "extern", "gpu_block", "gpu_thread", "gpu_lane"];

/// A statement, but for the terms of its expressions.
#[derive(Default)]
pub(super) struct Statement<'t> {
    pub mnemonic: &'t str,
    /// The subtitle.
    pub display: &'t str,
    pub attributes: SmallVec<(&'static str, &'t str), 4>,
    /// The buffer that it acts on, which is its first operand.
    pub buffer: Option<&'t str>,
    /// The name of its result.
    pub result: Option<&'t str>,
    /// The element type of the buffer that it makes.
    pub element: &'t str,
    /// The name that it defines for its body.
    pub argument: Option<&'t str>,
    /// Its expressions are work to be shown and costed, rather than bounds and checks.
    pub computes: bool,
    /// It ends in a brace.
    pub opens: bool,
}

impl<'t> Parser<'_, 't> {
    /// Reads a whole line.
    pub fn statement(&mut self, loop_form: LoopForm) -> Option<Statement<'t>> {
        let start = self.at;
        let word = name(&mut self.at);
        let after_word = self.at;
        let is_spaced = !self.at.gap().is_empty();
        let mut statement = Statement { mnemonic: word, ..Statement::default() };
        match word {
            "let" => self.binding(&mut statement)?,
            "assert" | "if" | "predicate" => {
                self.expect(b'(')?;
                statement.display = self.attribute("condition", &mut statement)?;
                if self.at.eat(b',') {
                    self.attribute("message", &mut statement)?;
                }
                self.expect(b')')?;
                statement.result = (word == "predicate").then_some("");
            }
            _ if LOOPS.contains(&word) && (is_spaced || self.at.peek() == b'<') => {
                self.bounds(&mut statement, loop_form)?
            }
            "produce" | "consume" | "hoisted_storage" if is_spaced => {
                statement.attributes.push(("func", name(&mut self.at)));
            }
            "allocate" if is_spaced => self.allocation(&mut statement)?,
            "realize" | "prefetch" if is_spaced => self.region(&mut statement)?,
            "free" if is_spaced => statement.buffer = Some(name(&mut self.at)),
            "acquire" if is_spaced => _ = self.expect(b'(').and_then(|()| self.list(b')'))?,
            "atomic" if is_spaced && self.at.peek() == b'(' => _ = self.at.item(),
            "atomic" | "fork" if is_spaced => {}
            "custom_new" | "custom_delete" if self.at.eat(b'{') => {
                while !self.at.eat(b'}') {
                    self.expression()?;
                    self.at.eat(b';');
                }
            }
            _ => {
                self.at = start;
                self.effect(&mut statement)?;
            }
        }
        if statement.display.is_empty() {
            let rest = self.at.since(after_word);
            statement.display =
                rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(rest);
        }
        statement.opens = self.at.eat(b'{');
        self.at.is_done().then_some(statement)
    }

    fn attribute(&mut self, key: &'static str, statement: &mut Statement<'t>) -> Option<&'t str> {
        let text = self.expression()?;
        statement.attributes.push((key, text));
        Some(text)
    }

    fn binding(&mut self, statement: &mut Statement<'t>) -> Option<()> {
        let variable = name(&mut self.at);
        self.expect(b'=')?;
        self.attribute("value", statement)?;
        statement.computes = true;
        if self.at.is_done() {
            statement.result = Some(variable);
            return Some(());
        }
        statement.mnemonic = "evaluate";
        statement.attributes.clear();
        self.let_body(variable)
    }

    fn bounds(&mut self, statement: &mut Statement<'t>, loop_form: LoopForm) -> Option<()> {
        if self.at.peek() == b'<' {
            statement.attributes.push(("device", self.at.item().trim_matches(['<', '>'])));
        }
        self.expect(b'(')?;
        let start = self.at;
        statement.argument = Some(name(&mut self.at));
        for key in ["min", loop_form.get_key()] {
            self.expect(b',')?;
            self.attribute(key, statement)?;
        }
        statement.display = self.at.since(start);
        self.expect(b')')
    }

    fn allocation(&mut self, statement: &mut Statement<'t>) -> Option<()> {
        statement.result = Some(name(&mut self.at));
        self.expect(b'[')?;
        statement.element = if self.at.peek() == b'(' { self.at.item() } else { self.at.word() };
        if self.at.eat(b'*') {
            self.attribute("size", statement)?;
        }
        self.expect(b']')?;
        self.placement(statement)
    }

    /// Reads `f([min, extent], …)`, with the loops that a `prefetch` names before the brackets.
    fn region(&mut self, statement: &mut Statement<'t>) -> Option<()> {
        let func = name(&mut self.at);
        if statement.mnemonic == "realize" {
            statement.argument = Some(func);
        } else {
            statement.buffer = Some(func);
        }
        while self.at.eat(b',') {
            name(&mut self.at);
        }
        self.expect(b'(')?;
        while self.at.eat(b'[') {
            self.list(b']')?;
            self.at.eat(b',');
        }
        self.expect(b')')?;
        self.placement(statement)
    }

    fn placement(&mut self, statement: &mut Statement<'t>) -> Option<()> {
        if self.at.eat_word("in") {
            statement.attributes.push(("memory", self.at.word()));
        }
        if self.at.eat_word("if") {
            self.attribute("condition", statement)?;
        }
        Some(())
    }

    /// Reads a store, its early form `f(x, y) = …`, or an expression that is evaluated for its effect.
    fn effect(&mut self, statement: &mut Statement<'t>) -> Option<()> {
        let start = self.at;
        let mut ahead = start;
        let target = name(&mut ahead);
        let bracket = ahead.peek();
        let is_store = !target.is_empty()
            && (bracket == b'['
                || bracket == b'(' && !ahead.item().is_empty() && ahead.rest().starts_with("= "));
        statement.computes = true;
        if !is_store {
            statement.mnemonic = "evaluate";
            statement.display = self.attribute("value", statement)?;
            return Some(());
        }
        statement.mnemonic = if bracket == b'[' { "store" } else { "provide" };
        statement.buffer = Some(name(&mut self.at));
        statement.display = target;
        let index = self.at;
        self.at.advance(1);
        if bracket == b'[' {
            self.index()?
        } else {
            _ = self.list(b')')?
        }
        statement.attributes.push(("index", self.at.since(index)));
        self.expect(b'=')?;
        if self.at.eat(b'{') {
            self.list(b'}').map(drop)
        } else {
            self.attribute("value", statement).map(drop)
        }
    }
}
