//! A count that may be known only in part.

use std::fmt;
use std::ops::{Add, Mul};

/// A number, and in which direction the truth may lie. What is unknown is "at least zero", never zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amount {
    /// The number.
    pub value: f64,
    /// A trip count, a dimension or an op's cost is not known.
    pub may_be_more: bool,
    /// It counts branches that may not be taken.
    pub may_be_less: bool,
}

impl Amount {
    /// Nothing is known.
    pub const UNKNOWN: Self = Self::at_least(0.0);
    /// A dimension or a trip count that is not known, and is taken not to be zero.
    pub const SOME: Self = Self::at_least(1.0);
    /// Exactly nothing.
    pub const ZERO: Self = Self::exactly(0.0);
    /// Exactly one.
    pub const ONE: Self = Self::exactly(1.0);

    /// A number that is certain.
    pub const fn exactly(value: f64) -> Self {
        Self { value, may_be_more: false, may_be_less: false }
    }

    /// A lower bound.
    pub const fn at_least(value: f64) -> Self {
        Self { value, may_be_more: true, may_be_less: false }
    }

    /// The number, if it is certain.
    pub fn exact(self) -> Option<f64> {
        (!self.may_be_more && !self.may_be_less).then_some(self.value)
    }

    /// Whether not even a bound is known.
    pub fn is_unknown(self) -> bool {
        self.value == 0.0 && self.may_be_more
    }

    /// Whether the number is not zero, if its bounds tell.
    pub fn is_nonzero(self) -> Option<bool> {
        if self.may_be_less || self.is_unknown() { None } else { Some(self.value != 0.0) }
    }

    /// This, or `other` if this is unknown.
    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        if self.is_unknown() { other() } else { self }
    }

    /// The greater of two, which is only as certain as both are.
    pub fn max(self, other: Self) -> Self {
        self.joined(other, self.value.max(other.value))
    }

    /// A result that has the doubts of both sides. One that is too large to hold becomes a lower bound.
    fn joined(self, other: Self, value: f64) -> Self {
        const LARGEST: f64 = 1e300;
        Self {
            value: value.min(LARGEST),
            may_be_more: self.may_be_more || other.may_be_more || value > LARGEST,
            may_be_less: self.may_be_less || other.may_be_less,
        }
    }

    /// The same as an upper bound, for work that may be skipped.
    pub fn at_most(self) -> Self {
        Self { may_be_less: self.value > 0.0, ..self }
    }

    /// The quotient, with the doubt of each side turned the way it bears on it.
    pub fn per(self, divisor: Self) -> Option<Self> {
        (divisor.value > 0.0).then(|| Self {
            value: self.value / divisor.value,
            may_be_more: self.may_be_more || divisor.may_be_less,
            may_be_less: self.value > 0.0 && (self.may_be_less || divisor.may_be_more),
        })
    }

    /// The number with a unit, such as `≥1.25 MFLOP`.
    pub fn with_unit(self, unit: &str) -> String {
        let text = self.to_string();
        let number = text.trim_end_matches(char::is_alphabetic);
        if self.is_unknown() { "unknown".into() } else { format!("{number} {}{unit}", &text[number.len()..]) }
    }
}

impl From<Option<f64>> for Amount {
    fn from(value: Option<f64>) -> Self {
        value.map_or(Self::UNKNOWN, Self::exactly)
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.joined(other, self.value + other.value)
    }
}

impl Mul for Amount {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        if self == Self::ZERO || other == Self::ZERO {
            return Self::ZERO;
        }
        self.joined(other, self.value * other.value)
    }
}

impl std::iter::Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

impl std::iter::Product for Amount {
    fn product<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ONE, Mul::mul)
    }
}

/// Three digits and a metric prefix, after `≥`, `≤` or `≈` if it is not certain; `?` if it is unknown.
impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = match (self.may_be_more, self.may_be_less) {
            _ if self.is_unknown() => return f.pad("?"),
            (true, true) => "≈",
            (true, false) => "≥",
            (false, true) => "≤",
            (false, false) => "",
        };
        // Rounding comes first, so that 999,999 is 1M and not 1000k.
        let rounded: f64 = format!("{:.2e}", self.value).parse().unwrap_or(self.value);
        let thousands = (rounded.abs().max(1.0).log10() / 3.0) as usize;
        match ["", "k", "M", "G", "T", "P", "E"].get(thousands) {
            Some(prefix) if rounded == 0.0 || rounded.abs() >= 0.01 => {
                f.pad(&format!("{sign}{}{prefix}", (rounded / 1000f64.powi(thousands as i32)) as f32))
            }
            _ => f.pad(&format!("{sign}{rounded:e}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every kind of amount with the value `value`, each with true values that it allows.
    fn list_bounds(value: f64) -> [(Amount, [f64; 2]); 3] {
        [
            (Amount::exactly(value), [value; 2]),
            (Amount::at_least(value), [value, value + 5.0]),
            (Amount::exactly(value).at_most(), [value / 2.0, value]),
        ]
    }

    fn allows(amount: Amount, truth: f64) -> bool {
        (truth <= amount.value || amount.may_be_more) && (truth >= amount.value || amount.may_be_less)
    }

    #[test]
    fn results_allow_every_value_that_their_operands_allow() {
        let cases: Vec<_> = [0.0, 1.0, 6.0].into_iter().flat_map(list_bounds).collect();
        for &(left, left_truths) in &cases {
            for &(right, right_truths) in &cases {
                for (a, b) in left_truths.into_iter().flat_map(|a| right_truths.map(|b| (a, b))) {
                    assert!(allows(left + right, a + b), "{left} + {right}");
                    assert!(allows(left * right, a * b), "{left} * {right}");
                    assert!(allows(left.max(right), a.max(b)), "max({left}, {right})");
                    assert!(
                        left.per(right).is_none_or(|quotient| allows(quotient, a / b)),
                        "{left} / {right}"
                    );
                }
            }
        }
    }

    #[test]
    fn zero_times_an_unknown_is_exactly_zero() {
        assert_eq!(Amount::ZERO * Amount::UNKNOWN, Amount::ZERO);
        assert_eq!(Amount::ONE * Amount::UNKNOWN, Amount::UNKNOWN);
    }

    #[test]
    fn overflow_gives_a_lower_bound() {
        assert_eq!(Amount::exactly(1e200) * Amount::exactly(1e200), Amount::at_least(1e300));
    }

    #[test]
    fn display_rounds_to_three_digits() {
        assert_eq!(Amount::exactly(999_999.0).to_string(), "1M");
        assert_eq!(Amount::at_least(1254.0).with_unit("B"), "≥1.25 kB");
        assert_eq!((Amount::SOME + Amount::ONE.at_most()).to_string(), "≈2");
        assert_eq!(Amount::UNKNOWN.with_unit("B"), "unknown");
    }
}
