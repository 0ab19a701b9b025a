//! What the matcher calls each kind of change, and how it shows it.

use weir::analysis::Document;
use weir::matching::{
    Correspondence, DiffLine, Method, Overrides, Reason, Side, TokenChange, compare, compare_with,
    token_diff, unified_diff,
};
use weir::task::{Cancellation, Cancelled};

use crate::common::{data_text, op_named};
use crate::{document, matched, names};

/// A function of `%x` and `%y` that returns `%r`.
fn function(body: &str) -> Document {
    document(&format!("func.func @f(%x: f32, %y: f32) -> f32 {{\n{body}\nreturn %r : f32\n}}"))
}

/// The pairs in which something happened: `change: names -> names`.
fn changes(before: &Document, after: &Document, matched: &Correspondence) -> Vec<String> {
    let pairs = matched.pairs().iter().filter(|pair| !pair.is_same() && pair.method != Method::Body);
    let side = |document, ops| names(document, ops).join(" ");
    pairs
        .map(|pair| {
            format!("{:?}: {} -> {}", pair.change, side(before, &pair.before), side(after, &pair.after))
        })
        .collect()
}

#[test]
fn names_aliases_and_locations_are_no_change() {
    let before = document(
        "#map = affine_map<(d0) -> (d0)>\n#l = #t.layout<1>\n!t = !t.x<2>\nmodule {\n%0 = t.a layout(#l) {m = #map} : !t loc(\"a\")\nt.b %0 // why\n}",
    );
    let after = document(
        "builtin.module {\n  %v = t.a layout(<1>)  {m = affine_map<(d0) -> (d0)>} : !t.x<2>\n  t.b %v loc(\"b\":1:2)\n}",
    );
    assert_eq!(before.module.whole_fingerprint(), after.module.whole_fingerprint());
    for (a, b) in
        [("{k = #t.x<1>}", "{k = #t.y<1>}"), ("\"a b\"", "\"ab\""), ("@f", "@g"), ("\"%0\"", "\"%1\"")]
    {
        let fingerprint = |text| document(&format!("%0 = t.a {text}")).module.whole_fingerprint();
        assert_ne!(fingerprint(a), fingerprint(b), "{a}");
    }
}

#[test]
fn removed_ops_are_explained() {
    let (exp, user) = ("%a = math.exp %x : f32", "%r = arith.addf %a, %b : f32");
    for (old, new, reason, beside) in [
        ("%b = math.exp %x : f32", "%r = arith.addf %a, %a : f32", Reason::Duplicate, "math.exp"),
        ("%b = t.identity %y : f32", "%r = arith.addf %a, %y : f32", Reason::Folded, "arith.addf"),
        ("%b = t.other %y : f32", "%r = arith.addf %a, %a : f32", Reason::Replaced, "math.exp"),
    ] {
        let (before, after) =
            (function(&format!("{exp}\n{old}\n{user}")), function(&format!("{exp}\n{new}")));
        let matched = matched(&before, &after);
        let [removal] = matched.removed() else { panic!("{old}: {matched:?}") };
        assert_eq!((before.module.line(removal.op), removal.reason), (3, reason));
        assert_eq!(after.module.name(removal.beside.unwrap()), beside);
        assert_eq!(changes(&before, &after, &matched), ["Rewired: arith.addf -> arith.addf"]);
    }
    let (before, after) =
        (function("%r = t.a %x : f32\n%u = t.b %r : f32\n%v = t.c %u : f32"), function("%r = t.a %x : f32"));
    let dead = matched(&before, &after);
    assert_eq!(dead.removed().iter().map(|it| it.reason).collect::<Vec<_>>(), [Reason::Dead; 2]);
    assert_eq!(
        dead.removal(op_named(&before.module, "t.b")).unwrap().beside,
        Some(op_named(&after.module, "t.a"))
    );
}

#[test]
fn an_op_put_between_unchanged_ones_is_added_not_split_off() {
    let before = function("%a = math.exp %x : f32\n%r = math.sin %a : f32");
    let after = function("%a = math.exp %x : f32\n%c = t.copy %a : f32\n%r = math.sin %c : f32");
    let matched = matched(&before, &after);
    assert_eq!(names(&after, matched.added()), ["t.copy"]);
    assert_eq!(changes(&before, &after, &matched), ["Rewired: math.sin -> math.sin"]);
}

