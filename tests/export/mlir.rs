//! Selections and reproducers, as `mlir-opt` takes them.

use std::process::Command;

use weir::analysis::{Document, Function};
use weir::export::mlir::extract;
use weir::profile::{Profiles, Role};

use crate::common::{Outcome, data, data_text, read};
use crate::{Folder, program};

/// What `mlir-opt` prints for a text that it must accept.
#[track_caller]
fn compiled(text: &str, flags: &[&str]) -> Option<String> {
    let outcome = Outcome::of(Command::new(program(&["mlir-opt-22", "mlir-opt"])?).args(flags), text);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    Some(outcome.stdout)
}

#[test]
fn what_enters_a_selection_becomes_arguments() {
    let text = Folder::new().text(
        "series/small.after-all.log.zst",
        "x.mlir",
        &["--snapshot", "5", "--select", "/matmul|call/"],
    );
    let module = read(&text);
    let symbols: Vec<_> = module.ops().filter_map(|op| module.symbol(op)).collect();
    assert_eq!(symbols, ["square", "selection"], "{text}");
    let function = Function::named(&module, "selection").unwrap();
    let names: Vec<_> = function.ops(&module).map(|op| module.name(op)).collect();
    // The ops that the view hides come along.
    assert_eq!(names[..2], ["arith.constant", "tensor.empty"], "{text}");
    assert_eq!(names[names.len() - 3..], ["linalg.matmul", "func.call", "func.return"]);
    assert!(text.contains("%arg0: tensor<4x8xf32>, %arg1: tensor<8x8xf32>"), "{text}");
    compiled(&text, &[]);
}

#[test]
fn random_selections_are_accepted() {
    let inputs = [
        "models/tiny.linalg.mlir.zst",
        "models/tiny.affine.mlir.zst",
        "models/tiny.llvm.mlir.zst",
        "models/decoder_500.cf.mlir.zst",
        "matching/scf-to-cf/before.loc.mlir.zst",
        "labels.linalg.mlir",
        "generate/bytecode.mlir",
    ];
    let mut rng = fastrand::Rng::with_seed(10);
    for (input, is_generic) in inputs.into_iter().flat_map(|input| [(input, false), (input, true)]) {
        let flags = ["--allow-unregistered-dialect", "--mlir-print-debuginfo", "--mlir-print-op-generic"];
        let Some(text) = compiled(&data_text(input), &flags[..2 + usize::from(is_generic)]) else { return };
        let document = Document::new(read(&text), &Profiles::builtin());
        let (functions, mut pieces) = (Function::all(&document.module), Vec::new());
        for _ in 0..40 {
            let function = *rng.choice(&functions).unwrap();
            let ops: Vec<_> = function.ops(&document.module).collect();
            let (stretch, share) =
                (ops.iter().skip(rng.usize(..ops.len())).take(rng.usize(1..120)), rng.f32());
            let selected: Vec<_> = stretch.copied().filter(|_| rng.f32() < share.max(0.2)).collect();
            let hides = rng.bool();
            match extract(&document, function, &selected, |op| {
                hides && document.meanings.role(op) == Role::Aux
            }) {
                Ok(piece) => pieces.push(piece),
                Err(error) => assert!(error.to_string().contains("no ops"), "{input}: {error}"),
            }
        }
        assert!(pieces.len() >= 12, "{input}: {}", pieces.len());
        compiled(&pieces.join("// -----\n"), &["--split-input-file", flags[0]]);
    }
}

#[test]
fn the_last_op_of_a_loop_is_no_terminator() {
    let model = "models/tiny.affine.mlir.zst";
    let text = Folder::new().text(model, "x.mlir", &["--select", "op:affine.store"]);
    assert_eq!(text.matches("affine.store").count(), data_text(model).matches("affine.store").count());
    compiled(&text, &[]);
}

#[test]
fn names_from_different_regions_do_not_clash() {
    let folder = Folder::new();
    let text = "func.func @selection(%c: i1, %x: i32) {
      %r:2 = \"t.two\"() : () -> (i32, i32)
      scf.if %c {
        %0 = arith.addi %r#1, %r : i32
        %1 = arith.muli %0, %0 : i32
      } else {
        %0 = arith.subi %x, %x : i32
        %1 = arith.divsi %0, %x : i32
        func.call @selection(%c, %1) : (i1, i32) -> ()
      }
      return
    }";
    let text = folder.text(folder.put("f.mlir", text), "x.mlir", &["--lines", "4,5,8-9"]);
    assert!(text.contains("@selection_1(%vr_1: i32, %vr_0: i32, %0: i32, %x: i32, %c: i1)"), "{text}");
    assert!(
        text.contains("%v0 = arith.addi %vr_1, %vr_0") && text.contains("%v1 = arith.divsi %0, %x"),
        "{text}"
    );
    compiled(&text, &["--allow-unregistered-dialect"]);
}

