//! The user's own numbers, through `weir cost --data`.

use serde_json::{Value as Json, json};

use crate::common::{Outcome, weir};

const IR: &str = r#"func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = stablehlo.abs %x : tensor<4xf32> loc("jit(f)/first/abs"("src/model.py":7:3))
  %b = stablehlo.sine %a : tensor<4xf32> loc("jit(f)/first/sin")
  %c = stablehlo.negate %b : tensor<4xf32> loc("jit(f)/second/neg")
  %d = stablehlo.tanh %c : tensor<4xf32> loc("jit(f)/second/tanh")
  %e = call @kernel(%d) : (tensor<4xf32>) -> tensor<4xf32>
  return %e : tensor<4xf32>
}
func.func @kernel(%y: tensor<4xf32>) -> tensor<4xf32> {
  %a = stablehlo.cosine %y : tensor<4xf32>
  return %a : tensor<4xf32>
}"#;

fn run(table: impl AsRef<[u8]>, more: &[&str]) -> Outcome {
    run_on(IR, table, more)
}

fn run_on(ir: &str, table: impl AsRef<[u8]>, more: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("numbers.csv");
    std::fs::write(&path, table).unwrap();
    Outcome::of(weir().args(["cost", "-", "--data"]).arg(path).args(more), ir)
}

/// Each op or group that has a number in `ms`, by its line or its title.
#[track_caller]
fn times(table: impl AsRef<[u8]>, more: &[&str]) -> Json {
    times_on(IR, table, more)
}

#[track_caller]
fn times_on(ir: &str, table: impl AsRef<[u8]>, more: &[&str]) -> Json {
    let report = run_on(ir, table, &[&["--json"], more].concat()).json();
    let entries = ["ops", "groups"].into_iter().flat_map(|list| report[list].as_array().unwrap());
    let name = |entry: &Json| entry["title"].as_str().map_or(entry["line"].to_string(), String::from);
    Json::Object(
        entries.filter_map(|entry| Some((name(entry), entry.get("data")?.get("ms")?.clone()))).collect(),
    )
}

#[test]
fn rows_are_keyed_by_location_name_symbol_or_line() {
    let keys = [
        ("jit(f)/first/abs", "2"),
        ("first/abs", "2"),
        ("src/model.py:7", "2"),
        ("model.py:7:3", "2"),
        ("%a", "2"),
        ("@kernel/%a", "10"),
        ("4", "4"),
        ("@kernel", "6"),
        ("kernel", "9"),
        ("jit(f)/second", "second"),
    ];
    for (key, target) in keys {
        assert_eq!(times(format!("key,ms\n{key},1.5\n"), &[])[target], 1.5, "{key}");
    }
}

#[test]
fn groups_take_the_sum_or_the_greatest() {
    let table = "ssa,ms\n%a,1\n%b,2\n%b,0.5\n%c,4\n";
    assert_eq!(
        times(table, &[]),
        json!({"2": 1.0, "3": 2.5, "4": 4.0, "@main": 7.5, "first": 3.5, "second": 4.0})
    );
    assert_eq!(times(table, &["--sort", "max:ms"])["first"], 2.0);
    run(table, &["--sort", "seconds"]).assert_trouble("expected one of arithmetic, traffic, intensity, ms");
}

#[test]
fn rows_that_match_nothing_are_counted_and_listed() {
    let text = run("key,ms\n%a,1\nthird/exp,2\n\n8,3\n", &[]).stdout;
    assert!(text.contains("2 of 3 rows"), "{text}");
    assert!(
        text.contains("3  third/exp: no op has") && text.contains("5  8: no op starts on this line"),
        "{text}"
    );
}

#[test]
fn a_table_as_spreadsheets_and_scripts_save_it_reads_the_same() {
    let clean = times("ssa,ms\n%a,1234.5\n%c,0.25\n", &[]);
    let utf16 = "\u{feff}ssa\tms\r\n%a\t1234.5\r\n%c\t0.25\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(times(utf16.collect::<Vec<u8>>(), &[]), clean);
    for table in [
        "\u{feff}ssa,ms\r\n%a,1234.5\r\n%c,0.25\r\n,\r\n,\r\n",
        "ssa,ms\r%a,1234.5\r%c,0.25",
        "SSA;ms\n%a;1234,5\n%c;0,25\n",
        "sep=;\nssa;ms;\n%a;1.234,50;\n%c;2,5E-01;\n",
        "\"note\",\"ssa\",\"ms\"\n\"a, b\",\"%a\",\"1,234.50\"\nc, %c , 25%\n",
        "ssa;ms\n%a;1\u{a0}234,5\n%c;0,25\n",
        "Run 7, warm\nRepeats;3\n\nssa;ms\n%a;1234,5\n%c;0,25\n",
        "Times\nvalue,ms\n%a,1234.5\n%c,0.25\n",
        "ID,Kernel,ms\n3,%a,1234.5\n5,%c,0.25\n",
        ",ssa,ms\n0,%a,1234.5\n1,%c,0.25\n",
        r#"[{"ssa": "%a", "ms": 1234.5}, {"ms": 0.25, "ssa": "%c"}]"#,
        r#"{"%a": {"ms": 1234.5}, "%c": {"ms": 0.25}}"#,
    ] {
        assert_eq!(times(table, &[]), clean, "{table}");
    }
}

