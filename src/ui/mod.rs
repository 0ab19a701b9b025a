//! The window: winit, and egui panels that read the `AppState` and return commands.
//!
//! [`App`] is the whole interface but needs neither a window nor a GPU, so tests drive it as a user would.

mod app;
mod canvas;
mod canvas_frame;
mod command_table;
mod context;
mod dialogs;
mod headless;
mod keys;
mod memo;
mod menus;
mod minimap;
mod painter;
mod panels;
mod presentation;
mod search_box;
mod status;
mod style;
mod timeline;
mod timeline_chips;
mod timeline_plot;
mod widgets;
mod window;

pub use app::App;
pub use canvas_frame::CanvasFrame;
pub use command_table::{MenuItem, list_menu_items};
pub use headless::Headless;
pub use window::{has_display, run};
