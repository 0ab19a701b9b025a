//! `weir cost`: where the arithmetic and the memory traffic are.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;
use serde::ser::SerializeMap;

use super::Input;
use super::output::{FAINT, Out, STRONG, print, print_json, styled, warn};
use crate::analysis::hierarchy::{Item, ROOT};
use crate::analysis::{Combine, Cost, Costs, Kernel, Metric, Ranked, scope_path};
use crate::input::NativeFileSystem;
use crate::ir::{Op, clip, printable};
use crate::profile::Amount;
use crate::workspace::attachments::Attachments;
use crate::workspace::metrics::{FunctionMetrics, MetricsInput, RowDescription};
use crate::workspace::timeline::{SnapshotCosts, Timeline};
use crate::workspace::view::{Options, View};

/// How many rows that match nothing the text lists. JSON has all.
const MAX_UNMATCHED: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The function to cost, with all that it calls [default: main, else what calls the largest]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Only this table [default: all that have rows]
    #[arg(long, value_enum)]
    by: Option<Ranked>,
    /// The figure to sort by: arithmetic, traffic, intensity, or a column of --data; `max:COLUMN` takes a
    /// group's greatest number in place of the sum [default: the first column, else arithmetic]
    #[arg(long, value_name = "FIGURE")]
    sort: Option<String>,
    /// How many rows each table has
    #[arg(long, value_name = "N", default_value_t = 12)]
    top: usize,
    /// Your own numbers: a CSV or JSON file keyed by location, SSA name, symbol or line
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// The total after each pass of a series that changed it
    #[arg(long, conflicts_with_all = ["by", "sort", "data", "snapshot", "function"])]
    passes: bool,
    /// Print JSON, with every op and every group
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.passes {
        return passes(&args.input.open()?.timeline, args.json);
    }
    let attachments = Attachments::read(&NativeFileSystem, args.data.as_deref(), None)?;
    let sort = args.sort.as_deref().map(|name| attachments.parse_metric(name)).transpose()?;
    let document = args.input.load()?;
    let options = Options { function: args.function, ..Options::default() };
    let costs = Costs::new(&document);
    let mut function = options.function(&document)?;
    if options.function.is_none() {
        // The largest function is often a kernel, and the program is what calls it.
        function = costs.entry_to(function);
    }
    let view = View::new(document, function, &options);
    // The measurements are attached to no other snapshot, so the key is not compared.
    let input = MetricsInput { subject: &view.subject, snapshot_key: 0, attachments: &attachments };
    let metrics = FunctionMetrics::from_costs(&input, None, costs.into());
    for warning in attachments.get_warnings() {
        warn(warning);
    }
    let report =
        Report { metrics, sort: sort.or(attachments.get_default_metric()).unwrap_or(Metric::Arithmetic) };
    if args.json { report.print_json() } else { print(|out| report.write(out, args.by, args.top)) }
}

/// Named figures. One that is not certain is `null`, with what is known of it under another key.
struct Figures(Vec<(&'static str, Amount)>);

impl From<Cost> for Figures {
    fn from(cost: Cost) -> Self {
        Self(vec![("flops", cost.flops), ("bytes", cost.bytes)])
    }
}

impl Serialize for Figures {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let number = |value: f64| -> serde_json::Value {
            if value < u64::MAX as f64 { (value.ceil() as u64).into() } else { value.into() }
        };
        let mut map = serializer.serialize_map(None)?;
        for &(name, amount) in &self.0 {
            map.serialize_entry(name, &amount.exact().map(number))?;
            let doubt = match (amount.may_be_more, amount.may_be_less) {
                _ if amount.is_unknown() => continue,
                (false, false) => continue,
                (true, false) => "at_least",
                (false, true) => "at_most",
                (true, true) => "about",
            };
            map.serialize_entry(&format!("{name}_{doubt}"), &number(amount.value))?;
        }
        map.end()
    }
}

/// An op, a group or a dispatch in JSON.
#[derive(Default, Serialize)]
struct Entry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    scope: String,
    #[serde(flatten)]
    figures: Option<Figures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inclusive: Option<Figures>,
    #[serde(flatten)]
    kernel: Option<Kernel>,
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    data: serde_json::Map<String, serde_json::Value>,
}

struct Report {
    metrics: FunctionMetrics,
    sort: Metric,
}

