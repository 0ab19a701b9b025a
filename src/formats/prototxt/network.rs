//! The layers of a network, and the version of each blob that they read.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::shapes::{self, Blob, Shape};
use super::tree::{Field, Message};
use crate::formats::emitter::Emitter;
use crate::ir::clip;
use crate::profile::import::{Import, ImportDrop, ImportPhases};
use crate::profile::nearest;

/// How many unknown blobs get a search for the name that was meant, and among how many of the latest blobs.
const MAX_SUGGESTIONS: usize = 20;
const MAX_CANDIDATES: usize = 2000;
/// Names longer than this are not compared.
const MAX_NAME_BYTES: usize = 128;

pub(super) struct Layer<'a, 't> {
    pub text: &'t str,
    pub message: Message<'a, 't>,
    pub name: Cow<'a, str>,
    /// Its type, after `opName.map`.
    pub kind: &'a str,
    /// Positions among the network's blobs.
    pub inputs: SmallVec<usize, 2>,
    pub outputs: Range<usize>,
    /// It is neither dropped nor of another phase.
    pub is_active: bool,
}

#[derive(Default)]
pub(super) struct Network<'a, 't> {
    pub layers: Vec<Layer<'a, 't>>,
    pub blobs: Vec<Blob<'a>>,
}

struct Wiring<'a, 'o, 't> {
    network: Network<'a, 't>,
    import: &'a Import,
    out: &'o mut Emitter<'t>,
    latest: FxHashMap<&'a str, usize>,
    /// The blobs that layers which are left out would make.
    left_out: FxHashSet<&'a str>,
    suggestions: usize,
}

impl<'a, 't> Network<'a, 't> {
    pub fn new(
        root: Message<'a, 't>,
        import: &'a Import,
        phase: Option<&str>,
        out: &mut Emitter<'t>,
    ) -> Self {
        let (network, latest, left_out, suggestions) = Default::default();
        let mut wiring = Wiring { network, import, out, latest, left_out, suggestions };
        if import.net_inputs != Some(false) {
            wiring.inputs(root);
        }
        let list = import.nodes.list.iter().find(|&name| root.messages(name).next().is_some());
        for (field, message) in root.fields().filter(|(field, _)| field.scalar.is_none()) {
            if list.is_some_and(|list| list == field.name) {
                wiring.layer(field, message, phase);
            } else if import.nodes.list.iter().any(|other| other == field.name) {
                wiring.out.report(
                    field.name,
                    "{} is not read, since the file also lists layers under another name",
                );
            }
        }
        wiring.network
    }
}

