//! The bar along the top: menus, Back and Forward, the function's path, and the search box.

use egui::accesskit::Role;
use egui::{Align, Button, Layout, RichText, Ui, WidgetInfo};

use super::command_table::{MENUS, MenuItem};
use super::search_box::SearchBox;
use super::widgets::sign_button;
use crate::app::{AppState, Command, FilePurpose, Project, TimelineCommand, ViewCommand};
use crate::graph::Look;
use crate::ir::printable;

pub fn ui(ui: &mut Ui, state: &AppState, search_box: &mut SearchBox, commands: &mut Vec<Command>) {
    egui::MenuBar::new().ui(ui, |ui| {
        for menu in MENUS {
            let button = ui.menu_button(menu.name, |ui| {
                for item in menu.items {
                    item_ui(ui, item, state, commands);
                }
                match menu.name {
                    "File" => recent_files_ui(ui, state, commands),
                    "Present" => monitors_ui(ui, state, commands),
                    _ => {}
                }
            });
            button
                .response
                .widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{} menu", menu.name)));
        }
        if let Some(project) = &state.project {
            ui.separator();
            navigation_ui(ui, project, commands);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| search_box.ui(ui, project, commands));
        }
    });
}

fn navigation_ui(ui: &mut Ui, project: &Project, commands: &mut Vec<Command>) {
    if sign_button(ui, "←", "Back", project.view.history.can_go_back()) {
        commands.push(ViewCommand::Back.into());
    }
    if sign_button(ui, "→", "Forward", project.view.history.can_go_forward()) {
        commands.push(ViewCommand::Forward.into());
    }
    let view = &project.view.displayed().view;
    let module = &view.document().module;
    let mut path = view.function().title(module);
    // The outermost module holds everything, so its name says nothing.
    for op in module.outwards(view.function().op()).skip(1).filter(|&op| module.parent(op).is_some()) {
        if let Some(symbol) = module.symbol(op) {
            path = format!("@{symbol} › {path}");
        }
    }
    ui.label(RichText::new(printable(&Look::Value.cut(&path, 72))).monospace());
    if view.subgraph.is_some() && sign_button(ui, "subgraph ×", "Leave the subgraph", true) {
        commands.push(ViewCommand::LeaveSubgraph.into());
    }
}

fn item_ui(ui: &mut Ui, item: &MenuItem, state: &AppState, commands: &mut Vec<Command>) {
    let indicator = match get_toggle_state(&item.command, state) {
        Some(true) => "●",
        Some(false) => "○",
        None => " ",
    };
    let button = Button::new((RichText::new(indicator).monospace().weak(), item.name));
    let response = ui.add(button.shortcut_text(item.format_shortcut(ui.ctx())));
    response.widget_info(|| WidgetInfo::labeled(Role::MenuItem, true, item.name));
    if response.clicked() {
        commands.push(item.command.clone());
    }
}

/// For a command that switches something on and off, whether that is on.
pub fn get_toggle_state(command: &Command, state: &AppState) -> Option<bool> {
    let settings = &state.config.settings;
    let project = state.project.as_ref();
    Some(match command {
        Command::TogglePanel(panel) => state.get_panels().contains(*panel),
        Command::ToggleMinimap => settings.minimap,
        Command::ToggleTheme => settings.light_theme,
        Command::ToggleWheelZoom => settings.wheel_zooms,
        Command::TogglePresentation => state.presentation_mode.is_some(),
        Command::View(ViewCommand::Toggle(option)) => project?.view.is_enabled(*option),
        Command::View(ViewCommand::ToggleHeat(metric)) => {
            project?.view.displayed().heat.as_ref() == Some(metric)
        }
        Command::Timeline(TimelineCommand::TogglePlayback) => project?.presentation.is_playing(),
        Command::Timeline(TimelineCommand::ToggleBaseline) => project?.cursor.baseline.is_some(),
        Command::Timeline(TimelineCommand::TogglePin) => project?.cursor.is_pinned,
        Command::Timeline(TimelineCommand::ToggleFunctionPasses) => project?.cursor.is_limited_to_function(),
        Command::Timeline(TimelineCommand::ToggleSidePrograms) => project?.cursor.shows_side_programs,
        _ => return None,
    })
}

fn monitors_ui(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    ui.separator();
    let chosen = state.find_chosen_monitor();
    if ui.radio(chosen.is_none(), "The window's own monitor").clicked() {
        commands.push(Command::SetMonitor(None));
    }
    for (index, name) in state.monitors.iter().enumerate() {
        if ui.radio(chosen == Some(index), printable(name)).clicked() {
            commands.push(Command::SetMonitor(Some(name.clone())));
        }
    }
}

fn recent_files_ui(ui: &mut Ui, state: &AppState, commands: &mut Vec<Command>) {
    let recent = &state.config.settings.recent;
    if !recent.is_empty() {
        ui.separator();
    }
    for path in recent {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if ui.button(printable(&name)).on_hover_text(path.to_string_lossy()).clicked() {
            commands.push(Command::UseFiles(FilePurpose::Document, vec![path.clone()]));
        }
    }
}
