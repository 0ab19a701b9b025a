//! How many ops of each kind the function has. A count selects its ops, or hides them.

use egui::Ui;

use crate::analysis::Census;
use crate::analysis::hierarchy::Item;
use crate::app::ViewCommand;
use crate::graph::grouped_digits;
use crate::ir::Op;
use crate::ui::context::PanelContext;
use crate::ui::widgets::{Row, heading, list, sign_button};

pub fn ui(ui: &mut Ui, census: &Census, context: &mut PanelContext) {
    egui::ScrollArea::vertical().show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (text, count) in [("ops", census.ops), ("values", census.values.len()), ("edges", census.uses)] {
            Row { text, aside: &grouped_digits(count as u64), ..Row::default() }.ui(ui);
        }
        class_ui(ui, "disconnected ops", &census.disconnected, context);
        for (title, classes) in
            [("By dialect", &census.dialects), ("By label", &census.labels), ("By op", &census.names)]
        {
            if !classes.is_empty() {
                heading(ui, title);
                list(ui, title, classes.len(), 600.0, None, |ui, index| {
                    class_ui(ui, &classes[index].0, &classes[index].1, context)
                });
            }
        }
    });
}

fn class_ui(ui: &mut Ui, text: &str, ops: &[Op], context: &mut PanelContext) {
    let is_hidden = !ops.is_empty() && ops.iter().all(|op| context.displayed.view.filter.hidden.contains(op));
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.visuals_mut().button_frame = false;
        let (sign, verb) = if is_hidden { ("○", "Show") } else { ("●", "Hide") };
        if sign_button(ui, sign, &format!("{verb} {text}"), !ops.is_empty()) {
            context.send(ViewCommand::SetHidden { ops: ops.into(), is_hidden: !is_hidden });
        }
        let row = Row { text, aside: &grouped_digits(ops.len() as u64), ..Row::default() };
        if row.ui(ui).row.clicked() {
            context.send(ViewCommand::Select(ops.iter().copied().map(Item::Op).collect()));
        }
    });
}
