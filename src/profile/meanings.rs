//! The result of applying profiles to a module.

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::format::{Class, Matcher, Policy, ProfileFile, SummaryRule, When};
use super::matching::{Subject, dialect};
use super::{Profiles, RuleId, Section};
use crate::ir::{Block, EntityRef, Module, Name, Op};

/// The colours of dialects that no profile knows, picked by a hash of the dialect's name.
const PALETTE: [[u8; 3]; 8] = [
    [0x6f, 0x94, 0xc4],
    [0x66, 0xa6, 0x8e],
    [0xbf, 0x95, 0x5e],
    [0xa5, 0x86, 0xc2],
    [0xc2, 0x7f, 0x8c],
    [0x62, 0xa3, 0xb3],
    [0x97, 0xa3, 0x62],
    [0xb5, 0x87, 0x70],
];

/// How prominent an op is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A full node.
    Compute,
    /// A small node that can be hidden: a constant, a broadcast, a reshape.
    Aux,
    /// Never drawn. Edges are followed through it.
    Structural,
}

/// What each op of one module means.
pub struct Meanings {
    pub(super) profiles: Profiles,
    /// Most ops mean what all of their name mean, so there are few of these.
    verdicts: Vec<Verdict>,
    verdict_of_op: Vec<u32>,
    pub(super) pattern_roots: OnceLock<Roots>,
}

/// For each block, the ops and rules to try: the last op first, and for one op the top rule first.
pub(super) type Roots = FxHashMap<Block, Vec<(Op, RuleId)>>;

/// The rule that holds in each of [`Section::DECIDING`].
type Rules = [Option<RuleId>; Section::DECIDING.len()];

#[derive(Clone, Copy)]
struct Verdict {
    rules: Rules,
    role: Role,
    color: [u8; 3],
    /// Some rule or dialect colour applies.
    is_known: bool,
}

/// A rule that accepts a name.
#[derive(Clone, Copy)]
struct Candidate<'p> {
    id: RuleId,
    matcher: &'p Matcher,
    when: Option<&'p When>,
}

impl Candidate<'_> {
    fn is_certain(&self) -> bool {
        self.when.is_none() && !self.matcher.looks_at_op()
    }
}

/// What is known of all ops of one name.
struct Plan<'p> {
    /// The rules to try, section by section, each section ending at its first certain rule.
    candidates: SmallVec<Candidate<'p>, 4>,
    /// The verdict, once known, if it cannot differ between ops.
    verdict: Option<u32>,
}

impl<'p> Plan<'p> {
    fn new(rules: &[Candidate<'p>], module: &Module, name: Name) -> Self {
        let mut candidates = SmallVec::<Candidate, 4>::new();
        for rule in rules {
            let is_settled =
                candidates.last().is_some_and(|last| last.id.section == rule.id.section && last.is_certain());
            if !is_settled && rule.matcher.accepts_name(module, name) {
                candidates.push(*rule);
            }
        }
        Self { candidates, verdict: None }
    }

    fn rules_for(&self, subject: &Subject<'_>) -> Rules {
        let mut rules = Rules::default();
        for Candidate { id, matcher, when } in &self.candidates {
            let decided = &mut rules[id.section as usize];
            if decided.is_none() && matcher.accepts_op(subject) && when.is_none_or(|when| when.holds(subject))
            {
                *decided = Some(*id);
            }
        }
        rules
    }
}

impl Verdict {
    fn new(profiles: &Profiles, rules: Rules, name: &str) -> Self {
        let class =
            rules[Section::Classify as usize].map(|id| profiles.rule(id, |file| &file.classify).class);
        let role = match class {
            Some(Class::Aux) => Role::Aux,
            Some(Class::Structural) => Role::Structural,
            Some(Class::Compute | Class::Container) | None => Role::Compute,
        };
        let of_summary = rules[Section::Summarize as usize].and_then(|id| {
            let SummaryRule { color, category, .. } = profiles.rule(id, |file| &file.summarize);
            Some((
                id.layer,
                color.map(|color| color.0).or_else(|| profiles.category_color(&category.as_ref()?.0))?,
            ))
        });
        let of_category = rules[Section::Categorize as usize].and_then(|id| {
            Some((id.layer, profiles.category_color(&profiles.rule(id, |file| &file.categorize).category.0)?))
        });
        let mut layers = profiles.layers.iter().zip(0..);
        let of_dialect = layers.find_map(|(file, layer)| Some((layer, file.dialect_color(dialect(name))?)));
        // The highest profile that gives a colour wins, and within it the most particular rule.
        let given =
            [of_summary, of_category, of_dialect].into_iter().flatten().min_by_key(|&(layer, _)| layer);
        let hash = dialect(name).bytes().fold(0usize, |hash, byte| (hash * 31 + usize::from(byte)) % 65521);
        let color = given.map_or(PALETTE[hash % PALETTE.len()], |(_, color)| color);
        Self { rules, role, color, is_known: given.is_some() || rules.iter().any(Option::is_some) }
    }
}

impl Meanings {
    pub(super) fn new(profiles: Profiles, module: &Module) -> Self {
        let (mut verdicts, mut verdict_of_op) = decide(&profiles, module);
        for op in module.inactive_ops() {
            let position = std::mem::replace(&mut verdict_of_op[op.index()], verdicts.len() as u32);
            verdicts.push(Verdict { role: Role::Structural, ..verdicts[position as usize] });
        }
        Self { profiles, verdicts, verdict_of_op, pattern_roots: OnceLock::new() }
    }

