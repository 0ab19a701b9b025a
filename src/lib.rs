//! A fast GPU viewer for compiler IR.
//!
//! weir reads what a compiler printed into one model, finds its groups and what each pass did to it, and lays it
//! out. With default features off, the crate does all that without the GPU stack or the command line.
//!
//! # Reading
//!
//! [`formats::read`] takes any format that weir knows, from [`input::read`] or from memory. The page of [`ir`]
//! describes the model.
//!
//! ```
//! use weir::input::Source;
//!
//! let text = "func.func @f(%x: f32) -> f32 {\n %y = math.exp %x : f32\n return %y : f32\n}";
//! let module = weir::formats::read(Source::new("f.mlir", text))?;
//! let exp = module.op_at_line(2).unwrap();
//! let users = module.results(exp).flat_map(|result| module.users(result));
//! assert!(users.map(|user| module.name(user.op)).eq(["func.return"]));
//! # anyhow::Ok(())
//! ```
//!
//! # Laying out
//!
//! A [`Document`](analysis::Document) is a module with what the profiles say its ops mean. A
//! [`View`](workspace::view::View) of it gives nodes and edges, and a position for each. [`layout`] does the same
//! for any graph of boxes.
//!
//! ```
//! use weir::analysis::Document;
//! use weir::profile::Profiles;
//! use weir::workspace::view::{Options, Timings, View};
//!
//! # let text = "func.func @f(%x: f32) -> f32 {\n %y = math.exp %x : f32\n return %y : f32\n}";
//! # let module = weir::formats::read(weir::input::Source::new("f.mlir", text))?;
//! let document = Document::new(module, &Profiles::builtin());
//! let (_, graph, drawing) = View::open(document.into(), &Options::default(), &mut Timings::default())?;
//! assert_eq!(graph.title(1), "exp");
//! assert!(drawing.boxes[1].bottom() < drawing.boxes[2].y);
//! # anyhow::Ok(())
//! ```
//!
//! # Following passes
//!
//! A [`Timeline`](workspace::timeline::Timeline) is a pass log or a directory of dumps, as whole modules.
//! [`matching::compare`] relates the ops of any two.
//!
//! ```no_run
//! use weir::ir::Progress;
//! use weir::profile::Profiles;
//! use weir::workspace::timeline::Timeline;
//!
//! let timeline = Timeline::open(&["passes.log".into()], Profiles::builtin(), &Progress::default())?;
//! for (index, step) in timeline.steps().iter().enumerate() {
//!     println!("{} removed {} ops", step.pass(), timeline.summary(index)?.counts.removed);
//! }
//! # anyhow::Ok(())
//! ```

pub mod analysis;
#[doc(hidden)]
pub mod app;
mod buckets;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod export;
pub mod formats;
pub mod geometry;
pub mod graph;
pub mod input;
pub mod ir;
pub mod layout;
pub mod matching;
pub mod profile;
#[cfg(feature = "gpu")]
#[doc(hidden)]
pub mod render;
pub mod scene;
pub mod series;
pub mod task;
#[cfg(feature = "gpu")]
#[doc(hidden)]
pub mod ui;
pub mod workspace;
