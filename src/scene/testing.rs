//! Scenes for unit tests.

use std::sync::Arc;

use super::{Scene, Style, build_diagram};
use crate::analysis::{Document, Function};
use crate::graph::{Filter, Graph, Subject};
use crate::input::Source;
use crate::layout::Wrap;
use crate::profile::Profiles;
use crate::task::Cancellation;

/// The flat graph of a function whose argument is used by `user_count` ops, and its scene. The argument is node 0,
/// and edge `i` leads from it to node `i + 1`.
pub fn build_fan_out(user_count: usize) -> (Graph, Scene) {
    let body: String = (0..user_count).map(|index| format!("%{index} = math.exp %x : f32\n")).collect();
    let source = Source::new("test.mlir", format!("func.func @f(%x: f32) {{\n{body}}}"));
    let document = Arc::new(Document::new(crate::formats::read(source).unwrap(), &Profiles::builtin()));
    let function = Function::named(&document.module, "f").unwrap();
    let subject = Subject::new(document, function, true).into();
    Cancellation::run_to_completion(|cancellation| {
        let graph = Graph::build(subject, &Filter::default(), None, cancellation)?;
        let drawing = build_diagram(&graph, Style::default(), Wrap::Never, cancellation)?.lay_out();
        let scene = Scene::build(&graph, drawing, Style::default(), cancellation)?;
        Ok((graph, scene))
    })
}
