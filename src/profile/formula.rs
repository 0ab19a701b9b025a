//! The notation for a count, such as `2 * size(out) * dim(in0, -1)`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::notation::{Cursor, Parsed};

/// A longer formula is refused, which also bounds how deep it nests.
const MAX_BYTES: usize = 500;

/// A count: numbers, `?` for an unknown part, `+ - * /`, `a | b` for the first that is known, `if(a, b, c)`,
/// `atMost(a)`, `min(a, b)`, `power(a, b)`, `size(v)`, `bytes(v)`, `rank(v)`, `count(v)`, `pointee(v)`,
/// `value(v)`, `unsigned(v)`, `item(v, n)`, `dim(v, n)`, `dims(v, key)`, `attr(key)`, `attr(key, n)`,
/// `axis(key, letter)`, `einsum(key)`, `grid(word)`, `repeats`, `io`, `space`, `range`, `counted` and `stored`.
/// A value `v` is `in0`, `in1`…, `last`, all operands as `in`, `out0`, `out1`…, all results as `out`, or the key
/// of an attribute that is a type.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", extend("format" = "formula"))]
pub(super) enum Formula {
    Number(f64),
    Unknown,
    Binary(Operator, Box<[Formula; 2]>),
    If(Box<[Formula; 3]>),
    AtMost(Box<Formula>),
    Size(Selector),
    Bytes(Selector),
    Rank(Selector),
    Count(Selector),
    Pointee(Selector),
    Value(Selector),
    Unsigned(Selector),
    Item(Selector, Box<Formula>),
    Dim(Selector, Box<Formula>),
    Dims(Selector, String),
    Attribute(String, Option<Box<Formula>>),
    Axis(String, String),
    Einsum(String),
    Grid(String),
    Repeats,
    Io,
    Space,
    Range,
    Counted,
    Stored,
}

/// An operation on two counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operator {
    FirstKnown,
    Add,
    Subtract,
    Multiply,
    Divide,
    Minimum,
    Power,
}

/// The values that a term measures.
#[derive(Debug, PartialEq)]
pub(super) enum Selector {
    Operand(usize),
    LastOperand,
    Operands,
    Result(usize),
    Results,
    /// No value, but the type that an attribute names.
    Attribute(String),
}

impl TryFrom<String> for Formula {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.len() > MAX_BYTES {
            return Err(format!("a formula has at most {MAX_BYTES} characters"));
        }
        Cursor::whole(&text, "_.", parse_formula)
    }
}

/// The infix operators by precedence, lowest first.
const PRECEDENCE_LEVELS: [&[(char, Operator)]; 3] = [
    &[('|', Operator::FirstKnown)],
    &[('+', Operator::Add), ('-', Operator::Subtract)],
    &[('*', Operator::Multiply), ('/', Operator::Divide)],
];

const EXPECTED_TERM: &str = "a number, io, space, range, counted, stored, repeats, or one of if, atMost, min, power, \
    size, bytes, rank, count, pointee, value, unsigned, item, dim, dims, attr, axis, einsum and grid with its arguments,";

fn parse_formula(cursor: &mut Cursor<'_>) -> Parsed<Formula> {
    parse_level(cursor, 0)
}

fn parse_level(cursor: &mut Cursor<'_>, level: usize) -> Parsed<Formula> {
    let Some(operators) = PRECEDENCE_LEVELS.get(level) else { return parse_term(cursor) };
    let mut left = parse_level(cursor, level + 1)?;
    while let Some(&(_, operator)) = operators.iter().find(|&&(sign, _)| cursor.eat(sign)) {
        left = Formula::Binary(operator, Box::new([left, parse_level(cursor, level + 1)?]));
    }
    Ok(left)
}

fn parse_term(cursor: &mut Cursor<'_>) -> Parsed<Formula> {
    if cursor.eat('?') {
        return Ok(Formula::Unknown);
    }
    let is_negative = cursor.eat('-');
    let word = if !is_negative && cursor.eat('(') { "" } else { cursor.word()? };
    if let Some(number) = word.parse::<f64>().ok().filter(|number| number.is_finite()) {
        return Ok(Formula::Number(if is_negative { -number } else { number }));
    }
    let formula = match word {
        _ if is_negative => return Err("a number"),
        "" => parse_formula(cursor)?,
        "io" => return Ok(Formula::Io),
        "repeats" => return Ok(Formula::Repeats),
        "space" => return Ok(Formula::Space),
        "range" => return Ok(Formula::Range),
        "counted" => return Ok(Formula::Counted),
        "stored" => return Ok(Formula::Stored),
        _ if cursor.eat('(') => parse_call(word, cursor)?,
        _ => return Err(EXPECTED_TERM),
    };
    if cursor.eat(')') { Ok(formula) } else { Err("`)`") }
}