impl<'a, 't> Wiring<'a, '_, 't> {
    fn inputs(&mut self, root: Message<'a, 't>) {
        let (mut listed, dims) = (root.messages("input_shape"), shapes::dims(root, "input_dim"));
        let mut runs = dims.as_chunks::<4>().0.iter();
        for (field, name) in root.scalars("input") {
            let run = runs.next().map(|run| Shape::from(run.as_slice()));
            let shape = listed.next().map(|shape| shapes::dims(shape, "dim")).or(run);
            let first = self.network.blobs.len();
            self.latest.insert(name, first);
            self.network.blobs.push(Blob { name, shape: shape.filter(shapes::is_plausible) });
            let (message, inputs) = Default::default();
            let (text, name, outputs) = (field.text, name.into(), first..first + 1);
            self.network.layers.push(Layer {
                text,
                message,
                name,
                kind: "input",
                inputs,
                outputs,
                is_active: true,
            });
        }
    }

    fn layer(&mut self, field: &'a Field<'t>, message: Message<'a, 't>, phase: Option<&str>) {
        let Import { nodes, op_name, phases, .. } = self.import;
        let name = message
            .first(&nodes.name.0)
            .map_or_else(|| format!("layer{}", self.network.layers.len()).into(), Cow::from);
        let written = message.first(&nodes.r#type.0).unwrap_or("Unknown");
        let kind = op_name.map.get(written).map_or(written, String::as_str);
        let membership =
            phases.as_ref().and_then(|phases| belongs(message, phases, phase.unwrap_or(&phases.default.0)));
        let is_active = membership != Some(false) && !nodes.drop.iter().any(|rule| is_dropped(message, rule));
        let read = nodes.inputs.iter().flat_map(|path| message.scalars(path)).filter(|_| is_active);
        let inputs: SmallVec<usize, 2> = read.map(|(field, name)| self.input(field, name)).collect();
        let mut read = inputs.clone();
        read.sort_unstable();
        let first = self.network.blobs.len();
        for (field, name) in nodes.outputs.iter().flat_map(|path| message.scalars(path)) {
            if !is_active {
                self.left_out.insert(name);
            } else if let Some(earlier) = self.latest.insert(name, self.network.blobs.len()) {
                // Layers with rules can be alternatives in ways that are not followed here.
                if read.binary_search(&earlier).is_err() && membership.is_none() {
                    self.out.report(
                        field.text,
                        &format!("blob {:?} is made again, by a layer that does not read it", clip(name, 60)),
                    );
                }
            }
            self.network.blobs.push(Blob { name, shape: None });
        }
        let (earlier, outputs) = self.network.blobs.split_at_mut(first);
        let rule = self.import.shapes.iter().find(|rule| rule.type_in.iter().any(|wanted| wanted == kind));
        if let Some(rule) = rule.filter(|_| is_active) {
            let known: SmallVec<_, 4> = inputs.iter().map(|&blob| earlier[blob].shape.as_ref()).collect();
            shapes::infer(rule, message, &known, outputs);
        }
        let outputs = first..self.network.blobs.len();
        self.network.layers.push(Layer { text: field.text, message, name, kind, inputs, outputs, is_active });
    }

    fn input(&mut self, field: &Field<'t>, name: &'a str) -> usize {
        if let Some(&blob) = self.latest.get(name) {
            return blob;
        }
        let advice = if self.left_out.contains(name) {
            " in this phase".into()
        } else {
            self.suggestion(name).map_or_else(String::new, |meant| format!("; did you mean {meant:?}?"))
        };
        self.out.report(field.text, &format!("no earlier layer makes blob {:?}{advice}", clip(name, 60)));
        self.network.blobs.push(Blob { name, shape: None });
        self.network.blobs.len() - 1
    }

    fn suggestion(&mut self, name: &str) -> Option<&'a str> {
        self.suggestions += 1;
        let latest = self.network.blobs.iter().rev().take(MAX_CANDIDATES).map(|blob| blob.name);
        let candidates =
            latest.filter(|other| other.len() <= MAX_NAME_BYTES && self.latest.contains_key(other));
        (self.suggestions <= MAX_SUGGESTIONS && name.len() <= MAX_NAME_BYTES)
            .then(|| nearest(name, candidates))?
    }
}

/// Whether a layer's rules put it in a phase; `None` if it has no rules.
fn belongs(layer: Message<'_, '_>, phases: &ImportPhases, phase: &str) -> Option<bool> {
    let names =
        |rule: Message<'_, '_>| rule.first(&phases.field.0).map(|named| named.eq_ignore_ascii_case(phase));
    // A rule can have other conditions, which are taken to hold if it includes and to fail if it excludes.
    let included =
        layer.messages(&phases.include.0).map(|rule| names(rule) != Some(false)).reduce(|a, b| a || b);
    let excludes = |rule: Message<'_, '_>| names(rule) == Some(true) && rule.0.len() == 1;
    let excluded = layer.messages(&phases.exclude.0).map(excludes).reduce(|a, b| a || b);
    (included.is_some() || excluded.is_some()).then(|| included != Some(false) && excluded != Some(true))
}

fn is_dropped(layer: Message<'_, '_>, rule: &ImportDrop) -> bool {
    layer.first(&rule.path.0).is_some_and(|value| match &rule.equals {
        serde_json::Value::String(text) => text == value,
        serde_json::Value::Number(number) => value.parse().ok() == number.as_f64(),
        other => other.to_string().eq_ignore_ascii_case(value),
    })
}
