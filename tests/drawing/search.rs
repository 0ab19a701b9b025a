use weir::analysis::{Document, Query};
use weir::profile::Profiles;
use weir::task::{Cancellation, Cancelled};

use crate::common::{Outcome, read, weir};

const TEXT: &str = r#"func.func @main(%x: tensor<4x8xf32>, %w: tensor<8x8xf32>) -> tensor<4x8xf16> {
  %1 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<4x8xf32>, tensor<8x8xf32>) -> tensor<4x8xf32> loc("f/layer7/dot"("net.py":12:3))
  %10 = stablehlo.add %1, %1 : tensor<4x8xf32> loc(fused["f/layer70/add", "f/bias"])
  %11 = stablehlo.convert %10 : (tensor<4x8xf32>) -> tensor<4x8xf16> loc(callsite("cast" at "net.py":40:1))
  return %11 : tensor<4x8xf16>
}"#;

fn lines(query: &str) -> Vec<u32> {
    let outcome = Outcome::of(weir().args(["find", query, "-"]), TEXT);
    assert_eq!(outcome.status, i32::from(outcome.stdout.is_empty()), "{outcome:?}");
    outcome.stdout.lines().map(|line| line.split(':').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn each_kind_of_term_finds_its_ops() {
    let cases: [(&str, &[u32]); 14] = [
        ("DOT", &[2]),
        ("op:stablehlo type:f32", &[2, 3]),
        ("type:4×8×f16", &[4, 5]),
        ("op:stablehlo -op:add", &[2, 4]),
        ("name:%1", &[2]),
        ("%1", &[2, 3]),
        ("loc:layer7", &[2]),
        ("loc:bias", &[3]),
        ("loc:net.py:40", &[4]),
        ("attr:contracting_dims=[1]", &[2]),
        ("\"[1] x [0]\"", &[2]),
        (r"op:/\.(add|convert)$/", &[3, 4]),
        ("f/layer70/add", &[3]),
        ("nothing", &[]),
    ];
    for (query, expected) in cases {
        assert_eq!(lines(query), expected, "{query}");
    }
}

#[test]
fn a_bad_regex_is_wrong_usage() {
    Outcome::of(weir().args(["find", "/(/", "-"]), TEXT).assert_trouble("unclosed group");
}

#[test]
fn the_words_between_regions_are_found_and_weights_are_not() {
    let weights = format!("%w = t.constant dense<\"0x{}\"> : tensor<300xi16>", "ADD0".repeat(300));
    let text = format!("{weights}\nt.choose {{\n t.add\n}} otherwise {{\n t.b\n}}");
    for (query, line) in [("otherwise", "2"), ("add", "3"), ("300xi16", "1")] {
        let found = Outcome::of(weir().args(["find", query, "-"]), &text).stdout;
        assert_eq!(found.lines().map(|hit| &hit[..1]).collect::<Vec<_>>(), [line], "{query}");
    }
}

#[test]
fn an_unknown_key_is_an_error_unless_the_term_is_quoted() {
    let find = |query: &str| Outcome::of(weir().args(["find", query, "-"]), TEXT);
    find("opp:stablehlo.add").assert_trouble("unknown key `opp:`; use `op:`");
    find("add -dialect:stablehlo").assert_trouble("use op, label, name, loc, type or attr");
    assert!(lines("\"opp:stablehlo.add\"").is_empty());
    assert!(lines("std::vector").is_empty());
    assert_eq!(lines("net.py:40"), [4]);
}

#[test]
fn a_search_stops_soon_after_it_is_cancelled() {
    let text: String = (0..20_000).map(|index| format!("%{index} = test.op : i32\n")).collect();
    let document = Document::new(read(&text), &Profiles::builtin());
    let query: Query = "type:i32".parse().unwrap();
    let unlimited = Cancellation::after_checks(u64::MAX);
    assert_eq!(query.find_items(&document, &unlimited).unwrap().len(), 20_000);
    assert!(unlimited.check_count() >= 5, "only {} checks", unlimited.check_count());
    assert_eq!(query.find_items(&document, &Cancellation::after_checks(2)).err(), Some(Cancelled));
}
