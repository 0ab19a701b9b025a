//! Every figure that can be the heat, for the ops and the groups of one function.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::hierarchy::{Group, GroupKind, Hierarchy, Item, ROOT};
use super::numbers::{Numbers, Target};
use super::{Cost, Costs, Document, Scale};
use crate::ir::{EntityRef, Op};
use crate::profile::Amount;

/// A figure that ops have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Metric {
    /// Operations.
    Arithmetic,
    /// Bytes moved.
    Traffic,
    /// Operations for each byte.
    Intensity,
    /// A column of the user's numbers.
    Column(String, Combine),
}

/// How the numbers of several ops make that of what holds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Combine {
    /// As times do.
    Sum,
    /// As errors do.
    Max,
}

impl Metric {
    /// Those that need no numbers from the user.
    pub const BUILTIN: [Self; 3] = [Self::Arithmetic, Self::Traffic, Self::Intensity];

    /// The metric that [`name`](Self::name) calls so. Any other name is that of a column.
    pub fn named(name: &str) -> Self {
        match (Self::BUILTIN.into_iter().find(|metric| metric.name() == name), name.strip_prefix("max:")) {
            (Some(builtin), _) => builtin,
            (None, Some(column)) => Self::Column(column.to_owned(), Combine::Max),
            (None, None) => Self::Column(name.strip_prefix("sum:").unwrap_or(name).to_owned(), Combine::Sum),
        }
    }

    /// Its name on the command line and in sessions.
    pub fn name(&self) -> String {
        match self {
            Self::Column(column, Combine::Sum) => format!("sum:{column}"),
            Self::Column(column, Combine::Max) => format!("max:{column}"),
            builtin => format!("{builtin:?}").to_lowercase(),
        }
    }

    /// Its name in a legend.
    pub fn title(&self) -> String {
        match self {
            Self::Arithmetic => "Arithmetic, FLOP".into(),
            Self::Traffic => "Traffic, bytes".into(),
            Self::Intensity => "Intensity, FLOP/byte".into(),
            Self::Column(column, Combine::Sum) => format!("{column}, summed"),
            Self::Column(column, Combine::Max) => format!("{column}, greatest"),
        }
    }

    /// Its name over a column.
    pub fn heading(&self) -> &str {
        match self {
            Self::Arithmetic => "FLOP",
            Self::Traffic => "Bytes",
            Self::Intensity => "FLOP/B",
            Self::Column(column, _) => column,
        }
    }

    /// This figure of a cost; `None` for a column, and for the intensity of what moves nothing.
    pub fn of(&self, cost: Cost) -> Option<Amount> {
        match self {
            Self::Arithmetic => Some(cost.flops),
            Self::Traffic => Some(cost.bytes),
            Self::Intensity => cost.intensity(),
            Self::Column(..) => None,
        }
    }
}

/// For each column, the sum and the greatest of some rows.
type Cells = Vec<Option<[f64; 2]>>;

/// The costs and the user's numbers, summed over one function's groups.
pub struct Ledger {
    /// The cost of every op of the module.
    pub costs: Arc<Costs>,
    /// The user's numbers.
    pub numbers: Option<Arc<Numbers>>,
    groups: Vec<Cost>,
    cells: FxHashMap<Item, Cells>,
    /// The scales of the figures beside the lines of the text.
    line_scales: Vec<(Metric, Scale)>,
}

impl Ledger {
    /// Sums up, in time linear in the function's size.
    pub fn new(
        document: &Document,
        hierarchy: &Hierarchy,
        costs: Arc<Costs>,
        numbers: Option<Arc<Numbers>>,
    ) -> Self {
        let groups = vec![Cost::default(); hierarchy.group_count()];
        let mut ledger =
            Self { costs, numbers, groups, cells: FxHashMap::default(), line_scales: Vec::new() };
        let parents_first: Vec<Group> = hierarchy.walk(Item::Group(ROOT)).filter_map(Item::group).collect();
        for group in parents_first.into_iter().rev() {
            ledger.groups[group.index()] = match hierarchy[group].kind {
                _ if group == ROOT => ledger.costs.of_function(&document.module, hierarchy.function),
                GroupKind::Op(op) => ledger.costs.inclusive(op),
                _ => hierarchy[group].children.iter().map(|&child| ledger.cost(child)).sum(),
            };
        }
        if let Some(numbers) = ledger.numbers.take() {
            let (cells, hidden_rows) = compute_cells(document, hierarchy, &numbers);
            ledger.cells = cells;
            ledger.numbers = Some(numbers.with_hidden_rows(&hidden_rows));
        }
        let columns = ledger
            .columns()
            .iter()
            .flat_map(|name| [Combine::Sum, Combine::Max].map(|it| Metric::Column(name.clone(), it)));
        let metrics: Vec<Metric> = Metric::BUILTIN.into_iter().chain(columns).collect();
        let scale = |metric: Metric| {
            let readings =
                document.module.ops().filter_map(|op| ledger.line_reading(document, &metric, op, false));
            (metric.clone(), Scale::fitting(readings))
        };
        ledger.line_scales = metrics.into_par_iter().map(scale).collect();
        ledger
    }