impl Report {
    fn ranking(&self, rows: Ranked) -> Vec<Item> {
        let FunctionMetrics { subject, ledger, .. } = &self.metrics;
        ledger.ranking(&subject.document, &subject.hierarchy, rows, &self.sort)
    }

    fn columns(&self) -> impl Iterator<Item = (&String, Metric)> {
        let combine = if let Metric::Column(_, combine) = self.sort { combine } else { Combine::Sum };
        self.metrics.ledger.columns().iter().map(move |name| (name, Metric::Column(name.clone(), combine)))
    }

    /// The work of each category of op, such as `matmul`, with the most arithmetic first.
    fn categories(&self) -> Vec<(&str, Cost)> {
        let FunctionMetrics { subject, ledger, .. } = &self.metrics;
        let mut sums: Vec<(&str, Cost)> = Vec::new();
        for op in ledger.rows(&subject.document, &subject.hierarchy, Ranked::Ops, &Metric::Arithmetic) {
            let Item::Op(op) = op else { continue };
            let category = subject.document.meanings.category(op).unwrap_or("other");
            let cost = ledger.costs.own(&subject.document, op);
            match sums.iter_mut().find(|sum| sum.0 == category) {
                Some(sum) => sum.1 = sum.1 + cost,
                None => sums.push((category, cost)),
            }
        }
        sums.sort_by(|a, b| {
            b.1.flops.value.total_cmp(&a.1.flops.value).then(b.1.bytes.value.total_cmp(&a.1.bytes.value))
        });
        sums
    }

    fn unmatched(&self) -> impl Iterator<Item = (u64, &str, &str)> {
        self.metrics.ledger.numbers.iter().flat_map(|numbers| {
            let rows = &numbers.table.rows;
            numbers.unmatched.iter().map(|&(row, reason)| (rows[row].number, rows[row].key.as_str(), reason))
        })
    }

