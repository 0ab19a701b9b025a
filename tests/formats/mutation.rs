//! Seeded properties of every format: a change to any token is a difference, unless the token is on the list of
//! ignorable text in `docs/matching.md`; and a change to ignorable text is none.

use std::collections::HashSet;
use std::ops::Range;

use regex::{Captures, Regex};
use weir::analysis::Document;
use weir::input::Source;
use weir::ir::Module;
use weir::matching::{Counts, Overrides, compare};
use weir::profile::Profiles;

use crate::common::{data_text, model_text};
use crate::differences::run_diff;
use crate::source;

const MUTATION_COUNT: usize = 400;
/// One in this many mutations is also matched, and one in its square goes through `weir diff`.
const SAMPLING_INTERVAL: usize = 10;

/// The ignorable text of a format, as regular expressions that do not depend on its reader.
struct Rules {
    /// Comments, locations, and the names in the definitions of aliases.
    ignorable: &'static str,
    /// The name of a value or a block.
    name: &'static str,
    /// The definition of a name that is no value.
    label: &'static str,
}

const MLIR: Rules = Rules {
    ignorable: r"(?m)//.*|^#loc\d* = .*| loc\((?:[^()\n]|\((?:[^()\n]|\([^\n]*\))*\))*\)|^[#!]\w+ =",
    name: r"[%^][\w.$-]+",
    label: r"(?m)^ *\^\w+",
};
const LLVM: Rules = Rules {
    ignorable: concat!(
        r"(?m);.*|^source_filename.*|^ *#dbg_.*|^\s*DBG_.*|,? (!dbg|!DIAssignID|debug-location) !\d+",
        r"|^!\d+ = (distinct )?!DI.*|^!llvm.dbg.cu.*|^!\d+ = (distinct )?!\{(!\d+|null|, )*\}|^!\d+ =",
        r#"|^attributes #\d+ =|^%[^=\n]* = type|^\d+B|!tbaa !\d+\)"#,
    ),
    name: r"%\d+\b",
    label: r"(?m)^[\w.]+:",
};
const SPIRV: Rules = Rules { ignorable: r";.*|OpLine.*", name: r"%\w+", label: r"%\w+ = " };
const CRANELIFT: Rules = Rules {
    ignorable: r";.*|@[0-9a-f]+|v\d+ -> v\d+|\bv[89]\b",
    name: r"\b(v|block)\d+\b",
    label: r"(?m)^block\d+",
};
const HALIDE: Rules = Rules { ignorable: r"\b\B", name: r"\bt\d+\b", label: r"let t\d+" };
const CAFFE: Rules = Rules { ignorable: r"#.*", name: r"\b\B", label: r"\b\B" };

fn list_samples() -> Vec<(&'static str, String, Rules)> {
    let sample = |name: &'static str, rules| (name, source(name).text, rules);
    vec![
        ("tiny.stream", model_text("tiny.stream"), MLIR),
        ("bytecode.mlir", data_text("generate/bytecode.mlir"), MLIR),
        sample("resources.mlir", MLIR),
        sample("exceptions.ll.zst", LLVM),
        sample("funclets.ll.zst", LLVM),
        sample("switch.mir.txt.zst", LLVM),
        sample("matmul.comp.spvasm.zst", SPIRV),
        sample("sum.clif", CRANELIFT),
        sample("blur.conceptual.stmt.zst", HALIDE),
        sample("kernel.stmt.zst", HALIDE),
        sample("branches.prototxt", CAFFE),
    ]
}

fn read_bytes(bytes: &[u8]) -> Option<Module> {
    weir::formats::read(Source::from_bytes("sample", bytes.into()).ok()?).ok()
}

fn count_changes(before: &[u8], after: &[u8]) -> Counts {
    let [before, after] =
        [before, after].map(|bytes| Document::new(read_bytes(bytes).unwrap(), &Profiles::builtin()));
    compare(&before, &after, &Overrides::default()).counts()
}