#[test]
fn aliases_resources_and_odd_symbols_come_along() {
    let text = Folder::new().text("hostile.mlir", "x.mlir", &["--lines", "5-13"]);
    assert!(text.contains("#weights = ") && text.contains("CEFAEDFE") && !text.contains("unused"), "{text}");
    assert!(!text.contains("alice"));
    let printed = compiled(&text, &["--allow-unregistered-dialect"]);
    assert!(printed.is_none_or(|printed| printed.contains("CEFAEDFE") && printed.contains("pwned")));
}

#[test]
fn a_selection_that_cannot_be_a_function_says_why() {
    let folder = Folder::new();
    folder
        .attempt(&data("scrub.log"), "x.mlir", &["--select", "op:return"])
        .assert_trouble("no ops but terminators");
    folder
        .attempt(&data("scrub.log"), "x.mlir", &["--select", "op:nothing"])
        .assert_trouble("no op in a function");
    folder
        .attempt(&data("scrub.log"), "x.mlir", &["--part", "selection"])
        .assert_trouble("nothing is selected");
    for other in [
        "formats/interpreter.ll.zst",
        "formats/sum.clif",
        "formats/matmul.comp.spv",
        "formats/branches.prototxt",
    ] {
        folder.attempt(&data(other), "x.mlir", &["--lines", "1-999"]).assert_trouble("only MLIR");
    }
    let text = folder.text("scrub.log", "x.txt", &["--select", "op:exponential"]);
    assert_eq!(
        text.lines().map(|line| &line[..26]).collect::<Vec<_>>(),
        ["%0 = stablehlo.exponential", "%1 = stablehlo.exponential"]
    );
}

#[test]
fn a_reproducer_gives_the_next_snapshot() {
    let folder = Folder::new();
    let cases = [
        ("module-scope", "13", "13"),
        ("after-all", "17", "17"),
        ("before-all", "13", "14"),
        ("after-all", "2", "2"),
    ];
    for (log, snapshot, after) in cases {
        let log = format!("series/small.{log}.log.zst");
        let reproducer = folder.text(&log, "x.mlir", &["--snapshot", snapshot, "--reproduce"]);
        let Some(expected) = compiled(&folder.text(&log, "y.mlir", &["--snapshot", after]), &[]) else {
            return;
        };
        assert_ne!(compiled(&reproducer, &[]).unwrap().split("{-#").next().unwrap().trim(), expected.trim());
        assert_eq!(compiled(&reproducer, &["--run-reproducer"]).unwrap().trim(), expected.trim(), "{log}");
    }
}

#[test]
fn a_reproducer_has_the_options_and_the_nesting_of_its_pass() {
    let folder = Folder::new();
    let text = folder.text("scrub.log", "x.mlir", &["--snapshot", "9", "--reproduce"]);
    assert!(
        text.contains(
            "pipeline: \"builtin.module(canonicalize{cse-between-iterations=false max-iterations=10 "
        )
    );
    let text = folder.text("series/iree.failure.log.zst", "x.mlir", &["--reproduce"]);
    let nesting = "\"builtin.module(hal.executable(hal.executable.variant(builtin.module(func.func(iree-llvmcpu-check-ir";
    assert!(text.contains(nesting), "{}", text.lines().nth(1).unwrap());

    let reproduce = |input: &str, snapshot| {
        folder.attempt(&data(input), "x.mlir", &["--snapshot", snapshot, "--reproduce"])
    };
    reproduce("scrub.log", "0").assert_trouble("does not show the IR before symbol-dce");
    reproduce("labels.linalg.mlir", "0").assert_trouble("has no pass header");
    reproduce("formats/interpreter.before.log.zst", "3").assert_trouble("only MLIR's passes");
}

#[test]
fn a_result_whose_type_is_not_printed_is_not_returned_as_another() {
    let text = "llvm.func @f(%p: !llvm.ptr, %x: i32) {
      %r = llvm.cmpxchg %p, %x, %x acq_rel monotonic : !llvm.ptr, i32
      llvm.return
    }";
    let folder = Folder::new();
    let part = folder.text(folder.put("f.mlir", text), "x.mlir", &["--lines", "2"]);
    assert!(compiled(&part, &[]).is_none_or(|printed| printed.contains("llvm.cmpxchg")));
}

/// Exports the ops that start on `lines` of `text`.
#[track_caller]
fn extract_lines(text: &str, lines: &str) -> String {
    let directory = Folder::new();
    directory.text(directory.put("input.mlir", text), "selection.mlir", &["--lines", lines])
}

