//! The list of keys.

use egui::Ui;

use crate::ui::command_table::MENUS;
use crate::ui::widgets::{Row, heading};

const MOUSE_ACTIONS: [(&str, &str); 7] = [
    ("Pan", "Drag"),
    ("Zoom about the pointer", "Wheel, pinch"),
    ("Select and trace", "Click"),
    ("Add to the selection", "Shift+click, Shift+drag"),
    ("Open or close, or enter the callee", "Double click"),
    ("Go to a long edge's other end", "Click it"),
    ("Copy a detail", "Click it"),
];

pub fn ui(ui: &mut Ui) {
    let screen = ui.ctx().content_rect();
    ui.set_width(960.0_f32.min(screen.width() - 48.0));
    ui.heading("Keys and mouse");
    egui::ScrollArea::vertical().min_scrolled_height(screen.height() - 160.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.columns(2, |columns| {
            heading(&mut columns[0], "Mouse");
            for (text, aside) in MOUSE_ACTIONS {
                Row { text, aside, ..Row::default() }.ui(&mut columns[0]);
            }
            for (index, menu) in MENUS.iter().enumerate() {
                let ui = &mut columns[usize::from(index >= MENUS.len() / 2)];
                heading(ui, menu.name);
                for item in menu.items.iter().filter(|item| item.shortcut.is_some()) {
                    Row { text: item.name, aside: &item.format_shortcut(ui.ctx()), ..Row::default() }.ui(ui);
                }
            }
        });
    });
}