/// Parses the arguments of the function `name`, up to the closing bracket.
fn parse_call(name: &str, cursor: &mut Cursor<'_>) -> Parsed<Formula> {
    let parse_next =
        |cursor: &mut Cursor<'_>| if cursor.eat(',') { parse_formula(cursor) } else { Err("`,`") };
    match name {
        "atMost" => return Ok(Formula::AtMost(Box::new(parse_formula(cursor)?))),
        "if" => {
            return Ok(Formula::If(Box::new([
                parse_formula(cursor)?,
                parse_next(cursor)?,
                parse_next(cursor)?,
            ])));
        }
        "min" | "power" => {
            let operator = if name == "min" { Operator::Minimum } else { Operator::Power };
            return Ok(Formula::Binary(operator, Box::new([parse_formula(cursor)?, parse_next(cursor)?])));
        }
        _ => {}
    }
    let first = cursor.word()?;
    let selector = parse_selector(first);
    Ok(match (name, cursor.eat(',')) {
        ("size", false) => Formula::Size(selector),
        ("bytes", false) => Formula::Bytes(selector),
        ("rank", false) => Formula::Rank(selector),
        ("count", false) => Formula::Count(selector),
        ("pointee", false) => Formula::Pointee(selector),
        ("value", false) => Formula::Value(selector),
        ("unsigned", false) => Formula::Unsigned(selector),
        ("item", true) => Formula::Item(selector, parse_formula(cursor)?.into()),
        ("dim", true) => Formula::Dim(selector, parse_formula(cursor)?.into()),
        ("dims", true) => Formula::Dims(selector, cursor.word()?.into()),
        ("attr", false) => Formula::Attribute(first.into(), None),
        ("attr", true) => Formula::Attribute(first.into(), Some(parse_formula(cursor)?.into())),
        ("axis", true) => Formula::Axis(first.into(), cursor.word()?.into()),
        ("einsum", false) => Formula::Einsum(first.into()),
        ("grid", false) => Formula::Grid(first.into()),
        _ => return Err(EXPECTED_TERM),
    })
}

fn parse_selector(word: &str) -> Selector {
    let parse_index = |prefix: &str| word.strip_prefix(prefix)?.parse().ok();
    match (word, parse_index("in"), parse_index("out")) {
        ("in", ..) => Selector::Operands,
        ("out", ..) => Selector::Results,
        ("last", ..) => Selector::LastOperand,
        (_, Some(index), _) => Selector::Operand(index),
        (_, _, Some(index)) => Selector::Result(index),
        (key, ..) => Selector::Attribute(key.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Formula, String> {
        Formula::try_from(text.to_owned())
    }

    #[test]
    fn operators_have_precedence_and_associate_to_the_left() {
        for (text, bracketed) in [
            ("1 + 2 * 3", "1 + (2 * 3)"),
            ("1 - 2 - 3", "(1 - 2) - 3"),
            ("8 / 4 * 2", "(8 / 4) * 2"),
            ("io | 1 + ?", "io | (1 + ?)"),
        ] {
            assert_eq!(parse(text).unwrap(), parse(bracketed).unwrap(), "{text}");
        }
        assert_ne!(parse("1 + 2 * 3"), parse("(1 + 2) * 3"));
    }

    #[test]
    fn a_word_that_names_no_operand_or_result_is_an_attribute_key() {
        assert_eq!(parse_selector("in12"), Selector::Operand(12));
        assert_eq!(parse_selector("out0"), Selector::Result(0));
        assert_eq!(parse_selector("index_type"), Selector::Attribute("index_type".into()));
    }

    #[test]
    fn errors_give_the_column_and_what_was_expected() {
        for (text, expected) in [
            ("if(1, 2)", "expected `,` at character 8"),
            ("size(out", "expected `)` at character 9"),
            ("-io", "expected a number at character 4"),
            ("1 2", "expected the end at character 3"),
        ] {
            let message = parse(text).unwrap_err();
            assert!(message.starts_with(expected), "{text}: {message}");
        }
        assert!(parse(&"(".repeat(MAX_BYTES + 1)).unwrap_err().contains("at most 500"));
    }
}
