//! The Changes tab: every change in the module, each of which leads to its op.

use egui::Ui;

use crate::analysis::hierarchy::Item;
use crate::app::ViewCommand;
use crate::graph::{Comparison, Event, Filter};
use crate::input::FileSystem;
use crate::ui::context::PanelContext;
use crate::ui::memo::{ArcKey, AsyncMemo};
use crate::ui::widgets::{Row, list};

/// The most changes outside any op that are listed.
const MAX_MODULE_CHANGES: usize = 20;

#[derive(Default)]
pub struct ChangeList {
    visible_events: AsyncMemo<(ArcKey<Comparison>, Filter), Vec<Event>>,
}

impl ChangeList {
    pub fn ui(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let view = &context.displayed.view;
        let Some(comparison) = &view.comparison else {
            ui.weak("This pass changed nothing, or there is nothing before it. ] goes to the next change.");
            return;
        };
        for change in comparison.matched.module_changes().iter().take(MAX_MODULE_CHANGES) {
            Row { text: &format!("~ {change}"), ..Row::default() }.ui(ui);
        }
        // Open groups hide no change, so they are left out of the key.
        let filter = Filter { open: Default::default(), ..view.filter.clone() };
        let events = self.visible_events.get(context.jobs, (ArcKey::new(comparison), filter.clone()), || {
            let comparison = comparison.clone();
            let document = view.document().clone();
            move |_: &dyn FileSystem| {
                comparison
                    .events
                    .iter()
                    .copied()
                    .filter(|&event| !comparison.is_hidden(event, &document, &filter))
                    .collect()
            }
        });
        let Some(events) = events else { return };
        if events.len() < comparison.events.len() {
            ui.weak(format!(
                "{} more are in aux ops, which A shows.",
                comparison.events.len() - events.len()
            ));
        }
        list(ui, "changes", events.len(), f32::INFINITY, None, |ui, index| {
            let event = events[index];
            let item = comparison.place(event).map(Item::Op);
            let name = match event {
                Event::Removed(index) => {
                    comparison.before.title(comparison.matched.removed()[index].op).to_owned()
                }
                Event::Added(op) | Event::Changed(op) => view.subject.describe_item(Item::Op(op)),
            };
            let is_selected =
                !matches!(event, Event::Removed(_)) && context.displayed.selection.get_primary() == item;
            let row =
                Row { text: &format!("{} {name}", comparison.glyph(event)), is_selected, ..Row::default() }
                    .ui(ui)
                    .row;
            if row.on_hover_ui(|ui| _ = ui.label(comparison.describe(event, view.document()))).clicked()
                && let Some(item) = item
            {
                context.send(ViewCommand::GoTo(vec![item]));
            }
        });
    }
}
