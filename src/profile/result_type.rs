//! The notation for the type of a result.

use schemars::JsonSchema;
use serde::Deserialize;

use super::suggestions::unknown;

/// A type such as `index`, or one of: `$printed`, the type that the text gives; `$bool`, that type
/// with `i1` elements; `$element`, its element type; `$pointee`, that type with each pointer
/// replaced by what it points to; `$firstOperand`; `$lastOperand`, for several
/// results the last operands; `$unknown`.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", extend("format" = "result-type"))]
pub(super) enum ResultType {
    Printed,
    Bool,
    Element,
    Pointee,
    FirstOperand,
    LastOperand,
    Unknown,
    Literal(String),
}

const KEYWORDS: [(&str, ResultType); 7] = [
    ("$printed", ResultType::Printed),
    ("$bool", ResultType::Bool),
    ("$element", ResultType::Element),
    ("$pointee", ResultType::Pointee),
    ("$firstOperand", ResultType::FirstOperand),
    ("$lastOperand", ResultType::LastOperand),
    ("$unknown", ResultType::Unknown),
];

impl TryFrom<String> for ResultType {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match KEYWORDS.into_iter().find(|(keyword, _)| *keyword == text) {
            Some((_, ty)) => Ok(ty),
            None if text.starts_with('$') => {
                Err(unknown("keyword", &text, &KEYWORDS.map(|(keyword, _)| keyword)))
            }
            None => Ok(Self::Literal(text)),
        }
    }
}
