//! The panel on the left: what the module holds, as lists.

use egui::Ui;

use super::changes::ChangeList;
use super::cost::CostTable;
use super::tree::{Nesting, Tree};
use super::{counts, session};
use crate::analysis::hierarchy::Item;
use crate::analysis::{Census, Document, Function};
use crate::app::{Command, OutlineTab, ViewCommand};
use crate::graph::{Subject, grouped_digits};
use crate::input::FileSystem;
use crate::ir::{Module, Op};
use crate::ui::context::PanelContext;
use crate::ui::memo::{ArcKey, AsyncMemo, ChangeDetector};
use crate::ui::widgets::{Row, field, heading, list};

/// A line in the list of symbols.
struct SymbolRow {
    op: Op,
    title: String,
    depth: usize,
    op_count: usize,
}

#[derive(Default)]
pub struct OutlinePanel {
    filter: String,
    groups: Tree,
    regions: Tree,
    symbols: AsyncMemo<ArcKey<Module>, Vec<SymbolRow>>,
    census: AsyncMemo<(ArcKey<Document>, Function), Census>,
    changes: ChangeList,
    cost: CostTable,
    current_hit: ChangeDetector<Option<usize>>,
}

impl OutlinePanel {
    pub fn ui(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let tab = tab_bar_ui(ui, context);
        ui.separator();
        match tab {
            OutlineTab::Counts | OutlineTab::Values => {
                let document = context.displayed.document();
                let function = context.displayed.view.function();
                let census = self.census.get(context.jobs, (ArcKey::new(document), function), || {
                    let document = document.clone();
                    move |_: &dyn FileSystem| Census::new(&document, function)
                });
                match census {
                    Some(census) if tab == OutlineTab::Counts => counts::ui(ui, census, context),
                    Some(census) => values_ui(ui, census, context),
                    None => {}
                }
            }
            OutlineTab::Outline => {
                self.symbols_ui(ui, context);
                heading(ui, "Groups");
                field(ui, "Filter the groups", "Filter", &mut self.filter, f32::INFINITY);
                self.groups.ui(ui, Nesting::Groups, &self.filter, context);
            }
            OutlineTab::Ops => self.regions.ui(ui, Nesting::Regions, "", context),
            OutlineTab::Cost => self.cost.ui(ui, context),
            OutlineTab::Hits => self.hits_ui(ui, context),
            OutlineTab::Changes => self.changes.ui(ui, context),
            OutlineTab::Session => session::ui(ui, context),
            OutlineTab::Problems => problems_ui(ui, context),
        }
        ui.take_available_space();
    }

    fn symbols_ui(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let subject = &context.displayed.view.subject;
        let function = subject.hierarchy.function;
        if subject.functions.len() > 1 && subject.functions.contains(&Function::TopLevel) {
            let row =
                Row { text: "top level", is_selected: function == Function::TopLevel, ..Row::default() };
            if row.ui(ui).row.clicked() {
                context.send(ViewCommand::ShowFunction(Function::TopLevel));
            }
        }
        let prepare = || {
            let subject = subject.clone();
            move |_: &dyn FileSystem| list_symbols(&subject)
        };
        // The previous snapshot's list stays until the next is ready, but its ops cannot be gone to.
        let is_current =
            self.symbols.get(context.jobs, ArcKey::new(&subject.document.module), prepare).is_some();
        let Some(symbols) = self.symbols.get_latest() else { return };
        list(ui, "symbols", symbols.len(), ui.available_height() / 3.0, None, |ui, index| {
            let SymbolRow { op, ref title, depth, op_count } = symbols[index];
            let aside = if op_count == 0 { String::new() } else { grouped_digits(op_count as u64) };
            let row = Row {
                text: title,
                aside: &aside,
                depth,
                is_selected: function == Function::Body(op),
                ..Row::default()
            };
            if row.ui(ui).row.clicked() && is_current {
                context.send(ViewCommand::GoTo(vec![Item::Op(op)]));
            }
        });
    }