#[test]
fn only_the_module_attributes_that_a_selection_needs_are_copied() {
    let text = r#"#target = {library = "/home/alice/kernels.so"}
    module @model attributes {gpu.container_module, gpu.origin = #target, jax.source = "/home/alice/m.py", mhlo.num_replicas = 1} {
      gpu.module @kernels { gpu.func @kernel() kernel { gpu.return } }
      func.func @main(%n: index) -> index {
        gpu.launch_func @kernels::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n)
        %0 = arith.addi %n, %n : index
        return %0 : index
      }
    }"#;
    let (launch, sum) = (extract_lines(text, "5"), extract_lines(text, "6"));
    assert!(launch.starts_with("module attributes {gpu.container_module} {\n"), "{launch}");
    assert!(sum.starts_with("module {\n"), "{sum}");
    compiled(&launch, &[]);
    compiled(&sum, &[]);

    let Some(generic) = compiled(text, &["--mlir-print-op-generic"]) else { return };
    let line = 1 + generic.lines().position(|line| line.contains("gpu.launch_func")).unwrap();
    let launch = extract_lines(&generic, &line.to_string());
    assert!(launch.starts_with("module attributes {gpu.container_module} {\n"), "{launch}");
    compiled(&launch, &[]);
}

#[test]
fn debug_information_is_copied_without_paths() {
    let directory = Folder::new();
    let (Some(clang), Some(translate)) =
        (program(&["clang-22", "clang"]), program(&["mlir-translate-22", "mlir-translate"]))
    else {
        return;
    };
    let source =
        directory.put("sum.c", "int sum(int *p, int n) { int s = 0; while (n--) s += *p++; return s; }");
    let flags = ["-g", "-O1", "-S", "-emit-llvm", "-o", "-"];
    let llvm = Outcome::of(Command::new(clang).args(flags).arg(&source), "").stdout;
    let text =
        Outcome::of(Command::new(translate).args(["--import-llvm", "--mlir-print-debuginfo"]), llvm).stdout;
    let source_directory = source.parent().unwrap().file_name().unwrap().to_str().unwrap();
    assert!(text.contains(source_directory), "{text}");

    let selection = extract_lines(&text, "1-999");
    assert!(selection.contains("di_file") && !selection.contains(source_directory), "{selection}");
    compiled(&selection, &[]);
}

#[test]
fn loop_arguments_have_the_types_of_their_initial_values() {
    const ARGUMENT_COUNT: usize = 3000;
    let join = |format: fn(usize) -> String, separator| {
        (0..ARGUMENT_COUNT).map(format).collect::<Vec<_>>().join(separator)
    };
    let types = join(|index| ["f32", "f64"][index % 2].to_owned(), ", ");
    let text = format!(
        "func.func @main(%n: index, %x0: f32, %x1: f64) {{\n\
         %r:{ARGUMENT_COUNT} = scf.for %i = %n to %n step %n iter_args({}) -> ({types}) {{\n{}\n\
         scf.yield {} : {types}\n}}\nreturn\n}}",
        join(|index| format!("%a{index} = %x{}", index % 2), ", "),
        join(|index| format!("%e{index} = math.exp %a{index} : {}", ["f32", "f64"][index % 2]), "\n"),
        join(|index| format!("%e{index}"), ", "),
    );
    let selection = extract_lines(&text, &format!("3-{}", ARGUMENT_COUNT + 2));
    assert!(selection.contains("%a2998: f32, %a2999: f64)"));
    compiled(&selection, &[]);
}

