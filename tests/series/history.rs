//! Following ops through a series, and comparing two runs.

use weir::ir::Progress;
use weir::matching::{Direction, EventKind, Lineage, Side};
use weir::workspace::timeline::{Correction, OpAt, Timeline};

use crate::common::op_named;
use crate::{log_of, names, open_bytes, open_log};

/// Carries `lineage` across `step` by matching, where a trail may take a shortcut.
fn advance_by_matching(timeline: &Timeline, lineage: &Lineage, step: usize, direction: Direction) -> Lineage {
    let [mut source, mut target] = [step - 1, step].map(|index| timeline.document(index).unwrap());
    if direction == Direction::Backward {
        std::mem::swap(&mut source, &mut target);
    }
    lineage.advance(&timeline.correspondence(step - 1, step).unwrap(), &source, &target, direction).lineage
}

#[test]
fn the_first_convolution_ends_in_its_dispatch_and_in_that_of_its_padding() {
    let timeline = open_log("iree.after-all.locs");
    let convolution = op_named(&timeline.document(0).unwrap().module, "stablehlo.convolution");
    let stops: Vec<_> = timeline.trail(0, &[convolution], Direction::Forward).map(Result::unwrap).collect();
    let first = stops.iter().find(|stop| !stop.events.is_empty()).unwrap();
    assert_eq!(
        (timeline.steps()[first.step].pass(), first.events[0].kind),
        ("iree-stablehlo-to-iree-input", EventKind::Split)
    );

    let (last, document) = (stops.last().unwrap(), timeline.document(233).unwrap());
    let module = &document.module;
    let symbol_around = |op| {
        std::iter::successors(Some(op), |&op| module.parent(op)).find_map(|op| module.symbol(op)).unwrap()
    };
    let computing = last.ops.iter().filter(|&&op| document.meanings.label(op) == Some("convolution"));
    let homes: Vec<_> = computing.clone().map(|&op| symbol_around(op)).collect();
    assert_eq!((last.snapshot, homes), (233, vec!["main_dispatch_1_conv_16x16x8x3x3x3_f32"]));
    assert!(last.ops.iter().any(|&op| symbol_around(op) == "main_dispatch_0_slow_memcpy"));

    let back = timeline
        .trail(233, &computing.copied().collect::<Vec<_>>(), Direction::Backward)
        .last()
        .unwrap()
        .unwrap();
    assert!(back.snapshot == 0 && back.ops.contains(&convolution) && back.ops.len() < 20);
}

#[test]
fn blame_leads_from_a_failure_to_the_pass_that_allocated() {
    let timeline = open_log("iree.failure");
    let (module, function) =
        (&timeline.document(996).unwrap().module, timeline.scope_op(996).unwrap().unwrap());
    let alloca = module.descendants(function).find(|&op| module.name(op) == "memref.alloca").unwrap();
    let blame = timeline.blame(996, alloca, &Progress::default()).unwrap().unwrap();
    assert_eq!((blame.origin.0, blame.is_introduced), (951, true));
    assert_eq!(
        timeline.document(950).unwrap().module.name(blame.source.unwrap()),
        "bufferization.alloc_tensor"
    );

    // The trail passes over the steps of other kernels without matching them, and ends up the same.
    let ops = [module.ops().last().unwrap(), alloca];
    let mut expected = Lineage::new(&ops);
    for stop in timeline.trail(996, &ops, Direction::Forward).take(40).map(Result::unwrap) {
        expected = advance_by_matching(&timeline, &expected, stop.step, Direction::Forward);
        assert_eq!(stop.lineage, expected, "{}", stop.step);
    }
}

#[test]
fn blame_names_the_last_pass_to_change_the_type_and_each_attribute() {
    let module = |ops: &str| format!("module {{\n  %0 = t.input : i1\n{ops}}}");
    let with = |op: &str| module(&format!("  %1 = t.op %0 {op}\n"));
    let timeline = open_bytes(log_of(&[
        ("start", &module("")),
        ("add", &with("{a = 1, b = 1} : f32")),
        ("retype", &with("{a = 1, b = 1} : f16")),
        ("set-a", &with("{a = 2, b = 1} : f16")),
        ("idle", &with("{a = 2, b = 1} : f16")),
    ]));
    let blame = |name| {
        timeline
            .blame(4, op_named(&timeline.document(4).unwrap().module, name), &Progress::default())
            .unwrap()
            .unwrap()
    };
    let op = blame("t.op");
    assert_eq!((op.origin.0, op.is_introduced, op.source, op.types), (1, true, None, Some(2)));
    assert_eq!(op.attributes, [("a".into(), Some(3)), ("b".into(), None)]);
    assert_eq!((blame("t.input").origin.0, blame("t.input").is_introduced), (0, false));
}

