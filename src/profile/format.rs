//! The JSON format. These types are its only definition: the schema is derived from them, and
//! validation follows the schema. Their doc comments are the schema's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Section;
use super::deferred::Deferred;
use super::expression::Expression;
use super::formula::Formula;
use super::import::Import;
use super::indexing::Indexing;
use super::macros::objects;
use super::result_type::ResultType;
use super::scalars::{AnyOf, Category, Color, LazyRegex, Text};

objects! {
    /// Rules that tell weir what ops mean. In each list the first rule that holds decides.
    #[schemars(title = "weir profile")]
    pub(super) struct ProfileFile {
        /// Ignored.
        #[serde(rename = "$schema")]
        _schema: Option<serde_json::Value>,
        /// Shown in explanations of which rule matched.
        pub name: Text,
        /// 1 by convention. It has no effect.
        #[serde(rename = "version")]
        _version: Option<f64>,
        /// Free text.
        #[serde(rename = "description")]
        _description: Option<String>,
        /// A colour for each dialect.
        #[serde(default)]
        pub dialects: BTreeMap<String, DialectColor>,
        /// A colour for each category of op.
        #[serde(default)]
        pub categories: BTreeMap<String, Color>,
        /// How prominent ops are.
        #[serde(default)]
        pub classify: Vec<ClassifyRule>,
        /// Whether an op's regions are drawn open.
        #[serde(default)]
        pub regions: Vec<RegionRule>,
        /// Labels that say what ops compute.
        #[serde(default)]
        pub summarize: Vec<SummaryRule>,
        /// The category, and so the colour, of ops.
        #[serde(default)]
        pub categorize: Vec<CategoryRule>,
        /// The attributes that nodes show.
        #[serde(default)]
        pub details: Vec<DetailRule>,
        /// Result types, for ops whose custom form prints another type or none.
        #[serde(default)]
        pub types: Vec<TypeRule>,
        /// Result counts, for ops that are written without naming their results.
        #[serde(default)]
        pub results: Vec<ResultRule>,
        /// The buffers that ops read and write.
        #[serde(default)]
        pub effects: Vec<EffectRule>,
        /// Ops whose result is a view of an operand's memory.
        #[serde(default)]
        pub views: Vec<ViewRule>,
        /// Small graphs of ops that are shown as one node.
        #[serde(default)]
        pub patterns: Vec<PatternRule>,
        /// The arithmetic and the memory traffic of ops.
        #[serde(default)]
        #[schemars(with = "Vec<CostRule>")]
        pub costs: Deferred<CostRule>,
        /// Which ops are loops, allocations, loads and so on.
        #[serde(default)]
        #[schemars(with = "Vec<StructureRule>")]
        pub structure: Deferred<StructureRule>,
        /// Which ops do a computation and which only support it, for following an op through a pass log.
        #[serde(default)]
        #[schemars(with = "Vec<LineageRule>")]
        pub lineage: Deferred<LineageRule>,
        /// Rewrites of the scope paths in locations. All apply, in order.
        #[serde(default)]
        pub locations: Vec<LocationRule>,
        /// How to read a network format in protobuf text.
        pub import: Option<Import>,
        /// Which phase of an imported network is shown, such as `TRAIN`.
        pub phase: Option<Text>,
    }

    /// Conditions on an op, all of which must hold. With none, it holds for every op.
    #[derive(Default)]
    pub(super) struct Matcher {
        /// The full name, or the name as printed.
        pub op_name: Option<AnyOf<String>>,
        /// The whole name matches.
        pub op_name_regex: Option<AnyOf<LazyRegex>>,
        /// The name has this substring.
        pub op_name_contains: Option<AnyOf<String>>,
        /// The name starts with this.
        pub op_name_prefix: Option<AnyOf<String>>,
        /// The name up to its first dot.
        pub dialect: Option<AnyOf<String>>,
        /// The name after its first dot.
        pub mnemonic: Option<AnyOf<String>>,
        /// Whether the text gives the op a region.
        pub has_region: Option<bool>,
        /// Whether the op has a result.
        pub has_results: Option<bool>,
        /// Whether the op is written in generic form.
        pub is_generic: Option<bool>,
        /// The op has an attribute with this key.
        pub attr_has: Option<AnyOf<String>>,
        /// For each key, the op has such an attribute, and its value contains the string.
        pub attr_contains: Option<BTreeMap<String, AnyOf<String>>>,
        /// The name of the function that the op calls starts with this.
        pub callee_prefix: Option<AnyOf<String>>,
    }

    /// Gives ops a role.
    pub(super) struct ClassifyRule {
        #[serde(default, rename = "match")]
        pub matcher: Matcher,
        #[serde(rename = "as")]
        pub class: Class,
    }

    /// Says whether regions are drawn open.
    pub(super) struct RegionRule {
        #[serde(default, rename = "match")]
        pub matcher: Matcher,
        pub policy: Policy,
        /// Accepted for Rill's sake. `when` always sees the body.
        #[serde(rename = "captureBody")]
        _capture_body: Option<bool>,
    }

    /// Labels ops.
    pub(super) struct SummaryRule {
        #[serde(default, rename = "match")]
        pub matcher: Matcher,
        pub when: Option<When>,
        /// What the op computes.
        pub label: Text,
        /// A character or two shown before the label.
        pub icon: Option<serde_json::Value>,
        pub color: Option<Color>,
        pub category: Option<Category>,
    }

    /// Conditions on an op's body, all of which must hold. The name `exp` finds `math.exp`.
    pub(super) struct When {
        /// Each of these ops is in the body.
        #[serde(default)]
        pub body_contains_all: Vec<String>,
        /// One of these ops is in the body.
        pub body_contains_any: Option<Vec<String>>,
        /// None of these ops is in the body.
        #[serde(default)]
        pub body_lacks_all: Vec<String>,
        /// This is among the `iterator_types`.
        pub iterators_include: Option<String>,
        /// This is not among the `iterator_types`.
        pub iterators_exclude: Option<String>,
        /// What the `indexing_maps` and iterators amount to.
        pub indexing: Option<AnyOf<Indexing>>,
        /// How the one value that the body yields is computed.
        pub yields: Option<AnyOf<Expression>>,
        /// Ops with one operand that `yields` looks through, such as casts.
        #[serde(default)]
        pub through: Vec<String>,
    }

    /// Puts ops in a category.
    pub(super) struct CategoryRule {
        #[serde(default, rename = "match")]
        pub matcher: Matcher,
        pub category: Category,
    }

    /// Picks the attributes that a node shows.
    pub(super) struct DetailRule {
        #[serde(default, rename = "match")]
        pub matcher: Matcher,
        /// Attribute keys, or `outer.inner` for an entry inside one. The first two found are shown.
        pub show: Vec<String>,
    }

    /// Corrects the result types of ops in custom form.
    pub(super) struct TypeRule {
        #[serde(default, rename = "match")]
        pub matcher: Matcher,
        pub result: ResultType,
    }

    /// Counts the results of ops that name none.
    pub(super) struct ResultRule {
        #[serde(default, rename = "match")]
        pub matcher: Matcher,
        pub count: ResultCount,
    }

    /// Says which operands are buffers that ops read or write.
    pub(super) struct EffectRule {
        #[serde(default, rename = "match")]
        pub matcher: Matcher,
        /// Only operands whose type starts with this count.
        pub buffer_type: Option<AnyOf<String>>,
        pub accesses: Vec<Access>,
    }

    /// A read or a write. With no `operand`, `keyword` or `segment`, it is of every operand.
    pub(super) struct Access {
        pub kind: EffectKind,
        /// The buffer's position among the operands as printed; -1 is the last.
        pub operand: Option<i16>,
        /// The word that marks the buffers: `outs` in `outs(%a : T)`, `ro` in `ro %a[…]`.
        pub keyword: Option<AnyOf<String>>,
        /// The buffers' position in the op's `operandSegmentSizes`, from 0.
        pub segment: Option<u8>,
        /// How many operands after the buffer its offset comes.
        pub offset: Option<i16>,
        /// How many operands after the buffer its length comes.
        pub length: Option<i16>,
    }

    /// Says that an op's result shares an operand's memory.
    pub(super) struct ViewRule {
        #[serde(default, rename = "match")]
        pub matcher: Matcher,
        /// The operand's position; -1 is the last.
        #[serde(default)]
        pub operand: i16,
    }

    /// Shows a small graph of ops as one node.
    pub(super) struct PatternRule {
        /// Conditions on the graph's last op.
        #[serde(default, rename = "match")]
        pub matcher: Matcher,
        /// The node's title.
        pub label: Text,
        /// How the last op's result is computed.
        pub graph: AnyOf<Expression>,
        /// Ops with one operand that `graph` looks through, besides aux ops.
        #[serde(default)]
        pub through: Vec<String>,
        pub other_axes: Option<OtherAxes>,
        pub color: Option<Color>,
        pub category: Option<Category>,
    }

    /// Another title for a match in which some op works on other axes than the last of its first operand.
    pub(super) struct OtherAxes {
        /// The key of the attribute that lists an op's axes.
        pub attribute: String,
        /// The node's title.
        pub label: Text,
    }

    /// Says what one run of an op costs, without what its regions and its callee do.
    pub(super) struct CostRule {
        #[serde(default, rename = "match")]
        pub matcher: Matcher,
        /// The op must also be of this category.
        pub category: Option<AnyOf<Category>>,
        pub name_from: Option<NameSource>,
        /// Its arithmetic operations. The default is 0.
        pub flops: Option<Formula>,
        /// The bytes that it reads and writes. The default is `io`.
        pub bytes: Option<Formula>,
        /// How often its regions run. The default is 1.
        pub runs: Option<Formula>,
        /// How often its first region runs, if not as often as the others.
        pub first_runs: Option<Formula>,
        /// How often the function that it names runs. The default is 0.
        pub calls: Option<Formula>,
        /// The memory that its results take. The default is that of its tensors.
        pub holds: Option<Formula>,
        /// The bytes of the parameters that it brings in. The default is 0.
        pub weights: Option<Formula>,
        /// At most one of its regions runs.
        #[serde(default)]
        pub branches: bool,
        /// It moves data between memory and a fused kernel, whose other ops then move none.
        #[serde(default)]
        pub boundary: bool,
        pub does: Option<Counting>,
        /// For a comparison whose `predicate` is a number: the name of each, from 0, such as `eq` or `slt`.
        #[serde(default)]
        pub predicates: Vec<String>,
    }

    /// The op stands for another, whose name is in an attribute. It costs what the rules for that name say.
    pub(super) struct NameSource {
        /// The attribute's key. Of several, the first that the op has counts.
        pub attribute: AnyOf<String>,
        /// What comes before the attribute's value in the name.
        #[serde(default)]
        pub prefix: String,
    }

    /// What an op does to a loop's counter, by which trip counts are found in branches and `while` loops.
    #[derive(Clone, Copy, PartialEq)]
    pub(super) enum Counting {
        Add,
        Compare,
        Constant,
        Phi,
    }

    /// Gives ops a part in the structure view.
    pub(super) struct StructureRule {
        #[serde(default, rename = "match")]
        pub matcher: Matcher,
        /// Without it, the ops have no box.
        #[serde(rename = "as")]
        pub part: Option<Part>,
        /// Words to show, such as `dense` or `stack`.
        pub note: Option<Text>,
        /// For a load or a store: the position of the operand that is the memory; -1 is the last.
        pub buffer: Option<i16>,
        /// For a store: the position of the operand that is stored.
        pub stored: Option<i16>,
        /// The keys of attributes to show.
        #[serde(default)]
        pub show: Vec<String>,
    }

    /// Gives ops a role in lineage. Aux and structural ops are always `support`, and an op whose regions are drawn
    /// open is always a `container`.
    pub(super) struct LineageRule {
        #[serde(default, rename = "match")]
        pub matcher: Matcher,
        /// The op must also be of this category.
        pub category: Option<AnyOf<Category>>,
        #[serde(rename = "as")]
        pub role: LineageRole,
    }

    /// In rising order of precedence: `support` prepares for other ops, a `container` holds or launches them, an
    /// `access` loads or stores, a `movement` copies or rearranges a whole tensor, and a `principal` computes.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    #[expect(missing_docs, reason = "documented variants would turn the schema's list of values into objects")]
    pub enum LineageRole {
        Support,
        Container,
        Access,
        Movement,
        Principal,
    }

    /// Rewrites a scope path, which is then split at each `/`.
    pub(super) struct LocationRule {
        pub find: LazyRegex,
        /// The replacement for each match. `${1}` is the first group.
        pub replace: String,
    }

    /// `compute` is a full node, `aux` a small one that can be hidden, and `structural` is never
    /// drawn. `container` is the same as `compute`.
    #[derive(Clone, Copy)]
    pub(super) enum Class {
        Compute,
        Aux,
        Structural,
        Container,
    }

    /// `descend` draws the body's ops, and `opaque` draws op and body as one node.
    #[derive(Clone, Copy, PartialEq)]
    pub(super) enum Policy {
        Descend,
        Opaque,
    }

    /// What an op does to a buffer.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[expect(missing_docs, reason = "documented variants would turn the schema's list of values into objects")]
    pub enum EffectKind {
        Read,
        Write,
    }

    /// `serial`, `parallel`, `vectorized`, `unrolled` and `gpu` are loops. A `dispatch` is a call of a kernel, and a
    /// `scope` any other op whose body is worth a box.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[expect(missing_docs, reason = "documented variants would turn the schema's list of values into objects")]
    pub enum Part {
        Function,
        Serial,
        Parallel,
        Vectorized,
        Unrolled,
        Gpu,
        If,
        Producer,
        Consumer,
        Scope,
        Allocation,
        Call,
        Dispatch,
        Load,
        Store,
    }

    /// One result, or one for each operand.
    #[derive(Clone, Copy)]
    pub(super) enum ResultCount {
        One,
        PerOperand,
    }
}

