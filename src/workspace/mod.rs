//! What is open, with no interface state: a timeline, its session and attachments, and the views of its snapshots.

#[doc(hidden)]
pub mod attachments;
pub(crate) mod file_names;
#[doc(hidden)]
pub mod metrics;
#[doc(hidden)]
pub mod open;
#[doc(hidden)]
pub mod probes;
#[doc(hidden)]
pub mod profiles;
#[doc(hidden)]
pub mod session;
pub mod timeline;
pub mod view;