/// Whether `mutated` is rejected or differs from `original`. For a sample of `iteration`s, it asserts that the
/// counts and the command line say so too.
fn is_detected(original: &[u8], fingerprint: u64, mutated: &[u8], iteration: usize) -> bool {
    let Some(module) = read_bytes(mutated) else { return true };
    if module.whole_fingerprint() == fingerprint {
        return false;
    }
    if iteration.is_multiple_of(SAMPLING_INTERVAL) {
        assert_ne!(count_changes(original, mutated), Counts::default());
    }
    if iteration.is_multiple_of(SAMPLING_INTERVAL * SAMPLING_INTERVAL) {
        let outcome = run_diff(original, mutated, &[]);
        assert!(
            outcome.status == 1 && !outcome.stdout.contains("\n0 added, 0 removed, 0 changed"),
            "{outcome:?}"
        );
    }
    true
}

/// The tokens of `text` that are neither ignorable nor the definition of a name.
fn list_significant_tokens(text: &str, rules: &Rules) -> Vec<Range<usize>> {
    let module = read_bytes(text.as_bytes()).unwrap();
    let mut is_ignorable = vec![false; text.len()];
    let strings_and_ignorable =
        Regex::new(&format!(r#"(?<string>"[^"\n]*")|{}|{}"#, rules.ignorable, rules.label));
    for found in
        strings_and_ignorable.unwrap().captures_iter(text).filter(|found| found.name("string").is_none())
    {
        is_ignorable[found.get_match().range()].fill(true);
    }
    let arguments =
        module.ops().flat_map(|op| module.op_blocks(op)).flat_map(|block| module.arguments(block));
    let values = module.ops().flat_map(|op| module.results(op)).chain(arguments.copied());
    let definitions: HashSet<_> = values.map(|value| module.value_span(value).start as usize).collect();
    let (token, name) =
        (Regex::new(r#""[^"\n]*"|[%^#!@]?[\w.$]+|\S"#).unwrap(), Regex::new(rules.name).unwrap());
    let defines_name =
        |token: &Range<usize>| definitions.contains(&token.start) && name.is_match(&text[token.clone()]);
    let tokens = token.find_iter(text).map(|found| found.range());
    tokens.filter(|token| !is_ignorable[token.start] && !defines_name(token)).collect()
}

#[test]
fn changing_any_significant_token_is_a_difference() {
    let mut undetected = Vec::new();
    for (sample, text, rules) in list_samples() {
        let mut random = fastrand::Rng::with_seed(15);
        let fingerprint = read_bytes(text.as_bytes()).unwrap().whole_fingerprint();
        let tokens = list_significant_tokens(&text, &rules);
        let name = Regex::new(&format!("^(?:{})$", rules.name)).unwrap();
        let names: Vec<_> = tokens.iter().filter(|&token| name.is_match(&text[token.clone()])).collect();
        for iteration in 0..MUTATION_COUNT {
            let token = random.choice(&tokens).unwrap().clone();
            let original = &text[token.clone()];
            // Another name from nearby is most often defined, and so changes nothing but the wiring.
            let nearby = &names[names.partition_point(|other| other.start < token.start).saturating_sub(4)..];
            let other_name =
                nearby.iter().map(|&other| &text[other.clone()]).find(|&other| other != original);
            let replacement = match other_name {
                Some(other_name) if name.is_match(original) => other_name.to_owned(),
                _ if original.len() > 1 && original.ends_with('"') => format!("\"7{}", &original[1..]),
                _ if original.ends_with(char::is_alphanumeric) => format!("{original}7"),
                _ => "+~".to_owned(),
            };
            let mutated = [&text[..token.start], &replacement, &text[token.end..]].concat();
            if !is_detected(text.as_bytes(), fingerprint, mutated.as_bytes(), iteration) {
                let line = text[..token.start].matches('\n').count();
                let line_text = text.lines().nth(line).unwrap();
                undetected.push(format!(
                    "{sample}:{}: `{original}` to `{replacement}` in {line_text:.200}",
                    line + 1
                ));
            }
        }
    }
    assert!(undetected.is_empty(), "{}", undetected.join("\n"));
}

#[test]
fn names_locations_comments_and_whitespace_are_no_difference() {
    let indentation = Regex::new(r"(?m)^ +").unwrap();
    let replace = |text: &str, pattern: &str, replacement: &str| -> String {
        Regex::new(pattern).unwrap().replace_all(text, replacement).into()
    };
    for (sample, text, rules) in list_samples() {
        let mut random = fastrand::Rng::with_seed(16);
        let suffix = random.u32(1..10);
        let renamed = match sample.split('.').nth(1) {
            // The number of an entry block follows from those of the parameters, so only metadata is renumbered.
            Some("ll") => replace(&text, r"(!| #)(\d+)\b", &format!("${{1}}{suffix}${{2}}")),
            _ => {
                let string_or_name = Regex::new(&format!(r#""[^"\n]*"|{}"#, rules.name)).unwrap();
                let rename = |found: &Captures<'_>| match &found[0] {
                    string if string.starts_with('"') => string.to_owned(),
                    name => format!("{name}00{suffix}"),
                };
                string_or_name.replace_all(&text, rename).into()
            }
        };
        let relocated = replace(&text, r#"(":|line: |\.c:)(\d+)"#, &format!("${{1}}{suffix}${{2}}"));
        let reindented = indentation.replace_all(&text, |found: &Captures<'_>| found[0].replace(' ', "\t"));
        let comment = match sample.split('.').nth(1) {
            Some("stream" | "mlir") => "// 7\n",
            Some("prototxt") => "# 7\n",
            Some("stmt" | "conceptual") => "\n",
            _ => "; 7\n",
        };
        let commented = text.replace('\n', &format!("\n{comment}"));
        let variants = [renamed, relocated, reindented.into(), commented, text.replace('\n', "\r\n")];
        for (index, variant) in variants.iter().enumerate() {
            let counts = count_changes(text.as_bytes(), variant.as_bytes());
            assert_eq!(counts, Counts::default(), "{sample}, variant {index}");
        }
        assert_eq!(run_diff(&text, &variants[0], &[]).status, 0, "{sample}");
    }
}

#[test]
fn changing_any_word_of_a_spirv_binary_is_a_difference() {
    const HEADER_BYTES: usize = 20;
    let original = source("matmul.comp.opt.spv").binary.unwrap();
    let fingerprint = read_bytes(&original).unwrap().whole_fingerprint();
    let mut random = fastrand::Rng::with_seed(17);
    for iteration in 0..MUTATION_COUNT {
        let offset = HEADER_BYTES + 4 * random.usize(..(original.len() - HEADER_BYTES) / 4);
        let mut mutated = original.clone();
        mutated[offset] ^= 1 << random.u8(..7);
        if !is_detected(&original, fingerprint, &mutated, iteration) {
            // Only the id of a result that nothing uses can change without effect.
            let [before, after] = [&original, &mutated].map(|bytes| read_bytes(bytes).unwrap());
            let mut lines = before.text().lines().zip(after.text().lines());
            let is_renamed = |(a, b): (&str, &str)| {
                a == b || a.split_once(" = ").zip(b.split_once(" = ")).is_some_and(|(a, b)| a.1 == b.1)
            };
            assert!(lines.all(is_renamed), "offset {offset}");
        }
    }
}

#[test]
fn changing_any_number_of_a_module_changes_its_bytecode() {
    let Some(mlir_opt) = crate::differences::find_mlir_opt() else { return };
    let text = source("resources.mlir").text;
    let compile = |text: &str| crate::differences::emit_bytecode(mlir_opt, text);
    let original = compile(&text).unwrap();
    let fingerprint = read_bytes(&original).unwrap().whole_fingerprint();
    assert_eq!(count_changes(&original, &compile(&format!("\n\n{text}")).unwrap()), Counts::default());
    let mut valid_count = 0;
    for found in Regex::new(r#"(\d|slt|nnan)[,>"\]) ]"#).unwrap().captures_iter(&text) {
        let token = found.get(1).unwrap();
        let replacement = match token.as_str() {
            "slt" => "sgt",
            "nnan" => "ninf",
            "1" => "0",
            _ => "1",
        };
        let is_name = text[..token.start()].trim_end_matches(char::is_alphanumeric).ends_with('%');
        let mutated = [&text[..token.start()], replacement, &text[token.end()..]].concat();
        if !is_name && let Some(bytes) = compile(&mutated) {
            valid_count += 1;
            assert!(is_detected(&original, fingerprint, &bytes, valid_count), "{mutated}");
        }
    }
    assert!(valid_count >= 10, "{valid_count}");
}
