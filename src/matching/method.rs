//! The kinds of evidence for a match.

/// How a match was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// The user linked them.
    Manual,
    /// They are at the same place in a function that did not change.
    Identical,
    /// They define the same symbol.
    Symbol,
    /// They are the same computation on the same inputs.
    Fingerprint,
    /// They have the same location.
    Location,
    /// They read the same, and are wired to ops that match.
    Neighbour,
    /// They read the same, and are in different functions or far apart.
    Moved,
    /// One is in place of a call, whose callee was inlined or outlined.
    Call,
    /// They refer to the same symbol.
    Reference,
    /// They are much alike, and come in the same order between ops that match.
    Alignment,
    /// They are somewhat alike, in order or wired to ops that match.
    Resemblance,
    /// One holds the other, or took over the arguments of its region.
    Region,
    /// The later op took in the earlier, which fed the op that it comes from.
    Fusion,
    /// The later op is new, and serves only the rewritten form of the earlier.
    Expansion,
    /// They are, or are in, the bodies of ops that match.
    Body,
}

impl Method {
    /// How often the method is right, as `docs/matching.md` measures it.
    pub fn confidence(self) -> f32 {
        match self {
            Self::Manual | Self::Identical | Self::Symbol => 1.0,
            Self::Fingerprint | Self::Neighbour | Self::Moved | Self::Call | Self::Alignment => 0.99,
            Self::Location | Self::Reference | Self::Expansion | Self::Region => 0.98,
            Self::Fusion => 0.93,
            Self::Body => 0.92,
            Self::Resemblance => 0.86,
        }
    }

    /// The method in a word.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
