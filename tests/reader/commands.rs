//! `weir stats` and `weir ops` on files as people really save them.

use std::io::Write;

use crate::common::{Outcome, data, model_text, weir};

fn ops(input: impl AsRef<[u8]>) -> Outcome {
    Outcome::of(weir().args(["ops", "--json", "-"]), input)
}

#[test]
fn encodings_line_ends_and_compression_change_nothing() {
    let text = model_text("tiny.stream");
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    let with_mark = format!("\u{FEFF}{text}");
    let variants = [
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replace("\n  ", "\n\u{a0}\u{a0}").replace("%c0 =", "\x1b[1;32m%c0\x1b[0m =").into_bytes(),
        with_mark.clone().into_bytes(),
        with_mark.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.trim_end().replace("  ", "\t").into_bytes(),
        gzip.finish().unwrap(),
        zstd::encode_all(text.as_bytes(), 1).unwrap(),
    ];
    let clean = ops(&text).json();
    for (index, variant) in variants.iter().enumerate() {
        assert!(ops(variant).json() == clean, "variant {index}");
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    let cut_archive = &std::fs::read(data("models/tiny.flow.mlir.zst")).unwrap()[..200];
    for (input, cause) in [
        (&b" \n"[..], "is empty"),
        (b"// RUN: mlir-opt %s\n", "no ops"),
        (b"Dear all,\nthe build is red again.\n", "does not look like MLIR"),
        (b"import os\nos.remove(path)\nprint(1)\n", "does not look like MLIR"),
        (b"{\"graph\": [1, 2]}", "does not look like MLIR"),
        (b"net: \"train.prototxt\"\nbase_lr: 0.01\n", "Caffe solver"),
        (b"\x08\x07\x12\x07pytorch\x1a\x032.1:\xa0\x01", "ONNX"),
        (cut_archive, "cannot decompress"),
    ] {
        ops(input).assert_trouble(cause);
    }
    Outcome::of(weir().args(["stats", "missing.mlir"]), "").assert_trouble("cannot read missing.mlir");
    let empty = tempfile::tempdir().unwrap();
    Outcome::of(weir().arg("stats").arg(empty.path()), "").assert_trouble("with no dumps");
}

#[test]
fn one_dump_is_read_with_its_header() {
    let answer = ops("// -----// IR Dump After CSE (cse) //----- //\nmodule {\n}\n").json();
    assert_eq!(answer["ops"][0]["line"], 2);
}

#[test]
fn faults_go_to_standard_error_and_to_json() {
    let outcome = ops("%a = t.a\nt.b %a, %c\n");
    let expected = serde_json::json!([{ "line": 2, "column": 9, "message": "value `%c` is not defined" }]);
    assert_eq!(outcome.json()["diagnostics"], expected);
    assert!(outcome.stderr.contains("<stdin>:2:9") && outcome.stderr.contains("t.b %a, %c"));
}

#[test]
fn a_flood_of_faults_is_capped() {
    let outcome = ops(String::from("%a = t.a\n") + &"??\n".repeat(5000));
    assert_eq!(outcome.json()["diagnostics"][1000]["message"], "4000 more faults are not listed");
    assert!(outcome.stderr.lines().count() < 100);
}

#[test]
fn stats_count_ops_by_name_and_function() {
    let path = data("models/tiny.stablehlo.mlir.zst");
    let stats = Outcome::of(weir().args(["stats", "--json"]).arg(&path), "").json();
    assert_eq!((&stats["ops"], &stats["functions"][0]["name"]), (&107.into(), &"main".into()));
    assert_eq!(
        stats["names"].as_array().unwrap().iter().map(|row| row["ops"].as_u64().unwrap()).sum::<u64>(),
        107
    );
    assert!(Outcome::of(weir().arg("stats").arg(path), "").stdout.contains("107  ops"));
}

#[test]
fn ops_are_listed_with_the_lines_that_use_them() {
    let text = "func.func @f() {\n  %c = arith.constant 4 : i32\n  t.a %c\n  t.b %c, %c\n}";
    let expected =
        "      1  func.func @f\n      2    arith.constant 4 -> 3, 4\n      3    t.a\n      4    t.b\n";
    assert_eq!(Outcome::of(weir().args(["ops", "-"]), text).stdout, expected);
}

#[test]
fn a_file_cannot_send_commands_to_the_terminal() {
    let text = "%a = \"t.\u{1b}[2J\"() : () -> i1\nt.f @\"\\1B[2J\" {\n t.b \u{1b}[2J\n}";
    for command in ["ops", "stats"] {
        let outcome = Outcome::of(weir().args([command, "-"]), text);
        assert!(outcome.status == 0 && !(outcome.stdout + &outcome.stderr).contains('\u{1b}'));
    }
}

#[test]
fn the_manual_and_the_completions_know_the_commands_and_their_options() {
    for arguments in
        ["man", "completions bash", "completions zsh", "completions fish", "completions powershell"]
    {
        let text = Outcome::of(weir().args(arguments.split(' ')), "").stdout;
        assert!(["diverge", "explain", "blame"].iter().all(|word| text.contains(word)), "{arguments}");
    }
    assert_eq!(
        Outcome::of(weir().arg("--version"), "").stdout,
        format!("weir {}\n", env!("CARGO_PKG_VERSION"))
    );
}
