//! A view, or some of its IR, in the formats of other programs. An [`Export`] is written synchronously to a [`Target`].
//! The writer of each format takes a stream, and knows no files.

pub mod dot;
#[cfg(feature = "gpu")]
pub mod gif;
pub mod html;
pub mod json;
pub mod mlir;
mod notation;
mod options;
mod page;
#[cfg(feature = "gpu")]
pub mod png;
#[cfg(feature = "gpu")]
mod raster;
mod region;
pub mod svg;
mod target;
mod view_export;
mod walker;
mod write;

pub use options::{ExportOptions, Part, parse_picture_size};
pub use region::ExportRegion;
pub use target::{Format, Target};
pub use view_export::Export;