/// Ops whose verifiers require a particular parent or ancestor.
const NESTED_OPS: &str = r#"func.func @main(%n: index, %k: i32, %x: f32, %t: tensor<4xf32>, %m: memref<4xf32>) {
  %0 = scf.forall (%i) in (4) shared_outs(%o = %t) -> (tensor<4xf32>) {
    %1 = tensor.extract_slice %o[%i] [1] [1] : tensor<4xf32> to tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %1 into %o[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  %2 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      %3 = arith.addf %a, %b : f32
      scf.reduce.return %3 : f32
    }
  }
  omp.parallel {
    omp.cancel cancellation_construct_type(parallel)
    omp.sections {
      omp.section {
        memref.store %x, %m[%n] : memref<4xf32>
        omp.terminator
      }
      omp.terminator
    }
    omp.wsloop {
      omp.loop_nest (%i) : i32 = (%k) to (%k) step (%k) {
        %4 = arith.addi %i, %i : i32
        omp.yield
      }
    }
    omp.terminator
  }
  affine.for %i = 0 to 4 {
    %5 = affine.load %m[%i] : memref<4xf32>
    affine.store %5, %m[%i] : memref<4xf32>
  }
  return
}
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @input : !spirv.ptr<f32, Input>
  spirv.func @load() -> f32 "None" {
    %0 = spirv.mlir.addressof @input : !spirv.ptr<f32, Input>
    %1 = spirv.Load "Input" %0 : f32
    spirv.ReturnValue %1 : f32
  }
}
pdl.pattern @erase : benefit(1) {
  %0 = pdl.operand
  %1 = pdl.operation (%0 : !pdl.value)
  pdl.rewrite %1 {
    pdl.erase %1
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @match(%root: !transform.any_op) -> !transform.any_op {
    %0 = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.yield %0 : !transform.any_op
  }
}
"#;

#[test]
fn every_single_op_is_extracted_as_valid_mlir_or_refused() {
    for flags in [&[][..], &["--mlir-print-op-generic"]] {
        let Some(text) = compiled(NESTED_OPS, flags) else { return };
        let document = Document::new(read(&text), &Profiles::builtin());
        let mut selections = Vec::new();
        for function in Function::all(&document.module) {
            for op in function.ops(&document.module) {
                match extract(&document, function, &[op], |_| false).map_err(|error| error.to_string()) {
                    Ok(selection) => selections.push(selection),
                    Err(message) => assert!(
                        message.contains("no ops but terminators")
                            || message.contains("its parent `pdl.pattern`"),
                        "{message}"
                    ),
                }
            }
        }
        assert!(selections.len() >= 20, "{}", selections.len());
        compiled(&selections.join("// -----\n"), &["--split-input-file"]);
    }
}

#[test]
fn a_required_parent_is_copied_and_named() {
    let selection = extract_lines(NESTED_OPS, "5");
    assert!(selection.contains("// `scf.forall` is included because"), "{selection}");
    let selection = extract_lines(NESTED_OPS, "3,26,33");
    assert!(!selection.contains("//") && !selection.contains("scf.forall"), "{selection}");
}

#[test]
fn bytecode_is_exported_as_valid_mlir_or_refused() {
    let Some(mlir_opt) = program(&["mlir-opt-22", "mlir-opt"]) else { return };
    let directory = Folder::new();
    let compile = |body: &str| {
        let text = format!("func.func @main(%a: i32, %x: f32) {{\n{body}\nreturn\n}}");
        let path = directory.path("input.mlirbc");
        let outcome = Outcome::of(Command::new(mlir_opt).args(["--emit-bytecode", "-o"]).arg(&path), text);
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        path
    };
    let decoded = compile("%0 = arith.constant dense<[1, 2]> : tensor<2xi32>\n%1 = arith.xori %a, %a : i32");
    let printed = compiled(&directory.text(decoded, "valid.mlir", &[]), &[]).unwrap();
    assert!(printed.contains("dense<[1, 2]>") && printed.contains("arith.xori %arg0, %arg0"), "{printed}");

    let partial = compile("%0 = arith.cmpi slt, %a, %a : i32\n%1 = arith.xori %a, %a : i32");
    for options in [&[][..], &["--select", "op:cmpi"]] {
        let outcome = directory.attempt(&partial, "refused.mlir", options);
        outcome.assert_trouble("cannot decode properties of `arith.cmpi` on line 4");
        assert!(!directory.path("refused.mlir").exists());
    }
    compiled(&directory.text(&partial, "valid.mlir", &["--select", "op:xori"]), &[]);
    assert!(directory.text(&partial, "partial.txt", &[]).contains("arith.cmpi"));

    let elements: Vec<String> = (0..5000).map(|element| element.to_string()).collect();
    let large = compile(&format!("%0 = arith.constant dense<[{}]> : tensor<5000xi32>", elements.join(", ")));
    directory.attempt(&large, "refused.mlir", &[]).assert_trouble("a large constant of `arith.constant`");
}

#[test]
fn every_single_op_of_bytecode_is_extracted_as_valid_mlir_or_refused() {
    for input in ["tiny.mlirbc", "formats/sample.v6.mlirbc", "formats/decoder_500.cf.mlirbc.zst"] {
        let module = weir::formats::read(weir::input::read(&data(input)).unwrap()).unwrap();
        let document = Document::new(module, &Profiles::builtin());
        let function = Function::chief(&document.module);
        let ops = function.ops(&document.module).take(300);
        let selections: Vec<_> =
            ops.filter_map(|op| extract(&document, function, &[op], |_| false).ok()).collect();
        assert!(!selections.is_empty(), "{input}");
        compiled(&selections.join("// -----\n"), &["--split-input-file", "--allow-unregistered-dialect"]);
    }
}
