//! One figure as a warmth from 0 to 1.

use crate::profile::Amount;

/// Figures that differ by more than this factor get a logarithmic scale, and it spans at most the second.
const WIDE: f64 = 30.0;
const WIDEST: f64 = 2e3;

/// The range of figures that the colours stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// The least and the greatest figure, or their logarithms.
    ends: [f64; 2],
    /// Equal steps of colour are equal factors.
    pub is_logarithmic: bool,
    /// The coolest colour stands for lesser figures too.
    pub is_cut: bool,
}

impl Scale {
    /// The scale that fits some figures. Zero is never warm, so it does not count.
    pub fn fitting(amounts: impl Iterator<Item = Amount>) -> Self {
        let values = amounts.map(|amount| amount.value).filter(|&value| value != 0.0);
        let [least, most] = values
            .map(|value| [value; 2])
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
            .unwrap_or([0.0, 1.0]);
        match least > 0.0 && most > WIDE * least {
            true => Self {
                ends: [least.max(most / WIDEST), most].map(f64::ln),
                is_logarithmic: true,
                is_cut: least < most / WIDEST,
            },
            false => Self { ends: [least.min(0.0), most.max(0.0)], is_logarithmic: false, is_cut: false },
        }
    }

    /// Where a figure lies, from 0 to 1; `None` for zero and for what is unknown.
    pub fn warmth(&self, amount: Amount) -> Option<f32> {
        let ([least, most], value) =
            (self.ends, if self.is_logarithmic { amount.value.ln() } else { amount.value });
        (amount.value != 0.0).then(|| ((value - least) / (most - least)).clamp(0.0, 1.0) as f32)
    }

    /// The figure that has a warmth.
    pub fn value_at(&self, warmth: f64) -> f64 {
        let value = self.ends[0] + (self.ends[1] - self.ends[0]) * warmth;
        if self.is_logarithmic { value.exp() } else { value }
    }
}