#[test]
fn a_pattern_merges_and_its_expansion_splits() {
    let apart = function("%m = arith.mulf %x, %y : f32\n%r = arith.addf %m, %x : f32");
    let fused = function("%r = math.fma %x, %y, %x : f32");
    assert_eq!(
        changes(&apart, &fused, &matched(&apart, &fused)),
        ["Merged: arith.mulf arith.addf -> math.fma"]
    );
    assert_eq!(
        changes(&fused, &apart, &matched(&fused, &apart)),
        ["Split: math.fma -> arith.mulf arith.addf"]
    );
}

#[test]
fn an_inlined_op_comes_from_its_call_and_from_the_callee() {
    let before = document(
        "func.func @g(%x: f32) -> f32 {\n%0 = math.exp %x : f32\n%1 = math.sin %0 : f32\nreturn %1 : f32\n}\nfunc.func @f(%x: f32, %y: f32) -> f32 {\n%c = call @g(%x) : (f32) -> f32\n%r = t.last %c : f32\nreturn %r : f32\n}",
    );
    let after = function("%0 = math.exp %x : f32\n%1 = math.sin %0 : f32\n%r = t.last %1 : f32");
    let (inlined, outlined, sine) =
        (matched(&before, &after), matched(&after, &before), op_named(&after.module, "math.sin"));
    for (matched, side) in [(inlined, Side::After), (outlined, Side::Before)] {
        let mut origins: Vec<_> =
            matched.pairs_of(side, sine).flat_map(|pair| names(&before, pair.ops(side.opposite()))).collect();
        origins.sort_unstable();
        assert_eq!(origins, ["func.call", "math.sin"]);
        assert_eq!(matched.counterpart(side, sine), Some(op_named(&before.module, "math.sin")));
    }
}

#[test]
fn a_body_goes_with_its_op_and_not_with_the_region_around_that() {
    let generic = "linalg.generic ins(%x : f32) {\n^bb0(%in: f32):\n%e = math.exp %in : f32\nlinalg.yield %e : f32\n} -> f32";
    let (before, after) = (
        function(&format!("%r = {generic}")),
        function(&format!("%r = t.region -> f32 {{\n%g = {generic}\nt.yield %g\n}}")),
    );
    let matched = matched(&before, &after);
    let became = |name| {
        matched
            .pairs_of(Side::Before, op_named(&before.module, name))
            .flat_map(|pair| names(&after, &pair.after))
            .collect::<Vec<_>>()
    };
    assert_eq!(became("linalg.generic"), ["t.region", "linalg.generic", "t.yield"]);
    assert_eq!(became("math.exp"), ["math.exp"]);
}

#[test]
fn a_hoisted_op_is_the_same_but_moved() {
    let (inner, head) = ("%a = math.exp %x : f32\n", "%r = scf.execute_region -> f32 {\n");
    let tail = "%b = math.sin %a : f32\nscf.yield %b : f32\n}";
    let (before, after) =
        (function(&format!("{head}{inner}{tail}")), function(&format!("{inner}{head}{tail}")));
    assert_eq!(changes(&before, &after, &matched(&before, &after)), ["Same: math.exp -> math.exp"]);
}

#[test]
fn a_renamed_function_and_its_arguments_are_followed() {
    let before = document(
        "func.func @old(%unused: i1, %x: f32) {\n%0 = t.a %x : f32\n%1 = t.b %0 : f32\n%2 = t.c %1 : f32\nreturn\n}",
    );
    let after = document(
        "func.func @new(%x: f32) {\n%0 = t.a %x : f32\n%1 = t.b %0 : f32\n%2 = t.d %1 : f32\nreturn\n}",
    );
    let matched = matched(&before, &after);
    assert_eq!(
        changes(&before, &after, &matched),
        ["Changed: func.func -> func.func", "Changed: t.c -> t.d"]
    );
    let argument = |it: &Document| it.module.operands(op_named(&it.module, "t.a"))[0];
    assert_eq!(matched.argument(Side::Before, argument(&before)), Some(argument(&after)));
}

