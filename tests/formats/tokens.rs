//! The line tokenizer of each format.

use weir::formats::{TokenKind, list_file_extensions, tokenize_line};

use crate::open;

const SAMPLES: &[&str] = &[
    "resources.mlir",
    "sample.v6.mlirbc",
    "funclets.ll.zst",
    "matmul.comp.spv",
    "matmul.comp.spvasm.zst",
    "kernel.stmt.zst",
    "sum.clif",
    "branches.prototxt",
];

#[test]
fn each_format_has_its_own_names_and_comments() {
    for (sample, line, expected) in [
        ("sample.v6.mlirbc", "%0 = t.a @f // c", "Value %0|Word t.a|Symbol @f|Comment // c"),
        (
            "funclets.ll.zst",
            r#"%"a b" = call i32 @f(1.5e+00) #0 ; c"#,
            r#"Value %"a b"|Word call|Type i32|Symbol @f|Number 1.5e+00|Attribute #0|Comment ; c"#,
        ),
        (
            "matmul.comp.spv",
            r#"%1 = OpString "a;b" ; c"#,
            r#"Value %1|Word OpString|String "a;b"|Comment ; c"#,
        ),
        ("kernel.stmt.zst", "let t1 = x%2", "Word let|Value t1|Word x|Number 2"),
        ("sum.clif", "jump block2(v1) ; c", "Word jump|Block block2|Value v1|Comment ; c"),
        ("branches.prototxt", "name: 'a#b' # c", "Word name|String 'a#b'|Comment # c"),
    ] {
        let tokens = tokenize_line(&open(sample), line).into_iter();
        let tokens = tokens.filter(|(kind, _)| !matches!(kind, TokenKind::Punctuation(_)));
        let described: Vec<_> = tokens.map(|(kind, range)| format!("{kind:?} {}", &line[range])).collect();
        assert_eq!(described.join("|"), expected);
    }
}

#[test]
fn tokens_cover_any_text_but_its_whitespace() {
    let alphabet: Vec<_> = "%@!#;:'\"\\-+>(e1t é\u{1b}".chars().collect();
    let mut random = fastrand::Rng::with_seed(4);
    for sample in SAMPLES {
        let module = open(sample);
        let random_lines =
            (0..500).map(|_| (0..8).map(|_| *random.choice(&alphabet).unwrap()).collect::<String>());
        for line in module.text().lines().map(String::from).chain(random_lines) {
            let mut end = 0;
            for (_, range) in tokenize_line(&module, &line) {
                assert!(line[end..range.start].trim().is_empty() && !range.is_empty(), "{sample}: {line}");
                end = range.end;
            }
            assert!(line[end..].trim().is_empty(), "{sample}: {line}");
        }
    }
}

#[test]
fn every_format_lists_the_extension_of_its_files() {
    for sample in SAMPLES {
        let extension = sample.trim_end_matches(".zst").rsplit('.').next().unwrap();
        assert!(list_file_extensions().any(|listed| listed == extension), "{sample}");
    }
}
