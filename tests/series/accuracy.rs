//! The matcher against the compilers' own record of which op became which.

use std::collections::BTreeSet;

use weir::analysis::Document;

use crate::common::data_text;
use crate::{document, matched};

#[derive(serde::Deserialize)]
struct Truth {
    pairs: BTreeSet<(u32, u32)>,
    before_lines: BTreeSet<u32>,
    after_lines: BTreeSet<u32>,
}

/// The same lines without their locations, whose aliases are all at the end.
fn without_locations(document: &Document) -> Document {
    let (module, mut text) = (&document.module, String::new());
    let ir = module.text().split("\n#loc").next().unwrap();
    module.pieces(ir, |piece, part| text.extend((piece != weir::ir::Piece::Remark).then_some(part)));
    crate::document(&text)
}

/// Passes rebuild `tensor.empty` freely, and its recorded origin means little.
fn judged(document: &Document, lines: &BTreeSet<u32>) -> BTreeSet<u32> {
    let module = &document.module;
    lines
        .iter()
        .copied()
        .filter(|&line| module.name(module.op_at_line(line).unwrap()) != "tensor.empty")
        .collect()
}

fn f1(before: &Document, after: &Document, truth: &Truth) -> f64 {
    let (old, new) = (judged(before, &truth.before_lines), judged(after, &truth.after_lines));
    let is_judged = |(a, b): &(u32, u32)| old.contains(a) && new.contains(b);
    let mut said = BTreeSet::new();
    for pair in matched(before, after).pairs() {
        for &op in &pair.before {
            said.extend(
                pair.after
                    .iter()
                    .map(|&twin| (before.module.line(op), after.module.line(twin)))
                    .filter(is_judged),
            );
        }
    }
    let true_count = truth.pairs.iter().filter(|pair| is_judged(pair)).count();
    2.0 * said.intersection(&truth.pairs).count() as f64 / (said.len() + true_count) as f64
}

#[test]
fn real_passes_are_followed_with_and_without_locations() {
    let cases = crate::common::data("matching").read_dir().unwrap();
    let cases: Vec<_> = cases.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    assert!(cases.len() >= 9);
    for case in cases {
        let text = |file| data_text(&format!("matching/{case}/{file}.zst"));
        let truth = serde_json::from_str(&text("truth.json")).unwrap();
        let (before, after) = (document(&text("before.loc.mlir")), document(&text("after.loc.mlir")));
        let scores = [
            f1(&without_locations(&before), &without_locations(&after), &truth),
            f1(&before, &after, &truth),
        ];
        println!("{case}: F1 {:.3} without locations, {:.3} with", scores[0], scores[1]);
        assert!(scores.iter().all(|&score| score >= 0.97), "{case}: {scores:?}");
    }
}
