//! An amount of arithmetic and of memory traffic.

use std::ops::{Add, Mul};

use crate::profile::{Amount, Charge};

/// Some work.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// Arithmetic operations, on integers too.
    pub flops: Amount,
    /// Bytes read and written.
    pub bytes: Amount,
}

impl Cost {
    /// Nothing is known.
    pub const UNKNOWN: Self = Self { flops: Amount::UNKNOWN, bytes: Amount::UNKNOWN };

    /// Operations for each byte; `None` if no byte is known to move.
    pub fn intensity(self) -> Option<Amount> {
        self.flops.per(self.bytes)
    }

    /// One run of an op, given one pass through each of its regions and one run of its callee.
    pub(super) fn of_run(charge: &Charge, passes: impl Iterator<Item = Self>, callee: Self) -> Self {
        let regions = passes.enumerate().map(|(index, pass)| pass * charge.get_region_runs(index));
        let inside = if charge.branches {
            regions.fold(Self::default(), |most, cost| most.join(cost, Amount::max)).at_most()
        } else {
            regions.sum()
        };
        Self { flops: charge.flops, bytes: charge.bytes } + inside + callee * charge.calls
    }

    fn join(self, other: Self, join: fn(Amount, Amount) -> Amount) -> Self {
        Self { flops: join(self.flops, other.flops), bytes: join(self.bytes, other.bytes) }
    }

    pub(super) fn at_most(self) -> Self {
        Self { flops: self.flops.at_most(), bytes: self.bytes.at_most() }
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.join(other, Add::add)
    }
}

impl Mul<Amount> for Cost {
    type Output = Self;

    fn mul(self, times: Amount) -> Self {
        // Most ops run once.
        if times == Amount::ONE {
            return self;
        }
        Self { flops: self.flops * times, bytes: self.bytes * times }
    }
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), Add::add)
    }
}