#[test]
fn a_new_module_around_functions_comes_from_nothing() {
    let before = function("%r = math.exp %x : f32");
    let after = document(
        "module {\nfunc.func @f(%x: f16, %y: f16) -> f16 {\n%r = math.exp %x : f16\nreturn %r : f16\n}\n}",
    );
    assert_eq!(names(&after, matched(&before, &after).added()), ["builtin.module"]);
}

#[test]
fn the_user_overrides_the_matcher() {
    let (before, after) =
        (function("%a = t.a %x : f32\n%r = t.b %y : f32"), function("%a = t.a %x : f32\n%r = t.b %y : f32"));
    let [a, b] = ["t.a", "t.b"].map(|name| op_named(&before.module, name));
    let linked = compare(&before, &after, &Overrides { links: vec![(a, b)], unlinks: Vec::new() });
    assert_eq!((linked.counterpart(Side::Before, a), linked.added()), (Some(b), &[a][..]));
    assert_eq!(linked.pairs_of(Side::After, b).map(|pair| pair.method).collect::<Vec<_>>(), [Method::Manual]);
    let unlinked = compare(&before, &after, &Overrides { links: Vec::new(), unlinks: vec![(a, a)] });
    assert_eq!((unlinked.added(), unlinked.removed()[0].op), (&[a][..], a));
}

#[test]
fn a_token_diff_tells_renames_from_changes() {
    let before = document(
        "#m = affine_map<(d0) -> (d0)>\n#k = [1, 2]\n%0 = t.a\n%1 = t.b\n%2 = t.c %0, %1 {m = #m, k = #k} : f32 loc(\"a\")",
    );
    let after = document(
        "#n = affine_map<(d0) -> (d0)>\n#k = [1, 3]\n%5 = t.a\n%1 = t.b\n%2 = t.c %5, %5 {m = #n, k = #k} : f32 loc(\"b\")",
    );
    let op = op_named(&before.module, "t.c");
    let tokens = token_diff(&before, op, &after, op, &matched(&before, &after));
    let of_kind =
        |change| tokens.iter().filter(|it| it.change == change).map(|it| it.text.trim()).collect::<Vec<_>>();
    assert_eq!(of_kind(TokenChange::Renamed), ["%5", "#n"]);
    assert_eq!(
        (of_kind(TokenChange::Removed), of_kind(TokenChange::Added)),
        (vec!["%1", "2"], vec!["%5", "3"])
    );
}

#[test]
fn a_text_diff_ignores_renumbering() {
    let before = function(
        "%0 = t.dead : f32\n%1 = t.a %x : f32\n%2 = t.b %1 : f32\n%3 = t.c %2 : f32\n%r = t.d %3 {k = 1} : f32",
    );
    let after =
        function("%0 = t.a %x : f32\n%1 = t.b %0 : f32\n%2 = t.c %1 : f32\n%r = t.d %2 {k = 2} : f32");
    let hunks = unified_diff((&before.module, None), (&after.module, None), &matched(&before, &after), 1);
    use DiffLine::{Added, Removed, Same};
    let lines: Vec<_> = hunks.iter().map(|hunk| &hunk.lines[..]).collect();
    assert_eq!(
        lines,
        [&[Same(1, 1), Removed(2), Same(3, 2)][..], &[Same(5, 4), Removed(6), Added(5), Same(7, 6)]]
    );
}

/// The tokens that the later of two ops of a name has gained.
fn added_tokens(before: &Document, after: &Document, name: &str) -> Vec<String> {
    let [old, new] = [before, after].map(|document| op_named(&document.module, name));
    let tokens = token_diff(before, old, after, new, &matched(before, after)).into_iter();
    tokens.filter(|it| it.change == TokenChange::Added).map(|it| it.text.trim().to_owned()).collect()
}