    /// The profiles that were applied.
    pub fn profiles(&self) -> &Profiles {
        &self.profiles
    }

    /// How prominent the op is.
    pub fn role(&self, op: Op) -> Role {
        self.verdict(op).role
    }

    /// Whether the op's body is a detail of it, to be drawn only on request.
    pub fn is_opaque(&self, op: Op) -> bool {
        self.deciding(op, Section::Regions, |file| &file.regions)
            .is_some_and(|rule| rule.policy == Policy::Opaque)
    }

    /// The op's accent colour, in sRGB.
    pub fn color(&self, op: Op) -> [u8; 3] {
        self.verdict(op).color
    }

    /// What the op computes, where a rule says more than its name does.
    pub fn label(&self, op: Op) -> Option<&str> {
        Some(&self.summary(op)?.label.0)
    }

    /// A character or two to show before the label.
    pub fn icon(&self, op: Op) -> Option<&str> {
        self.summary(op)?.icon.as_ref()?.as_str().filter(|icon| !icon.is_empty())
    }

    /// The op's category, such as `matmul` or `shape`.
    pub fn category(&self, op: Op) -> Option<&str> {
        let general = || Some(&self.deciding(op, Section::Categorize, |file| &file.categorize)?.category);
        Some(&self.summary(op).and_then(|rule| rule.category.as_ref()).or_else(general)?.0)
    }

    /// Whether any profile says anything about the op.
    pub fn is_known(&self, op: Op) -> bool {
        self.verdict(op).is_known
    }

    /// The rules that hold for the op, at most one of each list.
    pub fn rules(&self, op: Op) -> impl Iterator<Item = RuleId> {
        self.verdict(op).rules.into_iter().flatten()
    }

    /// Those rules in words, or `no rule`.
    pub fn rule(&self, op: Op) -> String {
        let rules: Vec<_> = self.rules(op).map(|id| self.profiles.describe(id)).collect();
        if rules.is_empty() { "no rule".into() } else { rules.join(", ") }
    }

    /// A location's scope path after all `locations` rules, from the top profile down. If one
    /// changes it, empty segments are dropped.
    pub fn rewrite_location<'a>(&self, path: &'a str) -> Cow<'a, str> {
        let rules = self.profiles.layers.iter().flat_map(|file| &file.locations);
        let rewritten = rules.fold(None::<String>, |current, rule| {
            rule.find.replace_all(current.as_deref().unwrap_or(path), &rule.replace).or(current)
        });
        let tidy = |path: String| {
            path.split('/').filter(|segment| !segment.is_empty()).collect::<Vec<_>>().join("/")
        };
        rewritten.map_or(path.into(), |path| tidy(path).into())
    }

    /// The rule that holds for an op in a section, given that section's list.
    pub(super) fn deciding<R>(
        &self,
        op: Op,
        section: Section,
        list: impl Fn(&ProfileFile) -> &Vec<R>,
    ) -> Option<&R> {
        Some(self.profiles.rule(self.verdict(op).rules[section as usize]?, list))
    }

    fn summary(&self, op: Op) -> Option<&SummaryRule> {
        self.deciding(op, Section::Summarize, |file| &file.summarize)
    }

    fn verdict(&self, op: Op) -> &Verdict {
        &self.verdicts[self.verdict_of_op[op.index()] as usize]
    }
}

/// The distinct verdicts, and the position of each op's among them.
fn decide(profiles: &Profiles, module: &Module) -> (Vec<Verdict>, Vec<u32>) {
    let candidate = |(id, matcher): (RuleId, _)| {
        let summary = (id.section == Section::Summarize).then(|| profiles.rule(id, |file| &file.summarize));
        Candidate { id, matcher, when: summary.and_then(|rule| rule.when.as_ref()) }
    };
    let rules: Vec<_> =
        Section::DECIDING.iter().flat_map(|&section| profiles.matchers(section)).map(candidate).collect();
    let mut plans: Vec<_> = module.names().map(|name| Plan::new(&rules, module, name)).collect();
    let (mut verdicts, mut positions) = (Vec::new(), FxHashMap::default());
    let verdict_of = |op| {
        let (name, plan) = (module.name_id(op), &mut plans[module.name_id(op).index()]);
        plan.verdict.unwrap_or_else(|| {
            let rules = plan.rules_for(&Subject::new(module, op));
            let position = *positions.entry((name, rules)).or_insert_with(|| {
                verdicts.push(Verdict::new(profiles, rules, module.name(op)));
                verdicts.len() as u32 - 1
            });
            plan.verdict = plan.candidates.iter().all(Candidate::is_certain).then_some(position);
            position
        })
    };
    let verdict_of_op = module.ops().map(verdict_of).collect();
    (verdicts, verdict_of_op)
}
