//! Logs as people and machines save them, whole or damaged.

use std::io::Write;

use weir::ir::Progress;
use weir::matching::Direction;

use crate::{fingerprints, log_text, open, open_bytes};

#[test]
fn the_way_a_log_was_saved_changes_nothing() {
    let text = log_text("small.after-all");
    let prefixed =
        |prefix: &str| text.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>().into_bytes();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    let variants = [
        text.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("$ mlir-opt series.mlir --mlir-print-ir-after-all\n{text}$ ").into_bytes(),
        text.replace("// -----// IR", "\x1b[1;32m// -----// IR")
            .replace("func.func", "\x1b[35mfunc.func\x1b[0m")
            .into_bytes(),
        text.trim_end().into(),
        text.replace("  ", "\t").into_bytes(),
        text.replace("    ", "\t").into_bytes(),
        text.replace("  ", "\u{a0}\u{a0}").into_bytes(),
        text.replace("//----- //", "//----- // <- look here").into_bytes(),
        text.replace("\n\n", "\n").into_bytes(),
        text.replace('\n', " \n").into_bytes(),
        prefixed("2027-01-02T12:00:01.1234567Z "),
        prefixed("build\tRun the compiler\t2027-01-02T12:00:01.1234567Z "),
        prefixed("2027-01-02T12:00:01.123456Z 01E "),
        prefixed("[2027-01-02T12:00:01.123Z] "),
        prefixed("Jan  2 12:00:01 "),
        prefixed("#12 3.456 "),
        gzip.finish().unwrap(),
    ];
    let (clean, folder) = (open_bytes(text.clone()), tempfile::tempdir().unwrap());
    for (index, variant) in variants.iter().enumerate() {
        let path = folder.path().join(format!("{index}.txt"));
        std::fs::write(&path, variant).unwrap();
        let timeline = open(&[path]);
        assert_eq!(fingerprints(&timeline), fingerprints(&clean), "variant {index}");
        assert!(
            timeline
                .steps()
                .iter()
                .zip(clean.steps())
                .all(|(a, b)| a.header == b.header && a.scope == b.scope)
        );
    }
}

#[test]
fn a_crash_in_the_middle_of_a_dump_loses_only_that_dump() {
    let text = log_text("small.after-all");
    let cut = format!(
        "{}\nStack dump:\n0. Program arguments: mlir-opt\n",
        &text[..text.rfind("cf.cond_br").unwrap()]
    );
    let timeline = open_bytes(cut);
    let last = timeline.steps().len() - 1;
    assert!(timeline.steps()[last].cut && timeline.output(last).unwrap().starts_with("Stack dump:"));
    assert_eq!(fingerprints(&timeline)[..last], fingerprints(&open_bytes(text))[..last]);
}

#[test]
fn a_cut_archive_gives_the_dumps_before_the_cut() {
    let archive = std::fs::read(crate::log_path("iree.after-all.locs")).unwrap();
    let timeline = open_bytes(&archive[..archive.len() / 2]);
    assert!(timeline.steps().len() > 20 && timeline.warnings()[0].contains("cannot decompress"));
}

#[test]
fn a_log_that_is_rewritten_says_so() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, log_text("small.after-all")).unwrap();
    let timeline = open(&[file.path().into()]);
    std::fs::write(&file, log_text("small.after-all").replace("f32", "f16")).unwrap();
    assert!(timeline.text(9).unwrap_err().to_string().contains("was rewritten"));
}

#[test]
fn damaged_logs_give_answers_or_errors() {
    let texts = ["small.after-all", "small.generic", "small.module-scope"].map(log_text);
    for seed in 0..150 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut lines: Vec<_> = texts[seed as usize % texts.len()].lines().map(str::to_owned).collect();
        for _ in 0..rng.usize(1..30) {
            let (at, other) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
            let column = lines[at].floor_char_boundary(rng.usize(..=lines[at].len()));
            match rng.u8(..6) {
                0 => _ = lines.remove(at),
                1 => lines.swap(at, other),
                2 => lines.insert(at, lines[other].clone()),
                3 => lines[at].truncate(column),
                4 => lines[at] = lines[at].trim_start().into(),
                _ => lines[at].insert_str(
                    column,
                    rng.choice(["{", "}", "\"", "@", "%0", "é", " loc(", "#map", "\n"]).unwrap(),
                ),
            }
        }
        let text = lines.join("\n");
        let timeline = open_bytes(text.clone());
        assert!((1..=text.matches("IR Dump").count()).contains(&timeline.steps().len()), "seed {seed}");
        for index in 0..timeline.steps().len() {
            _ = (timeline.summary(index), timeline.output(index), timeline.scope_op(index));
        }
        let index = rng.usize(..timeline.steps().len());
        let Ok(document) = timeline.document(index) else { continue };
        let op = rng.choice(document.module.ops()).unwrap();
        _ = timeline.blame(index, op, &Progress::default());
        for stop in timeline.trail(index, &[op], Direction::Forward).flatten() {
            let count = timeline.document(stop.snapshot).map_or(usize::MAX, |it| it.module.op_count());
            assert!(stop.ops.iter().all(|op| (op.as_u32() as usize) < count), "seed {seed}");
        }
    }
}
