//! Graphs and layouts: random diagrams through the library, and real models through `weir export`.

mod cancellation;
mod changes;
#[path = "../common/mod.rs"]
mod common;
mod faults;
mod layout;
mod search;
mod views;