    fn hits_ui(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let search = &context.project.view.search;
        let subject = &context.displayed.view.subject;
        if search.hits.is_empty() {
            ui.weak("Nothing matches. Terms are text or /a regex/, after op:, name:, type:, attr:, loc: or label:. A minus in front excludes.");
        }
        let revealed_index = search.current.filter(|_| self.current_hit.update(search.current));
        list(ui, "hits", search.hits.len(), f32::INFINITY, revealed_index, |ui, index| {
            let hit = search.hits[index];
            let line = hit.op().map_or(String::new(), |op| subject.document.module.line(op).to_string());
            let row = Row {
                text: &subject.describe_item(hit),
                aside: &line,
                is_selected: search.current == Some(index),
                ..Row::default()
            };
            if row.ui(ui).row.clicked() {
                context.send(ViewCommand::GoToHit(index));
            }
        });
    }
}

/// Draws the tabs that have something to show, and returns the one that is open.
fn tab_bar_ui(ui: &mut Ui, context: &mut PanelContext) -> OutlineTab {
    let mut tabs =
        vec![OutlineTab::Outline, OutlineTab::Ops, OutlineTab::Counts, OutlineTab::Values, OutlineTab::Cost];
    if context.project.is_series() {
        tabs.push(OutlineTab::Changes);
    }
    tabs.push(OutlineTab::Session);
    if !context.project.view.search.text.is_empty() {
        tabs.push(OutlineTab::Hits);
    }
    if !context.displayed.document().module.diagnostics().is_empty() {
        tabs.push(OutlineTab::Problems);
    }
    let open_tab = Some(context.state.outline_tab).filter(|tab| tabs.contains(tab)).unwrap_or_default();
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 6.0;
        for tab in tabs {
            if ui.selectable_label(tab == open_tab, format!("{tab:?}")).clicked() {
                context.send(Command::ShowTab(tab));
            }
        }
    });
    open_tab
}

fn list_symbols(subject: &Subject) -> Vec<SymbolRow> {
    let module = &subject.document.module;
    let is_function = |op: Op| Function::holding(module, &subject.functions, op) == Function::Body(op);
    let is_listed =
        |&op: &Op| module.symbol(op).is_some() || (!module.regions(op).is_empty() && is_function(op));
    let create_row = |op: Op| SymbolRow {
        op,
        title: Function::Body(op).title(module),
        depth: module.ancestors(op).filter(is_listed).count(),
        op_count: module.descendants(op).len(),
    };
    module.ops().filter(is_listed).map(create_row).collect()
}

fn values_ui(ui: &mut Ui, census: &Census, context: &mut PanelContext) {
    let Document { module, meanings } = &**context.displayed.document();
    list(ui, "values", census.values.len(), f32::INFINITY, None, |ui, index| {
        let value = census.values[index];
        let text = format!("{} {}", module.value_name(value), meanings.type_of(module, value));
        let item = Item::defining(module, value);
        let is_selected = item.is_some() && context.displayed.selection.get_primary() == item;
        let row = Row {
            text: &text,
            aside: &format!("{}×", module.users(value).len()),
            is_selected,
            ..Row::default()
        };
        if row.ui(ui).row.clicked() {
            context.send(ViewCommand::GoTo(Vec::from_iter(item)));
        }
    });
}

fn problems_ui(ui: &mut Ui, context: &mut PanelContext) {
    let module = &context.displayed.document().module;
    list(ui, "problems", module.diagnostics().len(), f32::INFINITY, None, |ui, index| {
        let diagnostic = &module.diagnostics()[index];
        let text = format!("{}:{} {}", diagnostic.line, diagnostic.column, diagnostic.message);
        let row = Row { text: &text, ..Row::default() }.ui(ui).row;
        if row.on_hover_ui(|ui| _ = ui.monospace(diagnostic.render(module))).clicked()
            && let Some(op) = module.op_at_line(diagnostic.line)
        {
            context.send(ViewCommand::GoTo(vec![Item::Op(op)]));
        }
    });
}