#[test]
fn a_branch_to_another_block_is_rewired() {
    let branching = |targets: &str, [first, second]: [&str; 2]| {
        function(&format!(
            "%c = t.c : i1\ncf.cond_br %c, {targets}\n{first}:\n%a = math.exp %x : f32\nt.exit %a\n\
             {second}:\n%r = math.sin %x : f32"
        ))
    };
    let before = branching("^a, ^b", ["^a", "^b"]);
    let (renamed, swapped) = (branching("^b, ^a", ["^b", "^a"]), branching("^b, ^b", ["^a", "^b"]));
    assert_eq!(changes(&before, &renamed, &matched(&before, &renamed)), [""; 0]);
    assert_eq!(
        changes(&before, &swapped, &matched(&before, &swapped)),
        ["Rewired: cf.cond_br -> cf.cond_br"]
    );
    assert_eq!(added_tokens(&before, &swapped, "cf.cond_br"), ["^b"]);
}

#[test]
fn another_result_of_the_same_op_is_another_token() {
    let using = |result| function(&format!("%t:2 = t.two %x : f32, f32\n%r = math.exp %t#{result} : f32"));
    assert_eq!(added_tokens(&using(0), &using(1), "math.exp"), ["%t#1"]);
}

#[test]
fn an_op_that_goes_to_another_region_of_its_owner_has_moved() {
    let branches = |then: &str, otherwise: &str| {
        function(&format!("%r = t.if %x {{\nt.a %x\n{then}\n}} else {{\n{otherwise}\nt.b %x\n}}"))
    };
    let (before, after) = (branches("t.store %y", ""), branches("", "t.store %y"));
    assert_eq!(changes(&before, &after, &matched(&before, &after)), ["Same: t.store -> t.store"]);
}

#[test]
fn a_dead_first_op_stands_beside_the_next() {
    let after = function("%r = math.exp %x : f32");
    let matched = matched(&function("%d = math.sin %x : f32\n%r = math.exp %x : f32"), &after);
    assert_eq!(after.module.name(matched.removed()[0].beside.unwrap()), "math.exp");
}

#[test]
fn a_pass_that_keeps_the_branches_moves_none_of_many_like_loops() {
    let [before, after] = [0, 1].map(|step| document(&data_text(&format!("series/loops.{step}.mlir.zst"))));
    let changes = changes(&before, &after, &matched(&before, &after));
    let branches = changes.iter().filter(|change| change.ends_with("br"));
    assert_eq!((branches.count(), changes.is_empty()), (0, false));
}

#[test]
fn wiring_counts_for_more_than_the_position_of_a_block() {
    let arms = [
        "^a:\n%a = math.sin %x : f32\ncf.br ^c(%a : f32)",
        "^b:\n%b = math.cos %y : f32\ncf.br ^c(%b : f32)",
    ];
    let [before, after] = [arms, [arms[1], arms[0]]]
        .map(|[first, second]| function(&format!("cf.cond_br %x, ^a, ^b\n{first}\n{second}\n^c(%r: f32):")));
    let changes = changes(&before, &after, &matched(&before, &after));
    assert!(changes.iter().all(|change| change.starts_with("Same")), "{changes:?}");
}

#[test]
fn matching_stops_at_the_first_check_after_cancellation() {
    let [before, after] = [0, 1].map(|step| document(&data_text(&format!("series/loops.{step}.mlir.zst"))));
    let run = |cancellation: &Cancellation| {
        compare_with(&before, &after, &Overrides::default(), cancellation).map(|matched| matched.counts())
    };
    // The first run is cancelled while the modules are hashed, which later runs have cached.
    assert_eq!(run(&Cancellation::after_checks(3)), Err(Cancelled));
    let expected_counts = matched(&before, &after).counts();
    let unlimited = Cancellation::after_checks(u64::MAX);
    assert_eq!(run(&unlimited), Ok(expected_counts));
    let total_checks = unlimited.check_count();
    assert!(total_checks > 4 * before.module.op_count() as u64, "{total_checks}");
    for check_limit in (0..20).map(|step| total_checks * step / 20) {
        let cancellation = Cancellation::after_checks(check_limit);
        assert_eq!(run(&cancellation), Err(Cancelled));
        assert_eq!(cancellation.check_count(), check_limit + 1);
    }
}