#[test]
fn a_table_that_could_be_misread_is_refused_with_its_cause() {
    for (table, cause) in [
        ("ssa,ms\n%a,\"1,250\"\n", "numbers.csv:2: cannot tell whether `1,250`"),
        ("ssa;ms\n%a;1.5\n%c;2,5\n", "numbers.csv:3: `2,5` has a decimal comma"),
        ("ssa,ms\n%a,1,5\n", "numbers.csv:2: this row has more cells"),
        ("%a,1.5\n%c,2\n", "numbers.csv:1: the first row holds numbers"),
        ("ssa,ms\n%a,fast\n", "no column holds numbers"),
        ("PK\u{3}\u{4}\0\0", "must be saved as CSV"),
        ("[{\"ssa\": \"%a\",\n}]", "numbers.csv:2: not valid JSON"),
    ] {
        run(table, &[]).assert_trouble(cause);
    }
    assert!(
        run("ssa,ms\n%a,1\n%b,#DIV/0!\n", &[]).stderr.contains("numbers.csv:3: `#DIV/0!` in ms is no number")
    );
}

#[test]
fn a_scope_is_found_in_a_group_that_stands_for_several() {
    let ir = IR.replace("/first/", "/stem/conv/");
    assert_eq!(times_on(&ir, "loc,ms\nstem/conv,5\n", &[])["stem/conv"], 5.0);
    assert_eq!(times_on(&ir, "loc,ms\nstem/conv,5\nstem,7\n", &[])["stem/conv"], 7.0);
}

#[test]
fn a_scope_is_told_from_one_of_its_name_inside_it() {
    let ir = IR.replace("/first/", "/block/block/").replace("second/neg", "block/neg");
    let report = run_on(&ir, "loc,ms\njit(f)/block,9\n", &["--json"]).json();
    let blocks = report["groups"].as_array().unwrap().iter().filter(|group| group["title"] == "block");
    assert_eq!(Vec::from_iter(blocks.map(|it| &it["data"]["ms"])), [&json!(9.0), &Json::Null]);
}

#[test]
fn a_whole_name_goes_before_the_end_of_another() {
    let ir = IR.replace("jit(f)/second/tanh", "first/abs");
    assert_eq!(times_on(&ir, "loc,ms\nfirst/abs,5\n", &[])["5"], 5.0);
}

#[test]
fn a_function_column_holds_for_names_without_their_sign() {
    for key in ["a", "%a", "@kernel/%a"] {
        assert_eq!(times(format!("function,ssa,ms\nkernel,{key},5\n"), &[])["10"], 5.0, "{key}");
    }
}

#[test]
fn neither_a_wide_title_nor_a_first_row_with_no_number_is_the_headings() {
    assert_eq!(times("Run,A,date,today\n,ms\nfirst/sin,3\n", &[])["3"], 3.0);
    assert_eq!(times("A title\nop,ms,note\nfirst/abs,,slow\nfirst/sin,3,\n", &[])["3"], 3.0);
}

#[test]
fn a_scope_with_no_group_goes_to_its_op() {
    let ir = IR.replace("cosine %y : tensor<4xf32>", "cosine %y : tensor<4xf32> loc(\"jit(f)/third/cos\")");
    assert_eq!(times_on(&ir, "loc,ms\nthird,5\n", &[])["10"], 5.0);
}

#[test]
fn a_row_that_no_box_shows_is_listed_as_unmatched() {
    let ir = IR.replace("/first/", "/stem/conv/");
    let report = run_on(&ir, "loc,ms\nstem/conv,5\nstem,7\n%c,1\n", &["--json"]).json();
    let expected =
        json!([{"row": 2, "key": "stem/conv", "reason": "the box of this scope shows another row"}]);
    assert_eq!((&report["unmatched"], &report["matched_rows"]), (&expected, &json!(2)));
}
