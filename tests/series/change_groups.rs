//! Changes grouped by kind.

use weir::matching::{Counts, Side, format_change_groups, group_changes};

use crate::common::{Outcome, data, weir};
use crate::{document, matched, open_log};

fn create_function(body: &str) -> String {
    format!("func.func @f(%x: f32) {{\n{body}\n  return\n}}\n")
}

fn list_groups(before: &str, after: &str, old_side: Side) -> Vec<String> {
    let [before, after] = [before, after].map(|body| document(&create_function(body)));
    format_change_groups(&group_changes(&before, &after, &matched(&before, &after), old_side), 10)
}

fn create_allocations(alignments: &[u32]) -> String {
    let create_line = |(index, alignment): (usize, &u32)| {
        format!("  %{index} = memref.alloc() {{alignment = {alignment} : i64}} : memref<{}xf32>\n", index + 1)
    };
    alignments.iter().enumerate().map(create_line).collect()
}

#[test]
fn equal_edits_form_one_group_in_either_direction() {
    let [before, after] = [64, 256].map(|alignment| create_allocations(&[alignment; 12]));
    assert_eq!(list_groups(&before, &after, Side::Before), ["12 × memref.alloc: alignment 64 → 256"]);
    assert_eq!(list_groups(&before, &after, Side::After), ["12 × memref.alloc: alignment 256 → 64"]);
}

#[test]
fn many_different_edits_form_one_group() {
    let groups =
        list_groups(&create_allocations(&[1; 6]), &create_allocations(&[2, 2, 4, 8, 16, 32]), Side::Before);
    assert_eq!(groups, ["4 × memref.alloc changed", "2 × memref.alloc: alignment 1 → 2"]);
}

#[test]
fn replaced_and_removed_ops_are_named() {
    let before =
        "%a = math.exp %x : f32\n%b = math.exp %a : f32\n%c = arith.constant 1 : i32\nvector.print %b : f32";
    let after = "%a = math.log %x : f32\n%b = math.log %a : f32\nvector.print %b : f32";
    assert_eq!(
        list_groups(before, after, Side::Before),
        ["2 × math.exp → math.log", "1 × arith.constant removed"]
    );
    assert_eq!(
        list_groups(before, after, Side::After),
        ["2 × math.log → math.exp", "1 × arith.constant added"]
    );
}

#[test]
fn the_groups_of_each_pass_add_up_to_its_counts() {
    let timeline = open_log("small.after-all");
    let mut total = 0;
    for index in 1..timeline.steps().len() {
        let [before, after] = [index - 1, index].map(|index| timeline.document(index).unwrap());
        let correspondence = matched(&before, &after);
        let Counts { added, removed, changed } = correspondence.counts();
        let groups = group_changes(&before, &after, &correspondence, Side::Before);
        assert_eq!(
            groups.iter().map(|group| group.count).sum::<usize>(),
            added + removed + changed,
            "{index}"
        );
        total += groups.len();
    }
    assert!(total > 0);
}

#[test]
fn diff_leads_with_the_groups() {
    let run_diff = |flags: &[&str]| {
        Outcome::of(weir().arg("diff").arg(data("scrub.log")).args(["--snapshot", "1"]).args(flags), "")
    };
    assert!(
        run_diff(&[])
            .stdout
            .starts_with("1 × stablehlo.add rewired\n1 × stablehlo.exponential removed\n\n--- ")
    );
    assert!(run_diff(&["--text"]).stdout.starts_with("--- "));
    let listing: serde_json::Value = serde_json::from_str(&run_diff(&["--json"]).stdout).unwrap();
    assert_eq!(
        listing["groups"][1],
        serde_json::json!({ "count": 1, "description": "stablehlo.exponential removed" })
    );
}