/// A colour, alone or under the key `color`.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum DialectColor {
    Plain(Color),
    Keyed { color: Color },
}

impl ProfileFile {
    pub fn matcher(&self, section: Section, index: u32) -> Option<&Matcher> {
        let index = index as usize;
        Some(match section {
            Section::Classify => &self.classify.get(index)?.matcher,
            Section::Regions => &self.regions.get(index)?.matcher,
            Section::Summarize => &self.summarize.get(index)?.matcher,
            Section::Categorize => &self.categorize.get(index)?.matcher,
            Section::Details => &self.details.get(index)?.matcher,
            Section::Types => &self.types.get(index)?.matcher,
            Section::Results => &self.results.get(index)?.matcher,
            Section::Effects => &self.effects.get(index)?.matcher,
            Section::Views => &self.views.get(index)?.matcher,
            Section::Patterns => &self.patterns.get(index)?.matcher,
            Section::Costs => &self.costs.get(index)?.matcher,
            Section::Structure => &self.structure.get(index)?.matcher,
            Section::Lineage => &self.lineage.get(index)?.matcher,
        })
    }

    pub fn dialect_color(&self, dialect: &str) -> Option<[u8; 3]> {
        let (DialectColor::Plain(color) | DialectColor::Keyed { color }) = self.dialects.get(dialect)?;
        Some(color.0)
    }
}
