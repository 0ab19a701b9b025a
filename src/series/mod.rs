//! Pass logs and folders of dumps, as a series of whole modules.
//!
//! A nested pass prints only the function or executable that it ran on. [`Series`] takes the dumps
//! in order, finds where each such fragment belongs, and remembers just that: no text is kept. A
//! snapshot is then a [`Recipe`], which says what to splice into what.
//!
//! What headers and dumps look like is behind [`Grammar`]. The rest knows no format, and reads no files.

mod causes;
mod clean;
mod dump;
mod grammar;
mod headers;
mod index;
mod llvm;
mod mlir;
mod names;
mod printed;
mod program;
mod recipe;
mod splice;
mod step;

pub use causes::Cause;
pub use clean::clean;
pub use grammar::{Body, Grammar, LANDMARK, Part, is_incomplete};
pub use headers::{find_header, read_header};
pub use index::Series;
pub use names::{FileRole, describe_files, sort_files};
pub use printed::Printed;
pub use recipe::Recipe;
pub use step::{Header, Step, Target, When};
