//! The costs of a log's snapshots, which are computed from the parts that its steps dumped.

use std::path::Path;

use weir::analysis::{Costs, Document, ProgramCost};
use weir::ir::Progress;
use weir::profile::{Amount, Profiles};
use weir::workspace::timeline::{SnapshotCosts, Timeline};

use crate::common::{data, read};

/// Requests the snapshots in a random order, and compares each with the cost of its whole module.
fn assert_costs_equal_whole_modules(path: &Path) {
    let timeline = Timeline::open(&[path.to_owned()], Profiles::builtin(), &Progress::default()).unwrap();
    let mut indices: Vec<usize> = (0..timeline.steps().len()).collect();
    fastrand::Rng::with_seed(5).shuffle(&mut indices);
    let mut costs = SnapshotCosts::default();
    for index in indices {
        let expected = Costs::of_program(&timeline.document(index).unwrap());
        assert_eq!(costs.compute_cost(&timeline, index).unwrap(), expected, "{}: {index}", path.display());
    }
}

#[test]
fn real_logs_cost_what_their_whole_snapshots_do() {
    for name in ["small.after-all", "small.before-all", "small.generic", "iree.after-all.locs"] {
        assert_costs_equal_whole_modules(&data(&format!("series/{name}.log.zst")));
    }
}

/// A function with some additions, and with calls in a loop and in a branch. `@f6` is only declared. The calls
/// depend only on `call_seed`.
fn generate_function(index: usize, indent: &str, addition_count: usize, call_seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(call_seed);
    let mut lines = vec![format!("func.func @f{index}(%x: f32, %p: i1) {{")];
    lines.extend((0..addition_count).map(|number| format!("  %{number} = arith.addf %x, %x : f32")));
    for holder in ["affine.for %i = 0 to 3", "scf.if %p"] {
        lines.push(format!("  {holder} {{"));
        for _ in 0..[0, 0, 1, 20][random.usize(..4)] {
            lines.push(format!("    func.call @f{}(%x, %p) : (f32, i1) -> ()", random.usize(..7)));
        }
        lines.push("  }".into());
    }
    lines.extend(["  return".into(), "}".into()]);
    lines.iter().map(|line| format!("{indent}{line}\n")).collect()
}

#[test]
fn random_function_passes_cost_what_their_whole_snapshots_do() {
    let mut random = fastrand::Rng::with_seed(11);
    let functions: String = (0..6).map(|index| generate_function(index, "  ", 3, 0)).collect();
    let header = "// -----// IR Dump After CSE (cse) //----- //";
    let mut log = format!("{header}\nmodule {{\n{functions}  func.func private @f6(f32, i1)\n}}\n\n");
    for step in 0..240 {
        // A function keeps its calls for five passes.
        let call_seed = (step / 30 * 6 + step % 6) as u64;
        log += &format!("{header}\n{}\n", generate_function(step % 6, "", random.usize(..40), call_seed));
    }
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("passes.log");
    std::fs::write(&path, log).unwrap();
    assert_costs_equal_whole_modules(&path);
}

#[test]
fn a_function_is_replaced_without_its_module_unless_its_name_is_ambiguous() {
    let load = |text: &str| Document::new(read(text), &Profiles::builtin());
    let define_kernel = |lanes: usize| {
        format!("func.func @kernel(%x: vector<{lanes}xf32>) {{\n%0 = math.exp %x : vector<{lanes}xf32>\n}}\n")
    };
    let main = "func.func @main() {\naffine.for %i = 0 to 10 {\nfunc.call @kernel() : () -> ()\n}\n}\n";
    let (before, after) = (define_kernel(4), define_kernel(8));
    let replace_kernel = |module: String| {
        let program = ProgramCost::new(&load(&module)).unwrap();
        assert_eq!(program.get_total().flops, Amount::exactly(40.0));
        Some(program.replace_part(Some(&read(&before)), &load(&after))?.get_total().flops)
    };
    assert_eq!(replace_kernel(format!("{main}{before}")), Some(Amount::exactly(80.0)));
    assert_eq!(replace_kernel(format!("{main}{before}module @nested {{\n{before}}}\n")), None);
}
