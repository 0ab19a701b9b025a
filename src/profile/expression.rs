//! The notation for a small graph of ops, such as `divf($x, addf{1, exp(negf($x))})`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::notation::{Cursor, Parsed};

/// How deep terms may nest.
const MAX_DEPTH: usize = 64;

/// How a value is computed: `op(a, b)`, `op{a, b}` in either order, `add/sub(…)` for either op,
/// `op?(a, …)` for the op or just `a`, `op[word](…)` for an op with that attribute value or body op,
/// `a | b`, `$x` for the same value each time, `$x=a`, a number, `const`, `weight`, `in`, `in0`,
/// `out`, or `_` for anything.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", extend("format" = "expression"))]
pub(super) struct Expression {
    pub root: Term,
    pub variable_count: usize,
}

pub(super) enum Term {
    Anything,
    /// A constant whose elements all have about this value, or any constant.
    Constant(Option<f64>),
    /// A constant or a block's argument.
    Weight,
    /// An argument of the body that stands for an input: this one, or any.
    Input(Option<u32>),
    /// The argument of the body that stands for the output.
    Output,
    Variable(usize, Box<Term>),
    Either(Vec<Term>),
    Op(OpTerm),
}

pub(super) struct OpTerm {
    pub names: Vec<String>,
    /// If there are any, one must be an attribute's value or an op in the body.
    pub qualifiers: Vec<String>,
    pub is_optional: bool,
    pub commutes: bool,
    /// The op may have more operands than these.
    pub operands: Vec<Term>,
}

impl TryFrom<String> for Expression {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Cursor::whole(&text, "_.-", |at| {
            let mut parser = Parser { at, variables: Vec::new() };
            Ok(Self { root: parser.either(0)?, variable_count: parser.variables.len() })
        })
    }
}

struct Parser<'a, 't> {
    at: &'a mut Cursor<'t>,
    variables: Vec<&'t str>,
}

impl Parser<'_, '_> {
    fn separated<T>(
        &mut self,
        separator: char,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.at.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn words(&mut self) -> Parsed<Vec<String>> {
        self.separated('/', |parser| parser.at.word().map(String::from))
    }

    fn either(&mut self, depth: usize) -> Parsed<Term> {
        let mut choices = self.separated('|', |parser| parser.term(depth + 1))?;
        Ok(if choices.len() == 1 { choices.remove(0) } else { Term::Either(choices) })
    }

    fn term(&mut self, depth: usize) -> Parsed<Term> {
        if depth > MAX_DEPTH {
            return Err("less nesting");
        }
        if self.at.eat('(') {
            let term = self.either(depth)?;
            return self.at.eat(')').then_some(term).ok_or("`)`");
        }
        if self.at.eat('$') {
            let name = self.at.word()?;
            let index = self.variables.iter().position(|&known| known == name).unwrap_or_else(|| {
                self.variables.push(name);
                self.variables.len() - 1
            });
            let term = if self.at.eat('=') { self.term(depth + 1)? } else { Term::Anything };
            return Ok(Term::Variable(index, Box::new(term)));
        }
        let names = self.words()?;
        Ok(match names[0].as_str() {
            _ if names.len() > 1 || self.at.rest.trim_start().starts_with(['(', '{', '[', '?']) => {
                self.op(names, depth)?
            }
            "_" => Term::Anything,
            "const" => Term::Constant(None),
            "weight" => Term::Weight,
            "in" => Term::Input(None),
            "out" => Term::Output,
            word if let Some(Ok(index)) = word.strip_prefix("in").map(str::parse) => Term::Input(Some(index)),
            word if let Ok(number) = word.parse() => Term::Constant(Some(number)),
            _ => return Err("operands in brackets, such as `(_)`, or a `$` before the name"),
        })
    }

    fn op(&mut self, names: Vec<String>, depth: usize) -> Parsed<Term> {
        let mut qualifiers = Vec::new();
        if self.at.eat('[') {
            qualifiers = self.words()?;
            self.at.eat(']').then_some(()).ok_or("`]`")?;
        }
        let is_optional = self.at.eat('?');
        let commutes = self.at.eat('{');
        (commutes || self.at.eat('(')).then_some(()).ok_or("`(` or `{`")?;
        let is_empty = !is_optional && self.at.rest.trim_start().starts_with(')');
        let operands =
            if is_empty { Vec::new() } else { self.separated(',', |parser| parser.either(depth))? };
        match commutes {
            true if operands.len() != 2 => Err("exactly two operands between `{` and `}`"),
            true if !self.at.eat('}') => Err("`}`"),
            false if !self.at.eat(')') => Err("`,` or `)`"),
            _ => Ok(Term::Op(OpTerm { names, qualifiers, is_optional, commutes, operands })),
        }
    }
}