    /// The figure beside an op's first line. A block's work stands beside the lines in it, unless it is folded.
    pub fn line_reading(
        &self,
        document: &Document,
        metric: &Metric,
        op: Op,
        is_folded: bool,
    ) -> Option<Amount> {
        match metric {
            Metric::Column(..) => self.reading(metric, Item::Op(op)),
            _ if is_folded || document.module.regions(op).is_empty() => metric.of(self.costs.inclusive(op)),
            _ => metric.of(self.costs.own(document, op)),
        }
    }

    /// The scale that fits those figures.
    pub fn line_scale(&self, metric: &Metric) -> Scale {
        self.line_scales
            .iter()
            .find(|(own, _)| own == metric)
            .map_or(Scale::fitting([].into_iter()), |it| it.1)
    }

    /// The work of an op or a group, with all that it holds and calls.
    pub fn cost(&self, item: Item) -> Cost {
        match item {
            Item::Op(op) => self.costs.inclusive(op),
            Item::Group(group) => self.groups.get(group.index()).copied().unwrap_or_default(),
            Item::Argument(_) => Cost::default(),
        }
    }

    /// The headings of the user's columns.
    pub fn columns(&self) -> &[String] {
        self.numbers.as_ref().map_or(&[], |numbers| &numbers.table.columns)
    }

    /// An item's figure, if it has one.
    pub fn reading(&self, metric: &Metric, item: Item) -> Option<Amount> {
        let Metric::Column(name, combine) = metric else { return metric.of(self.cost(item)) };
        let column = self.columns().iter().position(|column| column == name)?;
        Some(Amount::exactly(self.cells.get(&item)?[column]?[*combine as usize]))
    }
}

/// The numbers of each item that has rows or holds some. An item's own rows stand for all inside it.
/// Also returns the rows that no item shows, because another row has the same item.
fn compute_cells(
    document: &Document,
    hierarchy: &Hierarchy,
    numbers: &Numbers,
) -> (FxHashMap<Item, Cells>, Vec<usize>) {
    let (module, width) = (&document.module, numbers.table.columns.len());
    let ops = hierarchy.function.range(module);
    let holders = |item: Item| {
        let is_here = item.op().is_none_or(|op| ops.contains(&op.index()));
        // In a flat view, or in another function, no group holds what an op holds.
        let outer_ops = item.op().filter(|_| !is_here || hierarchy.group_count() == 1);
        let groups =
            hierarchy.ancestors(item.op().map_or(item, |op| hierarchy.item(op))).filter(move |_| is_here);
        let groups =
            groups.map(|group| hierarchy.op(Item::Group(group)).map_or(Item::Group(group), Item::Op));
        let outer_ops = outer_ops.into_iter().flat_map(|op| module.ancestors(op)).map(Item::Op);
        outer_ops.chain(groups).chain(is_here.then_some(Item::Group(ROOT)))
    };
    // A group may stand for nested scopes, as `stem/conv` does. Of its rows, those with the lowest rank count.
    let list_scopes = |item: Item| {
        let title = item.group().map_or("", |group| &hierarchy[group].title);
        let depths = (0..=title.matches('/').count()).rev();
        title.rsplit('/').zip(depths).map(move |(name, depth)| (name, (item, depth)))
    };
    let locate = |target: &Target| match *target {
        Target::Op(op) => (Item::Op(op), 0),
        Target::Scope { op, ref name, namesake_count, inner_scope_count } => {
            let mut namesakes = holders(Item::Op(op)).flat_map(list_scopes).filter(|(own, _)| own == name);
            // A scope with no group goes to its costliest op, after the op's own rows and the outer scopes.
            namesakes
                .nth(namesake_count)
                .map_or((Item::Op(op), usize::MAX - inner_scope_count), |(_, found)| found)
        }
    };
    let mut lowest_ranks: FxHashMap<Item, usize> = FxHashMap::default();
    let mut located = Vec::new();
    for (row, target) in &numbers.matched {
        let (item, rank) = locate(target);
        lowest_ranks.entry(item).and_modify(|lowest| *lowest = rank.min(*lowest)).or_insert(rank);
        located.push((item, rank, *row));
    }
    let (shown, hidden): (Vec<_>, Vec<_>) =
        located.into_iter().partition(|(item, rank, _)| lowest_ranks[item] == *rank);
    let add = |cells: &mut FxHashMap<Item, Cells>, item: Item, column: usize, [sum, most]: [f64; 2]| {
        let cell = &mut cells.entry(item).or_insert_with(|| vec![None; width])[column];
        *cell = Some(cell.map_or([sum, most], |known| [known[0] + sum, known[1].max(most)]));
    };
    let mut own = FxHashMap::default();
    for (item, _, row) in shown {
        let values = &numbers.table.rows[row].values;
        let filled = values.iter().enumerate().filter_map(|(column, value)| Some((column, (*value)?)));
        filled.for_each(|(column, value)| add(&mut own, item, column, [value; 2]));
    }
    let mut all = own.clone();
    for (&item, cells) in &own {
        for (column, cell) in cells.iter().enumerate().filter_map(|(column, cell)| Some((column, (*cell)?))) {
            let lacks_own = |holder: &Item| own.get(holder).is_none_or(|cells| cells[column].is_none());
            holders(item).take_while(lacks_own).for_each(|holder| add(&mut all, holder, column, cell));
        }
    }
    (all, hidden.into_iter().map(|(.., row)| row).collect())
}
