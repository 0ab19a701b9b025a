//! The kinds of string that a profile holds. Each names its check in the schema's `format`.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::OnceLock;

use fancy_regex::Regex;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{SeqAccessDeserializer, StrDeserializer};
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// One item, or a list that means "any of these".
pub(crate) enum AnyOf<T> {
    Many(Vec<T>),
    One(T),
}

/// An untagged enum would buffer each list and then copy it, and the built-in profiles are mostly such lists.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for AnyOf<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct AnyOfVisitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for AnyOfVisitor<T> {
            type Value = AnyOf<T>;

            fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str("a string or an array of strings")
            }

            fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Self::Value, E> {
                T::deserialize(StrDeserializer::new(text)).map(AnyOf::One)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(items)).map(AnyOf::Many)
            }
        }

        deserializer.deserialize_any(AnyOfVisitor(PhantomData))
    }
}

impl<T> AnyOf<T> {
    pub fn iter(&self) -> std::slice::Iter<'_, T> {
        match self {
            Self::Many(items) => items.iter(),
            Self::One(item) => std::slice::from_ref(item).iter(),
        }
    }
}

impl<T: JsonSchema> JsonSchema for AnyOf<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("AnyOf{}", T::schema_name()).into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let item = generator.subschema_for::<T>();
        json_schema!({ "anyOf": [item, { "type": "array", "items": item, "minItems": 1 }] })
    }
}

/// Whether a condition that may be absent is absent or holds for one of its items.
pub(super) fn absent_or_any<T>(condition: &Option<AnyOf<T>>, holds: impl FnMut(&T) -> bool) -> bool {
    condition.as_ref().is_none_or(|items| items.iter().any(holds))
}

/// A string that is not blank.
#[derive(Deserialize, JsonSchema)]
#[schemars(inline, extend("format" = "text", "minLength" = 1))]
pub(crate) struct Text(pub String);

/// The name of an entry in `categories`, of this profile or of one below it.
#[derive(Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(with = "String", extend("format" = "category"))]
pub(super) struct Category(pub String);

impl From<String> for Category {
    fn from(name: String) -> Self {
        Self(name)
    }
}

/// A colour: `#rrggbb` or `#rgb`. Digits for alpha are ignored.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", extend("format" = "color", "pattern" = "^#[0-9a-fA-F]{3,8}$"))]
pub(super) struct Color(pub [u8; 3]);

impl TryFrom<String> for Color {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let digit = |c: char| c.to_digit(16).map(|digit| digit as u8);
        let digits: Option<Vec<u8>> = text.strip_prefix('#').and_then(|hex| hex.chars().map(digit).collect());
        match digits {
            Some(digits) if (3..6).contains(&digits.len()) => {
                Ok(Self(std::array::from_fn(|i| digits[i] * 17)))
            }
            Some(digits) if (6..=8).contains(&digits.len()) => {
                Ok(Self(std::array::from_fn(|i| digits[2 * i] * 16 + digits[2 * i + 1])))
            }
            _ => Err(format!("{text:?} is not a colour; write `#` and six hex digits, such as \"#3b9c8f\"")),
        }
    }
}

/// A regular expression. Look-around and back-references are allowed.
#[derive(Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(rename = "Regex", with = "String", extend("format" = "regex"))]
pub(crate) struct LazyRegex {
    source: String,
    /// Compiling takes longer than loading all the built-in profiles, so it waits for the first use.
    anywhere: OnceLock<Option<Regex>>,
    whole: OnceLock<Option<Regex>>,
    by_line: OnceLock<Option<Regex>>,
}

impl From<String> for LazyRegex {
    fn from(source: String) -> Self {
        Self { source, anywhere: OnceLock::new(), whole: OnceLock::new(), by_line: OnceLock::new() }
    }
}

impl LazyRegex {
    /// Whether it matches all of `text`. One that backtracks without end does not.
    pub fn matches_whole(&self, text: &str) -> bool {
        let regex = self.whole.get_or_init(|| Regex::new(&format!("^(?:{})$", self.source)).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(text).unwrap_or(false))
    }

    /// Whether it matches somewhere in `text`, with `^` and `$` matching at each line.
    pub fn matches_in_lines(&self, text: &str) -> bool {
        let regex = self.by_line.get_or_init(|| Regex::new(&format!("(?m){}", self.source)).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(text).unwrap_or(false))
    }

    /// What the first group holds in the first match.
    pub fn first_group<'t>(&self, text: &'t str) -> Option<&'t str> {
        Some(self.compiled()?.captures(text).ok()??.get(1)?.as_str())
    }

    fn compiled(&self) -> Option<&Regex> {
        self.anywhere.get_or_init(|| Regex::new(&self.source).ok()).as_ref()
    }

    /// `text` with every match replaced, if there is any. `$1` in `replacement` is the first group.
    pub fn replace_all(&self, text: &str, replacement: &str) -> Option<String> {
        match self.compiled()?.try_replacen(text, 0, replacement).ok()? {
            Cow::Borrowed(_) => None,
            Cow::Owned(replaced) => Some(replaced),
        }
    }
}

/// Whether `name` is `fragment`, or ends in a dot and `fragment`: `exp` finds `math.exp`.
pub(super) fn has_fragment(name: &str, fragment: &str) -> bool {
    // The cheap test comes first: it nearly always fails.
    let Some(front) = name.len().checked_sub(fragment.len()) else { return false };
    (front == 0 || name.as_bytes()[front - 1] == b'.') && name.ends_with(fragment)
}

/// Whether [`has_fragment`] holds for one of several.
pub(super) fn has_any_fragment(name: &str, fragments: &[String]) -> bool {
    fragments.iter().any(|fragment| has_fragment(name, fragment))
}