    fn print_json(&self) -> anyhow::Result<()> {
        #[derive(Serialize)]
        struct Json<'a> {
            function: String,
            total: Figures,
            categories: Vec<Entry<'a>>,
            ops: Vec<Entry<'a>>,
            groups: Vec<Entry<'a>>,
            dispatches: Vec<Entry<'a>>,
            matched_rows: usize,
            unmatched: Vec<serde_json::Value>,
        }
        let FunctionMetrics { subject, ledger, footprint, .. } = &self.metrics;
        let (document, hierarchy, costs) = (&*subject.document, &subject.hierarchy, &ledger.costs);
        let module = &document.module;
        let entry = |item: Item, cost: Cost| Entry {
            line: item.op().map(|op| module.line(op)),
            figures: Some(cost.into()),
            data: (self.columns())
                .filter_map(|(name, metric)| {
                    Some((name.clone(), ledger.reading(&metric, item)?.value.into()))
                })
                .collect(),
            ..Entry::default()
        };
        let op = |op: Op| {
            let (own, inclusive) = (costs.own(document, op), costs.inclusive(op));
            let inclusive = (inclusive != own).then(|| inclusive.into());
            Entry { name: Some(module.name(op)), inclusive, ..entry(Item::Op(op), own) }
        };
        let group = |item: Item| Entry {
            title: Some(subject.describe_item(item)),
            scope: scope_path(hierarchy, item),
            ..entry(item, ledger.cost(item))
        };
        let dispatch = |item: Item| Entry {
            kernel: item.op().map(|op| costs.kernel(document, op)),
            ..entry(item, ledger.cost(item))
        };
        let category = |(name, cost): (_, Cost)| Entry {
            name: Some(name),
            figures: Some(cost.into()),
            ..Entry::default()
        };
        let mut total = Figures::from(ledger.cost(Item::Group(ROOT)));
        total.0.extend([("parameter_bytes", footprint.parameters), ("peak_live_bytes", footprint.peak)]);
        let unmatched = |(row, key, reason)| serde_json::json!({ "row": row, "key": key, "reason": reason });
        print_json(&Json {
            function: hierarchy.function.title(module),
            total,
            categories: self.categories().into_iter().map(category).collect(),
            ops: module.ops().filter(|&it| document.whole(it) == it).map(op).collect(),
            groups: [Item::Group(ROOT)].into_iter().chain(self.ranking(Ranked::Groups)).map(group).collect(),
            dispatches: self.ranking(Ranked::Dispatches).into_iter().map(dispatch).collect(),
            matched_rows: ledger.numbers.as_ref().map_or(0, |numbers| numbers.count_matched_rows()),
            unmatched: self.unmatched().map(unmatched).collect(),
        })
    }

    fn write(&self, out: &mut Out, only: Option<Ranked>, top: usize) -> io::Result<()> {
        let FunctionMetrics { subject, ledger, .. } = &self.metrics;
        let (document, hierarchy) = (&*subject.document, &subject.hierarchy);
        writeln!(out, "{}", styled(STRONG, hierarchy.function.title(&document.module)))?;
        self.metrics
            .format_totals()
            .iter()
            .try_for_each(|(name, text)| writeln!(out, "  {name:<12}{text}"))?;
        if only.is_none() {
            writeln!(
                out,
                "\n{}",
                styled(STRONG, format!("{}  Category", cells(["FLOP", "Bytes", "FLOP/B"])))
            )?;
            for (category, cost) in self.categories() {
                let figures = Metric::BUILTIN.map(|metric| figure(metric.of(cost)));
                writeln!(out, "{}  {}", cells(figures), printable(category))?;
            }
        }
        let metrics: Vec<Metric> = Metric::BUILTIN.into_iter().chain(self.columns().map(|it| it.1)).collect();
        for rows in only.map_or(vec![Ranked::Groups, Ranked::Dispatches, Ranked::Ops], |only| vec![only]) {
            let items = self.ranking(rows);
            if !items.is_empty() || only.is_some() {
                let headings = cells(metrics.iter().map(Metric::heading).chain(["Line"]));
                writeln!(out, "\n{}", styled(STRONG, format!("{headings}  {rows:?} ({})", items.len())))?;
            }
            for &item in items.iter().take(top) {
                let line = item.op().map_or(String::new(), |op| document.module.line(op).to_string());
                let figures = metrics.iter().map(|metric| figure(ledger.reading(metric, item))).chain([line]);
                let RowDescription { name, context } = self.metrics.describe_row(rows, item);
                writeln!(out, "{}  {}  {}", cells(figures), printable(&name), styled(FAINT, context))?;
            }
        }
        if let Some(numbers) = &ledger.numbers {
            let (count, all) = (numbers.unmatched.len(), numbers.table.rows.len());
            writeln!(out, "\n{count} of {all} rows of {} match no op", printable(&numbers.table.name))?;
        }
        let mut unmatched = self.unmatched().take(MAX_UNMATCHED);
        unmatched.try_for_each(|(row, key, reason)| writeln!(out, "{row:>8}  {}: {reason}", printable(key)))
    }
}

fn figure(amount: Option<Amount>) -> String {
    amount.map_or("-".into(), |amount| amount.to_string())
}

fn cells(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    texts.into_iter().map(|text| format!("{:>9}", printable(&clip(text.as_ref(), 8)))).collect()
}

fn passes(timeline: &Timeline, is_json: bool) -> anyhow::Result<()> {
    #[derive(Serialize)]
    struct Row<'a> {
        index: usize,
        pass: &'a str,
        #[serde(flatten)]
        figures: Figures,
    }
    let mut rows: Vec<(usize, &str, Cost)> = Vec::new();
    let mut costs = SnapshotCosts::default();
    for (index, _) in timeline.steps().iter().enumerate().filter(|(_, step)| !step.side && !step.partial) {
        let cost = costs.compute_cost(timeline, index)?;
        if rows.last().is_none_or(|last| last.2 != cost) {
            rows.push((index, timeline.get_cause_step(index).pass(), cost));
        }
    }
    if is_json {
        let rows: Vec<_> =
            rows.into_iter().map(|(index, pass, cost)| Row { index, pass, figures: cost.into() }).collect();
        return print_json(&std::collections::BTreeMap::from([("snapshots", rows)]));
    }
    print(|out| {
        writeln!(out, "{}", styled(STRONG, format!("{}  Pass", cells(["#", "FLOP", "Bytes"]))))?;
        rows.iter().try_for_each(|(index, pass, cost)| {
            let figures = [index.to_string(), cost.flops.to_string(), cost.bytes.to_string()];
            writeln!(out, "{}  {}", cells(figures), printable(pass))
        })
    })
}
