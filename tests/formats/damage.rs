//! Files as they are saved, cut and corrupted, and files of other kinds.

use std::path::Path;

use weir::formats::{self, Error};
use weir::input::Source;
use weir::ir::Progress;
use weir::profile::Profiles;

use crate::common::{Outcome, data, verify, weir};
use crate::{graph, open, source};

const TEXTS: &[&str] = &[
    "branches.prototxt",
    "sum.clif",
    "funclets.ll.zst",
    "exceptions.ll.zst",
    "matmul.comp.spvasm.zst",
    "blur.conceptual.stmt.zst",
];
const BINARIES: &[&str] =
    &["sample.v0.mlirbc", "sample.v4.mlirbc", "sample.v6.mlirbc", "matmul.comp.opt.spv"];

fn read_bytes(bytes: impl Into<Vec<u8>>) -> Result<weir::ir::Module, Error> {
    formats::read(Source::from_bytes("f", bytes.into()).unwrap())
}

#[test]
fn line_ends_marks_and_a_command_above_do_not_change_the_graph() {
    for name in TEXTS {
        let (clean, text) = (open(name), source(name).text);
        let utf16: Vec<u8> = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let saved =
            [text.replace('\n', "\r\n"), text.replace('\n', "\r"), format!("\u{FEFF}{}", text.trim_end())];
        for bytes in saved.map(String::into_bytes).into_iter().chain([utf16]) {
            let module = read_bytes(bytes).unwrap();
            assert_eq!((graph(&module), module.diagnostics()), (graph(&clean), &[][..]), "{name}");
            assert!(module.ops().all(|op| module.line(op) == clean.line(op)), "{name}");
        }
        let module = read_bytes(format!("$ cat dump\n{text}")).unwrap();
        assert_eq!(graph(&module), graph(&clean), "{name}");
        assert_eq!(module.diagnostics().iter().map(|fault| fault.line).collect::<Vec<_>>(), [1], "{name}");
    }
}

#[test]
fn the_way_a_file_was_saved_and_named_changes_no_answer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mes modèles/résumé final.PNG");
    std::fs::create_dir(path.parent().unwrap()).unwrap();
    let ops = |path: &Path| Outcome::of(weir().args(["ops", "--json"]).arg(path), "").json();
    for name in TEXTS.iter().chain(BINARIES).chain(&["../models/tiny.flow.mlir.zst"]) {
        let Source { text, binary, .. } = source(name);
        let as_powershell = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        let with_tabs = |width: usize| {
            let line = |line: &str| {
                let tabs = (line.len() - line.trim_start_matches(' ').len()) / width;
                "\t".repeat(tabs) + &line[tabs * width..]
            };
            text.split_inclusive('\n').map(line).collect::<String>().into_bytes()
        };
        let texts = vec![
            as_powershell.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            as_powershell.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            as_powershell.trim_end().into(),
            with_tabs(2),
            with_tabs(8),
        ];
        let clean = ops(&data("formats").join(name));
        for (index, bytes) in binary.map_or(texts, |bytes| vec![bytes]).iter().enumerate() {
            std::fs::write(&path, bytes).unwrap();
            assert!(ops(&path) == clean, "{name}, variant {index}");
        }
    }
}

#[test]
fn mutated_files_stay_consistent() {
    let mut random = fastrand::Rng::with_seed(8);
    let pieces = [
        "{",
        "}",
        "(",
        ")",
        "[",
        "]",
        "<",
        "\"",
        "\n",
        "%",
        "@",
        "!",
        "=",
        ":",
        ",",
        "é",
        "\\",
        "-1",
        "\u{1b}",
        "9999999999",
    ];
    for name in TEXTS.iter().chain(BINARIES) {
        let Source { text, binary, .. } = source(name);
        let (is_binary, clean, mut readable) = (binary.is_some(), binary.unwrap_or(text.into()), 0);
        for _ in 0..300 {
            let mut bytes = clean.clone();
            for _ in 0..random.usize(1..if is_binary { 3 } else { 20 }) {
                let at = random.usize(5..bytes.len() - 10);
                match random.u8(..4) {
                    _ if is_binary => bytes[at] = random.u8(..),
                    0 => drop(bytes.drain(at..at + random.usize(..10))),
                    1 => drop(
                        bytes.splice(at..at, clean[random.usize(..clean.len())..].iter().copied().take(40)),
                    ),
                    _ => drop(bytes.splice(at..=at, random.choice(pieces).unwrap().bytes())),
                }
            }
            if random.u8(..8) == 0 {
                bytes.truncate(random.usize(1..bytes.len()));
            }
            readable += usize::from(read_bytes(bytes).inspect(verify).is_ok());
        }
        assert!(readable > if is_binary { 20 } else { 200 }, "{name}: {readable}");
    }
}

#[test]
fn bytecode_that_is_cut_anywhere_names_an_offset() {
    let bytes = source("sample.v6.mlirbc").binary.unwrap();
    for length in 20..bytes.len() {
        assert!(
            matches!(read_bytes(&bytes[..length]), Err(Error::Corrupt { offset, .. }) if offset <= length),
            "{length}"
        );
    }
}

#[test]
fn nesting_has_limits() {
    let message = |text: String| read_bytes(text).unwrap_err().to_string();
    assert_eq!(message("layer {\n".repeat(1000)), "f:101: messages nest more than 100 deep");
    assert_eq!(message("produce f {\n".repeat(1000)), "f:257: statements nest more than 256 deep");
    for deep in ["f(".repeat(100_000), "x + ".repeat(100_000) + "x"] {
        let module = read_bytes(format!("produce f {{\n{deep}\n}}")).unwrap();
        assert_eq!(module.diagnostics()[0].message, "the expression nests too deep to be read");
    }
}

#[test]
fn long_runs_of_comments_and_call_sites_are_read() {
    const COUNT: usize = 200_000;
    let comments = format!("define void @f() {{\n  ret void\n{}}}", "  ; comment\n \n".repeat(COUNT));
    let call_sites = format!("t.a {{\n%0 = t.b{} x\n}} a.mlir:1:2", " \"name\" at".repeat(COUNT));
    for text in [comments, call_sites] {
        assert_eq!(read_bytes(text).unwrap().op_count(), 2);
    }
}

#[test]
fn reading_can_be_cancelled() {
    let progress = Progress::default();
    progress.cancel();
    for name in TEXTS {
        assert!(matches!(
            formats::read_using(source(name), &Profiles::builtin(), &progress),
            Err(Error::Cancelled { .. })
        ));
    }
}

#[test]
fn files_of_other_kinds_are_named() {
    for (input, cause) in [
        (&b"BC\xC0\xDE\x35\x14\x00\x00\x05\x00\x00\x00"[..], "`llvm-dis`"),
        (b"\x08\x07\x12\x07pytorch\x1a\x00", "`iree-import-onnx`"),
        (b"\x0a\x05LeNet\xa2\x06\x10\x0a\x04data\x12\x04Data", ".caffemodel"),
        (b"# Settings\ntest_iter: 100\nbase_lr: 0.01\n", "solver"),
        (b"ML\xEFR\x63MLIR99\0", "version 49"),
    ] {
        Outcome::of(weir().args(["ops", "-"]), input).assert_trouble(cause);
    }
    let other = formats::read(Source::new("graph.pbtxt", "node { name: \"a\" }")).unwrap_err();
    assert!(other.to_string().contains("no `layer` or `layers` field"), "{other}");
}
