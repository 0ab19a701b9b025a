//! The one model that every format is read into.
//!
//! A [`Module`] owns its text and flat arrays of ops, values, blocks, regions and locations, which
//! `u32` handles index. Nothing holds a string of its own: names are interned, and all else is a
//! [`Span`] of the text. Attributes, line numbers, users and the symbol table are worked out when
//! first asked for.
//!
//! Ops are stored in text order, each before the ops of its regions. So comparing two [`Op`]s
//! compares their places in the file, and an op's descendants are the run that follows it.
//!
//! A handle means something only to the module that gave it out. Using it on another may panic.

mod aliases;
mod attribute;
mod builder;
mod constant;
mod diagnostic;
mod expansion;
mod fingerprint;
mod handles;
mod hash;
mod location;
mod mention;
mod module;
mod progress;
mod shape;
mod speller;
mod symbols;
mod syntax;
mod text;
mod values;

pub use aliases::AliasDefinition;
pub use attribute::Attribute;
pub use builder::{Builder, OpParts, Successor};
pub use constant::Constant;
pub use diagnostic::Diagnostic;
pub use fingerprint::Digest;
pub use handles::{Block, Loc, Name, Op, Region, Span, Value};
pub use hash::{hash_text, mix};
pub use location::{Leaf, Location, LocationData};
pub use mention::{Mention, PhiPair, UndecodedKind, UndecodedPart};
pub use module::Module;
pub use progress::Progress;
pub use shape::{Shape, bit_width};
pub use speller::Speller;
pub use syntax::{Piece, Syntax};
pub use text::{clip, file_name, list_items, printable};
pub use values::{Definition, Use};

/// Gives handles `new` and `index`, and side tables keyed by them.
pub use cranelift_entity::{EntityRef, SecondaryMap};
