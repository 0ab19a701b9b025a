//! Which ops of one module became which ops of another, from the text alone.
//!
//! [`compare`] gives a [`Correspondence`]. [`token_diff`] and [`unified_diff`] show it as text, and
//! [`follow`] carries a set of ops across it. `docs/matching.md` describes the method and its accuracy.
//!
//! Nothing here knows an op or a pass by name. What ops mean comes from the profiles.

mod align;
mod blocks;
mod bodies;
mod chain;
mod change_groups;
mod classify;
mod cones;
mod conversion;
mod correspondence;
mod definitions;
mod findings;
mod likeness;
mod lineage;
mod method;
mod module_changes;
mod net;
mod overrides;
mod pair;
mod pairing;
mod places;
mod principals;
mod references;
mod regroup;
mod removals;
mod segments;
mod siblings;
mod spread;
mod tokens;
mod unified;
mod wrappers;

pub use change_groups::{ChangeGroup, format_change_groups, group_changes};
pub use correspondence::{Correspondence, Counts};
pub use lineage::{Direction, Event, EventKind, follow};
pub use method::Method;
pub use module_changes::{ChangedLines, ModuleChange, find_changed_definitions};
pub use overrides::Overrides;
pub use pair::{Change, Pair, Side};
pub use principals::{Lineage, LineageStep};
pub use removals::{Reason, Removal};
pub use tokens::{Token, TokenChange, token_diff};
pub use unified::{DiffLine, Hunk, get_line_without_remarks, unified_diff};

use definitions::Definitions;
use findings::Findings;
use pairing::Pairing;

use crate::analysis::Document;
use crate::task::{Cancellation, Cancelled};

/// Matches the ops of two documents.
///
/// ```
/// use weir::analysis::Document;
/// use weir::input::Source;
/// use weir::matching::{Change, Overrides, Reason, compare};
///
/// let read = |body: &str| {
///     let text = format!("func.func @f(%x: f32) -> f32 {{\n{body}\nreturn %sum : f32\n}}");
///     let module = weir::formats::read(Source::new("f.mlir", text)).unwrap();
///     Document::new(module, &weir::profile::Profiles::builtin())
/// };
/// let before = read("%a = math.exp %x : f32\n%b = math.exp %x : f32\n%sum = arith.addf %a, %b : f32");
/// let after = read("%0 = math.exp %x : f32\n%sum = arith.addf %0, %0 : f32");
///
/// let matched = compare(&before, &after, &Overrides::default());
/// assert_eq!(matched.removed()[0].reason, Reason::Duplicate);
/// assert_eq!(matched.pairs()[2].change, Change::Rewired);
/// ```
pub fn compare(before: &Document, after: &Document, overrides: &Overrides) -> Correspondence {
    Cancellation::run_to_completion(|cancellation| compare_with(before, after, overrides, cancellation))
}

/// Like [`compare`], and stops early once `cancellation` is triggered.
pub fn compare_with(
    before: &Document,
    after: &Document,
    overrides: &Overrides,
    cancellation: &Cancellation,
) -> Result<Correspondence, Cancelled> {
    let mut findings = Findings::default();
    let definitions = Definitions::pair(&before.module, &after.module, &mut findings, cancellation)?;
    if !definitions.scopes.is_empty() {
        let mut pairing = Pairing::new(before, after, &definitions, overrides, cancellation)?;
        cascade(&mut pairing)?;
        pairing.report(&mut findings)?;
    }
    findings.apply(overrides);
    Correspondence::new(before, after, findings, cancellation)
}

/// Strong evidence goes first, and each match makes weaker evidence around it safe to use.
fn cascade(pairing: &mut Pairing<'_>) -> Result<(), Cancelled> {
    pairing.spread(None)?;
    pairing.match_cones()?;
    pairing.match_places();
    pairing.spread(None)?;
    pairing.match_cones()?;
    pairing.match_cone_runs()?;
    pairing.spread(None)?;
    pairing.match_moved()?;
    pairing.adopt_replacements()?;
    pairing.match_references()?;
    pairing.match_conversions()?;
    pairing.spread(None)?;
    pairing.dissolve_regions()?;
    let traits = pairing.traits()?;
    for round in &align::ROUNDS {
        if !pairing.align(&traits, round)? {
            continue;
        }
        pairing.spread(None)?;
        pairing.dissolve_regions()?;
        pairing.adopt_wrappers()?;
        pairing.match_cones()?;
        pairing.spread(round.spreads_likeness.then_some(&traits))?;
    }
    pairing.find_fusions()?;
    pairing.match_exits()?;
    pairing.find_expansions()
}
