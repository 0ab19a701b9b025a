//! DOT, as Graphviz understands it.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::common::Outcome;
use crate::{Folder, HOSTILE_WORDS, program};

/// What Graphviz lays out, without a word of complaint.
struct Laid(Value);

impl Laid {
    fn out(input: impl AsRef<Path>, options: &[&str]) -> Option<Self> {
        let text = Folder::new().text(input, "x.dot", options);
        let outcome = Outcome::of(Command::new(program(&["dot"])?).arg("-Tjson"), text);
        assert_eq!(outcome.stderr, "");
        Some(Self(outcome.json()))
    }

    fn list(&self, key: &str) -> &[Value] {
        self.0[key].as_array().map_or(&[], Vec::as_slice)
    }

    /// Every line of text that is drawn on a node or a cluster.
    fn words(&self) -> Vec<&str> {
        let steps = self.list("objects").iter().filter_map(|object| object["_ldraw_"].as_array()).flatten();
        steps.filter_map(|step| step["text"].as_str()).collect()
    }

    /// The ids at the two ends of each edge.
    fn edges(&self) -> Vec<[u64; 2]> {
        let id = |end: &Value| self.0["objects"][end.as_u64()? as usize]["name"].as_str()?[1..].parse().ok();
        let mut edges: Vec<_> = self
            .list("edges")
            .iter()
            .map(|edge| ["tail", "head"].map(|end| id(&edge[end]).unwrap()))
            .collect();
        edges.sort_unstable();
        edges
    }
}

#[test]
fn graphviz_finds_the_edges_and_groups_that_weir_draws() {
    let inputs = [
        "models/tiny.stablehlo.mlir.zst",
        "models/tiny.affine.mlir.zst",
        "models/control_flow.stablehlo.mlir.zst",
        "formats/exceptions.ll.zst",
        "formats/branches.prototxt",
    ];
    for (input, options) in
        inputs.into_iter().zip([&["--depth", "3"][..], &["--depth", "2", "--left-to-right"]].iter().cycle())
    {
        let Some(laid) = Laid::out(input, options) else { return };
        let drawn: Value = serde_json::from_str(&Folder::new().text(input, "x.json", options)).unwrap();
        let ends = |edge: &Value| ["from", "to"].map(|end| edge[end].as_u64().unwrap());
        let mut edges: Vec<_> = drawn["edges"].as_array().unwrap().iter().map(ends).collect();
        edges.sort_unstable();
        assert!(!edges.is_empty() && laid.edges() == edges, "{input}");
        assert_eq!(laid.0["_subgraph_cnt"], drawn["groups"].as_array().unwrap().len(), "{input}");
    }
}

#[test]
fn edges_join_the_ports_of_their_values() {
    let folder = Folder::new();
    let text = "%r:2 = \"t.two\"() : () -> (i8, f32)\n\"t.use\"(%r#1, %r#0) : (f32, i8) -> ()";
    let Some(laid) = Laid::out(folder.put("f.mlir", text), &[]) else { return };
    assert_eq!(laid.words(), ["two", "#0 i8", "#1 f32", "%r#1", "%r#0", "use"]);
    let ports = |edge: &Value| format!("{} {}", edge["tailport"], edge["headport"]).replace('"', "");
    assert_eq!(laid.list("edges").iter().map(ports).collect::<Vec<_>>(), ["o1:s i0:n", "o0:s i1:n"]);
}

#[test]
fn options_leave_things_out() {
    let laid = |options: &[&str]| Laid::out("scrub.log", &[&["--snapshot", "8"], options].concat());
    let Some(plain) = laid(&[]) else { return };
    for (words, option) in
        [("4×4 f32", "--no-types"), ("@helper", "--no-attributes"), ("elementwise", "--label-length=6")]
    {
        assert!(
            plain.words().contains(&words) && !laid(&[option]).unwrap().words().contains(&words),
            "{option}"
        );
    }
    assert!(plain.words().contains(&"2→1"));
    assert_eq!((plain.edges().len(), laid(&["--no-data-edges"]).unwrap().edges().len()), (6, 0));
    assert_eq!(laid(&["--no-data-edges", "--order-edges"]).unwrap().edges().len(), 4);
    assert_eq!(laid(&["--select", "op:/call|func.return/"]).unwrap().edges().len(), 1);

    let branches = |options: &[&str]| Laid::out("formats/sum.clif", options).unwrap().edges().len();
    assert!(branches(&["--no-data-edges"]) > 0 && branches(&["--no-data-edges", "--no-control-edges"]) == 0);
}

#[test]
fn hostile_names_stay_text() {
    let folder = Folder::new();
    let Some(laid) = Laid::out(folder.hostile(), &["--depth", "1", "--label-length", "80"]) else { return };
    let drawn = laid.words().join("\n");
    for words in HOSTILE_WORDS.into_iter().chain(["q\"|{}<p>", "\\\\N"]) {
        assert!(drawn.contains(words), "{words} in {drawn}");
    }
}