#[test]
fn an_op_is_followed_through_a_merge_and_a_split() {
    let timeline = open_log("small.after-all");
    let exp = op_named(&timeline.document(4).unwrap().module, "math.exp");
    let stops: Vec<_> = timeline.trail(4, &[exp], Direction::Forward).map(Result::unwrap).collect();
    let events = |pass| {
        stops
            .iter()
            .filter(|stop| timeline.steps()[stop.step].pass() == pass)
            .flat_map(|stop| &stop.events)
            .map(ToString::to_string)
            .collect::<Vec<_>>()
    };
    assert_eq!(events("linalg-fuse-elementwise-ops")[0], "merged 2→1");
    assert!(events("convert-linalg-to-loops")[0].starts_with("split 1→"));
    let (last, document) = (stops.last().unwrap(), timeline.document(17).unwrap());
    assert!(
        names(&document, &last.ops).contains(&"math.exp")
            && !names(&document, &last.ops).contains(&"arith.mulf")
    );

    let back: Vec<_> = timeline.trail(4, &[exp], Direction::Backward).map(Result::unwrap).collect();
    assert!(
        back.len() == 1 && back[0].ops.is_empty() && back[0].events.is_empty(),
        "it was there before the log showed it"
    );
}

#[test]
fn corrections_apply_to_matches_summaries_and_trails_until_they_are_taken_back() {
    let timeline = open_log("small.after-all");
    let module = &timeline.document(6).unwrap().module;
    let op = op_named(module, "linalg.matmul");
    let [before, after] =
        [6, 7].map(|snapshot| OpAt { snapshot, line: module.line(op), name: module.name(op).into() });
    timeline.set_corrections(vec![Correction { before, after, linked: false }]);
    assert_eq!(timeline.correspondence(7, 6).unwrap().counterpart(Side::Before, op), None);
    assert_eq!(timeline.summary(7).unwrap().counts.removed, 1);
    assert_eq!(timeline.trail(6, &[op], Direction::Forward).count(), 1);
    timeline.set_corrections(Vec::new());
    assert_eq!(timeline.correspondence(6, 7).unwrap().counterpart(Side::Before, op), Some(op));
}

#[test]
fn runs_diverge_where_their_ir_first_differs() {
    let run = open_log("small.after-all");
    let diverge = |name| {
        run.diverge(&open_log(name), &Progress::default())
            .unwrap()
            .map(|it| (it.snapshots, it.run, it.is_extra))
    };
    assert_eq!(diverge("small.after-all"), None);
    assert_eq!(diverge("small.idle-passes"), None);
    assert_eq!(diverge("small.other-layout"), Some(([8, 8], 0, false)));

    let longer = open_log("small.extra-pass");
    let first_change = (15..).find(|&index| longer.is_same(index).unwrap() == Some(false)).unwrap();
    assert_eq!(diverge("small.extra-pass"), Some(([14, first_change], 1, true)));
    let reverse = longer.diverge(&run, &Progress::default()).unwrap().unwrap();
    assert_eq!((reverse.snapshots, reverse.run), ([first_change, 14], 0));
}

#[test]
fn passing_over_other_functions_gives_the_trail_that_matching_gives() {
    for name in ["small.after-all", "small.extra-pass"] {
        let timeline = open_log(name);
        for (start, direction) in (0..timeline.steps().len())
            .flat_map(|start| [(start, Direction::Forward), (start, Direction::Backward)])
        {
            for op in timeline.document(start).unwrap().module.ops().step_by(5) {
                let mut expected = Lineage::new(&[op]);
                for stop in timeline.trail(start, &[op], direction).map(Result::unwrap) {
                    expected = advance_by_matching(&timeline, &expected, stop.step, direction);
                    assert_eq!(stop.lineage, expected, "{name}: {op} of {start} at {}", stop.step);
                }
            }
        }
    }
}

#[test]
fn an_op_is_followed_into_a_caller_that_is_dumped_alone() {
    let callee = "  func.func @g(%x: f32) -> f32 {\n    %0 = math.exp %x : f32\n    return %0 : f32\n  }";
    let caller = |op: &str| format!("func.func @f(%x: f32) -> f32 {{\n  %0 = {op}\n  return %0 : f32\n}}");
    let calling = caller("call @g(%x) : (f32) -> f32").replace('\n', "\n  ");
    let module = format!("module {{\n  {calling}\n{callee}\n}}");
    let timeline = open_bytes(log_of(&[("start", &module), ("inline", &caller("math.exp %x : f32"))]));
    let exp = op_named(&timeline.document(0).unwrap().module, "math.exp");
    let stop = timeline.trail(0, &[exp], Direction::Forward).next().unwrap().unwrap();
    assert_eq!(names(&timeline.document(1).unwrap(), &stop.ops), ["math.exp"; 2]);
}
