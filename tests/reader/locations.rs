//! Every form of location, and the ways in which aliases can go wrong.

use weir::ir::{Location, Module};

use crate::common::{op_named, read, read_faulty};

fn loc_of(module: &Module) -> weir::ir::Loc {
    module.loc(op_named(module, "t.op")).unwrap()
}

#[test]
fn every_form_is_read() {
    for (written, shown) in [
        ("unknown", "unknown"),
        (r#""f":1"#, r#""f":1:0"#),
        (r#""f":1:2 to :9"#, r#""f":1:2"#),
        (r#""f":1:2 to 3:4"#, r#""f":1:2"#),
        (r#""caf\C3\A9"("f":1:2)"#, r#""café"("f":1:2)"#),
        (r#"fused<{a = [1]}>["a", fused[]]"#, r#"fused["a", fused[]]"#),
        ("callsite(#early at #late)", r#"callsite("e" at "l")"#),
    ] {
        let module = read(&format!(
            "#early = loc(\"e\")\nt.op loc({written})\n#late = loc(#later)\n#later = loc(\"l\")"
        ));
        assert_eq!(module.loc_text(loc_of(&module)), shown);
    }
}

#[test]
fn nested_call_sites_keep_the_callee_and_the_outermost_caller() {
    let module = read(r#"t.op loc(callsite(callsite("inner"("a.py":1:2) at "b.py":3:4) at "main.py":5:6))"#);
    let leaves: Vec<_> = module.loc_leaves(loc_of(&module)).iter().map(ToString::to_string).collect();
    assert_eq!(leaves, ["inner", "a.py:1:2", "b.py:3:4", "main.py:5:6"]);
    assert_eq!(module.loc_name(loc_of(&module)), Some("inner"));
}

#[test]
fn cyclic_and_exponential_aliases_end() {
    let doubling: String = (0..80).map(|n| format!("#l{n} = loc(fused[#l{0}, #l{0}])\n", n + 1)).collect();
    for aliases in ["#l0 = loc(#l0)", "#l0 = loc(callsite(#l0 at #l0))", &(doubling + "#l80 = loc(unknown)")]
    {
        let module = read(&format!("t.op loc(#l0)\n{aliases}"));
        assert!(module.loc_text(loc_of(&module)).chars().count() <= 2000);
        assert_eq!(module.loc_leaves(loc_of(&module)), []);
        assert_eq!(module.loc_name(loc_of(&module)), None);
    }
}

#[test]
fn missing_aliases_get_one_diagnostic() {
    let module = read_faulty("%0 = t.op loc(#loc1)\nt.other loc(#loc2)");
    assert_eq!(module.location(loc_of(&module)), Location::Unknown);
    let [diagnostic] = module.diagnostics() else { panic!("{:?}", module.diagnostics()) };
    assert!(diagnostic.message.contains("`#loc1` and 1 more"));
}

#[test]
fn a_location_that_nests_too_deep_costs_only_itself() {
    let module = read_faulty(&format!("%0 = t.op loc({}\nt.next %0", "\"n\"(".repeat(100_000)));
    assert_eq!((module.op_count(), module.diagnostics().len()), (2, 1));
}
