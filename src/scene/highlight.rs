//! How one node or edge relates to the selection.

/// The relation of a node or an edge to the selection. A stroke that several edges share takes the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Highlight {
    /// Nothing is selected.
    #[default]
    Plain,
    /// It is unrelated to the selection.
    Dim,
    /// The selection depends on it.
    Upstream,
    /// It depends on the selection.
    Downstream,
    /// It is selected.
    Selected,
}

impl Highlight {
    /// In ascending order.
    pub(super) const ALL: [Self; 5] =
        [Self::Plain, Self::Dim, Self::Upstream, Self::Downstream, Self::Selected];
}
