//! Sessions: what the user has found out about a timeline, in a small JSON file.
//!
//! The [`Session`] is the only record. An entry that cannot be attached to the dumps at hand is ignored but stays in
//! it, so the next save loses nothing. A [`SessionStore`] holds it in memory, and [`SessionFiles`] writes it.

mod files;
mod format;
mod inputs;
mod merge;
mod open;
mod recovery;
mod rill;
mod store;

pub use files::SessionFiles;
pub use format::{Dump, Input, Link, NamedView, OpRef, Probe, Session, schema};
pub use inputs::describe_inputs;
pub use open::{OpenedSession, is_json_file, is_session_file, open_session};
pub use store::SessionStore;
