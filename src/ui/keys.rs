//! Turns key presses and mouse buttons into commands.

use egui::{Event, Key, Modifiers, PointerButton};

use super::command_table::list_menu_items;
use crate::app::{AppState, Command, SessionCommand, TimelineCommand, ViewCommand};
use crate::matching::Direction;

/// Removes the events that are commands from this frame's input, and returns those commands.
pub fn take_commands(ctx: &egui::Context, state: &AppState) -> Vec<Command> {
    // A widget that has the keyboard keeps its own keys.
    let mut is_keyboard_free = state.dialog.is_none()
        && ctx.memory(|memory| memory.focused().is_none())
        && !egui::Popup::is_any_open(ctx);
    let is_typing = ctx.egui_wants_keyboard_input();
    let mut commands = Vec::new();
    ctx.input_mut(|input| {
        input.events.retain(|event| {
            let command = match *event {
                Event::Key { key, pressed: true, modifiers, .. } if is_keyboard_free || modifiers.command => {
                    let command = find_presentation_command(state, key, modifiers)
                        .or_else(|| find_command(key, modifiers));
                    command.filter(|command| {
                        !(is_typing && matches!(command, Command::Session(SessionCommand::UndoLink)))
                    })
                }
                Event::Copy if !is_typing => Some(Command::CopySelection),
                Event::PointerButton { button: PointerButton::Extra1, pressed: true, .. } => {
                    Some(ViewCommand::Back.into())
                }
                Event::PointerButton { button: PointerButton::Extra2, pressed: true, .. } => {
                    Some(ViewCommand::Forward.into())
                }
                // The `/` that asks for the search box is not part of the query, but what follows it is.
                Event::Text(_)
                    if is_keyboard_free && matches!(commands.last(), Some(Command::FocusSearch)) =>
                {
                    is_keyboard_free = false;
                    return false;
                }
                _ => None,
            };
            let is_command = command.is_some();
            commands.extend(command);
            !is_command
        });
    });
    commands
}

/// Punctuation takes Shift on some keyboards, so Shift counts only where it distinguishes two commands.
fn find_command(key: Key, modifiers: Modifiers) -> Option<Command> {
    let key = if key == Key::Equals { Key::Plus } else { key };
    let find_item = |modifiers: Modifiers| {
        list_menu_items().find(|item| {
            item.shortcut.is_some_and(|shortcut| {
                shortcut.logical_key == key && modifiers.matches_exact(shortcut.modifiers)
            })
        })
    };
    find_item(modifiers)
        .or_else(|| find_item(Modifiers { shift: false, ..modifiers }))
        .map(|item| item.command.clone())
}

/// The keys that mean something else in a presentation. A clicker sends Page Up and Page Down.
fn find_presentation_command(state: &AppState, key: Key, modifiers: Modifiers) -> Option<Command> {
    if state.presentation_mode.is_none() || modifiers.any() {
        return None;
    }
    match key {
        Key::Space | Key::ArrowRight | Key::ArrowDown => {
            Some(TimelineCommand::TurnSlide(Direction::Forward).into())
        }
        Key::Backspace | Key::ArrowLeft | Key::ArrowUp => {
            Some(TimelineCommand::TurnSlide(Direction::Backward).into())
        }
        // Escape dismisses a notice before it ends the presentation.
        Key::Escape if state.notices.is_empty() => Some(Command::TogglePresentation),
        _ => None,
    }
}
